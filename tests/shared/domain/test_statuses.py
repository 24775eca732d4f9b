import pytest

from peerage.shared.domain.statuses import meaning_of


@pytest.mark.parametrize(
    ("status", "meaning"),
    [
        *((word, "withdrawn") for word in ("deleted", "Retracted", "Withdrawn by authors")),
        *((word, "active") for word in ("Not withdrawn", "not desk-rejected", "Un-withdrawn", "")),
        *((word, "active") for word in ("Awaiting Decision", "Revision", "Reject", "submitted")),
        ("Moss/2027/Conference/Desk_Rejected_Submission", "desk_rejected"),
        ("early_rejected", "early_rejected"),
        *((word, None) for word in ("Duplicate", "inactive", "?", "撤回")),
    ],
)
def test_a_status_is_read_by_its_words(status, meaning):
    assert meaning_of(status) == meaning


def test_an_unknown_status_is_named_until_the_chair_says_what_it_means(client, conference, upload):
    def statuses():
        return [paper["status"] for paper in client.records(conference, "papers")]

    papers = {"papers.csv": "id,status\n1,Not withdrawn\n2,deleted\n3,Retracted\n4,Duplicate"}
    [warning] = upload(papers).warnings
    assert "'Duplicate' is not known" in warning
    assert statuses() == ["active", "withdrawn", "withdrawn", "active"]
    assert (
        upload(papers | {"conference.toml": '[statuses]\nDuplicate = "withdrawn"'}).warnings == []
    )
    client.save(conference, "papers", [{"id": "1", "status": "duplicate"}])
    assert statuses() == ["withdrawn"] * 4
