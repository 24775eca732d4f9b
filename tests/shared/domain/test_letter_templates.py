"""A chair's template can arrange a letter's own values, and do nothing else."""

import pytest

from peerage.shared.domain.letter_templates import Template, try_out

PAPERS = [{"id": "1", "title": "{{ conference }}", "role": "reviewer", "due": ""}]
VALUES = {"conference": "Fern Days", "name": "Ada", "platform_url": "", "papers": PAPERS}


def test_a_title_is_never_read_as_a_template():
    assert "Paper 1: {{ conference }}" in Template("assignment").fill(VALUES)[1]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("Dear {{ name }", "line 1 of the body"),
        ("{{ authors }}", "uses `authors`"),
        ("{% include 'letters.toml' %}", "only `if` and `for`"),
        ("{% set a = name ~ name %}", "only `if` and `for`"),
        ("{{ name | center(999999999) }}", "No filter named"),
        ("{{ range(9) }}", "uses `range`"),
    ],
)
def test_a_template_with_a_mistake_is_refused_when_it_is_saved(body, reason):
    with pytest.raises(ValueError, match=reason):
        try_out("assignment", "", body)


@pytest.mark.parametrize(
    "body", ["{{ name.__class__ }}", "{{ name * 999999999 }}", "{{ name.center(999999999) }}"]
)
def test_a_template_reaches_nothing_beyond_its_values(body):
    with pytest.raises(ValueError, match="cannot be filled in"):
        Template("assignment", body=body).fill(VALUES)
