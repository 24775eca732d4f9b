"""Anonymity, and the cap on an author's submissions."""

import itertools
import random

import pymupdf
import pytest

from peerage.services.ingest.jobs.pdf_checks import notices
from tests.services.ingest.checks.papers import Typesetter, found, paper, record, submissions

ADA = record(
    "1",
    authors=["ada.quill@north.example"],
    author_names=["Ada Quill"],
    institutions=["Department of Botany, Larch University"],
)
BYLINE = "Ada Quill1, Cy Moss2", "Larch University", "ada.quill@north.example"


def saying(*lines, edit=None):
    setter = Typesetter().prose(3).line("So it is.")
    for line in lines:
        setter.line(line)
    return setter.prose(3).references("Ada Quill. Moss at Larch University. Heath, 2020.").pdf(edit)


def strengths(pdf, *records):
    return [finding.is_strong for finding in found("anonymity", pdf, records)]


@pytest.mark.parametrize("records", [[], [ADA]])
def test_a_byline_is_strong_with_or_without_the_authors_records(records):
    [finding] = found("anonymity", Typesetter(byline=BYLINE).prose(5).pdf(), records)
    assert (finding.is_strong, finding.page, len(finding.boxes)) == (True, 1, 1)
    assert "Ada Quill" in finding.evidence


@pytest.mark.parametrize(
    "byline",
    [
        ["Anonymous Author(s)", "Affiliation", "email@domain.com"],
        ["First Author", "Anonymous Institution", "anon@example.org"],
        ["Paper ID 77"],
    ],
)
def test_a_templates_placeholders_name_nobody(byline):
    assert strengths(Typesetter(byline=byline).prose(5).pdf()) == []


@pytest.mark.parametrize(
    ("lines", "unknown", "known"),
    [
        (["Write to {cy, ada.quill}@north.example."], [False], [True]),
        (["The plots were counted by Ada", "Quill in the spring."], [], [False]),
        (["The plots belong to Larch University."], [], [False]),
        (["Our code is at https://github.com/", "adaquill/moss."], [False], [True]),
        (["Our code is at https://github.com/anonymous-77/moss."], [], []),
        (["Our code is at https://github.com/heath-lab/blind-review."], [False], [False]),
        (["Acknowledgments: the plots were provided by Heath Farm."], [False], [False]),
        (["We use the code at https://github.com/heath/fern."], [], []),
        (["This work was supported by the Heath Foundation."], [False], [False]),
        (["This study is supported by extensive experiments."], [], []),
        (["In our previous work [3] we counted spores."], [False], [False]),
        ([], [], []),  # The references may name the authors.
    ],
)
def test_what_the_text_gives_away_depends_on_what_is_known_of_the_authors(lines, unknown, known):
    pdf = saying(*lines)
    assert (strengths(pdf), strengths(pdf, ADA)) == (unknown, known)


def test_a_link_behind_other_words_is_found():
    def link(document):
        [place] = document[0].search_for("here")
        url = "https://github.com/heath-lab/moss"
        document[0].insert_link({"kind": pymupdf.LINK_URI, "from": place, "uri": url})

    [finding] = found("anonymity", saying("Our code is available here.", edit=link))
    assert "github.com/heath-lab/moss" in finding.evidence


def test_the_author_in_the_metadata_is_found():
    named, blank = (
        saying(edit=lambda document, name=name: document.set_metadata({"author": name}))
        for name in ("Quill, Ada", "Anonymous")
    )
    assert (strengths(named), strengths(named, ADA), strengths(blank, ADA)) == ([False], [True], [])


def test_a_conference_that_is_not_anonymous_gets_one_notice_and_nothing_strong():
    signed = Typesetter(byline=BYLINE).prose(5).pdf()
    pdfs = {str(number): signed for number in range(4)} | {"blind": paper()}

    def is_warned(**settings):
        codes = {notice.code for notice in notices(submissions(pdfs, **settings))}
        return "papers_not_anonymous" in codes

    assert (strengths(pdfs), is_warned()) == ([False] * 4, True)
    assert (found("anonymity", pdfs, anonymous=False), is_warned(anonymous=False)) == ([], False)


def over_the_cap(cap, **fields_by_paper):
    records = [record(name, **fields) for name, fields in fields_by_paper.items()]
    return found("author_cap", {}, records, max_submissions_per_author=cap)


def test_an_author_is_counted_by_mailbox_and_loses_the_latest_paper():
    spellings = {"p9": "ada@north.example", "p10": "Ada+x@north.example", "p2": "ADA@north.example"}
    papers = {name: {"authors": [address]} for name, address in spellings.items()}
    [finding] = over_the_cap(2, **papers)
    assert (finding.paper, finding.is_strong) == ("p10", True)
    assert finding.evidence.startswith("ada@north.example is on 3 submissions; the limit is 2.")
    assert over_the_cap(3, **papers) == over_the_cap(None, **papers) == []


def test_authors_who_only_share_a_name_may_be_namesakes():
    first = {"authors": ["aq@north.example"], "author_names": ["Ada Quill"]}
    [finding] = over_the_cap(1, p1=first, p2={"author_names": ["Quill, Ada"]})
    assert (finding.paper, finding.is_strong) == ("p2", False)


@pytest.mark.parametrize("seed", range(5))
def test_no_fewer_papers_would_meet_the_cap(seed):
    rng, people = random.Random(seed), [f"{name}@north.example" for name in "abcdef"]
    authors = {f"p{number}": rng.sample(people, rng.randint(1, 3)) for number in range(10)}

    def meets_the_cap(removed):
        kept = [each for name, own in authors.items() if name not in removed for each in own]
        return max(map(kept.count, people)) <= 2

    findings = over_the_cap(2, **{name: {"authors": own} for name, own in authors.items()})
    assert meets_the_cap({finding.paper for finding in findings})
    assert not any(map(meets_the_cap, itertools.combinations(authors, len(findings) - 1)))
