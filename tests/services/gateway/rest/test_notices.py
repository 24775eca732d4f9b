import pytest

from peerage.shared.errors import BadInputError

PAPERS = {"papers.csv": "id,title,Created\n1,Moss,today"}


@pytest.mark.everywhere
def test_a_chair_acknowledges_a_notice_for_later_runs_and_can_take_that_back(
    client, conference, upload
):
    [notice] = upload(PAPERS).notices
    client.acknowledge(conference, notice.id)
    later = upload(PAPERS)
    assert (later.warnings, [each.acknowledged for each in later.notices]) == ([], [True])
    client.acknowledge(conference, notice.id, undo=True)
    assert upload(PAPERS).warnings == [notice.message]


@pytest.mark.parametrize(
    ("notice", "why"),
    [
        ("misspelt-1", "not the id"),
        ("hidden_text-0123456789a", "not the id"),
        ("papers_undecided-0123456789ab", "held back"),
    ],
)
def test_a_mistyped_id_and_what_is_held_back_are_refused(client, conference, notice, why):
    with pytest.raises(BadInputError, match=why):
        client.acknowledge(conference, notice)
