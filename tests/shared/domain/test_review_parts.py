"""What of a review reaches its authors."""

from types import SimpleNamespace

import pytest

from peerage.shared.domain.answers import COLUMNS
from peerage.shared.domain.review_parts import for_authors, joined, without_names

JOSE = SimpleNamespace(name="José Núñez", addresses=["jn@u.example"])


def summary_of(text):
    review = dict.fromkeys((*COLUMNS, "confidence")) | {"answers": {}, "text": text}
    return for_authors(review, ["summary"])


@pytest.mark.parametrize(
    "heading", ["== Chairs ==\n", "==Chairs==\n", " === Chairs == ", "== Chairs ==\r\n"]
)
def test_a_heading_ends_a_part_however_it_is_typed(heading):
    assert summary_of(f"== Summary ==\nFine.\n{heading}A secret") == "Summary: Fine."


def test_a_reviewers_own_heading_neither_ends_a_field_nor_starts_one():
    text = joined([("Summary", "== Pros ==\nFine."), ("Chairs", "== Summary ==\nA secret")])
    assert summary_of(text) == "Summary: = Pros =\nFine."


@pytest.mark.parametrize(
    "signature",
    [
        "José Núñez",
        "Jose Nunez",
        "NÚÑEZ, José",
        "Dr. Núñez",
        "Prof Jose Nunez",
        "JN@u.example",
        "-- José",
    ],
)
def test_a_signature_is_removed(signature):
    assert without_names(f"Très bien.\n{signature}", [JOSE]) == "Très bien.\n[removed]"


def test_a_cited_namesake_stays():
    assert without_names("See Núñez et al.", [JOSE]) == "See Núñez et al."
