import pytest

from peerage.shared.domain.texts.topics import grouped
from tests.support.suspects import prose


def test_no_group_mixes_subjects_and_each_is_named_by_its_own_words():
    texts = [prose(f"subject {n % 4}", 120, n) for n in range(48)]
    groups = grouped(texts)
    assert sorted(row for _, rows in groups for row in rows) == list(range(48))
    for name, rows in groups:
        assert len({row % 4 for row in rows}) == 1
        own = " ".join(texts[row] for row in rows).lower()
        assert all(word in own for word in name.split(", "))


def test_a_name_has_no_word_of_one_or_two_texts():
    texts = [f"moss ferns lichens {'Quill ' * 9 * (n < 2)}" for n in range(8)]
    assert not any("quill" in name for name, _ in grouped(texts))


@pytest.mark.parametrize("texts", [[""], ["", "the"], ["Moss", "Ferns"]])
def test_texts_with_nothing_in_common_are_one_group_without_a_name(texts):
    [(name, rows)] = grouped(texts)
    assert (name, len(rows)) == ("", len(texts))
