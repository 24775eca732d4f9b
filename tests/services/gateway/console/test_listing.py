"""Searching a table: accents do not matter, and another script is not read as Latin letters."""

import pytest

from peerage.services.gateway.console.toolkit.choosing import Choice
from peerage.services.gateway.console.toolkit.listing import matching

TEXTS = ["Σ-Protocols", "Moss's Slices", "Ivanov", "Иванова", "李明", "Mei Li", "Özdemir", "Νίκος"]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("Σ protocols", ["Σ-Protocols"]),
        ("Σ", ["Σ-Protocols", "Νίκος"]),
        ("∑", []),
        ("иванов", ["Ivanov", "Иванова"]),
        ("ivanov", ["Ivanov", "Иванова"]),
        ("李", ["李明", "Mei Li"]),
        ("νικος", ["Νίκος"]),
        ("ozde", ["Özdemir"]),
        ("möss", ["Moss's Slices"]),
    ],
)
def test_a_search_finds_what_was_typed(typed, found):
    rows = [Choice("", text) for text in TEXTS]
    assert [row.name for row in matching(rows, typed, ["name"])] == found
