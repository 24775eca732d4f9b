import pytest

from peerage.shared.domain.statuses import meaning_of
from peerage.shared.errors import BadInputError
from peerage.shared.records.kinds import PAPERS


@pytest.mark.parametrize(
    ("status", "meaning"),
    [
        *((word, "withdrawn") for word in ("deleted", "Retracted", "Withdrawn by authors")),
        *((word, "active") for word in ("Not withdrawn", "not desk-rejected", "Un-withdrawn", "")),
        *(
            (word, "active")
            for word in ("Awaiting Decision", "Revision", "Not rejected", "submitted")
        ),
        *((word, "withdrawn") for word in ("Cancelled", "Draft", "Not submitted", "Incomplete")),
        *((word, "desk_rejected") for word in ("Rejected (plagiarism)", "Desk-rej.", "Reject")),
        ("Moss/2027/Conference/Desk_Rejected_Submission", "desk_rejected"),
        ("early_rejected", "early_rejected"),
        *((word, None) for word in ("Duplicate", "inactive", "?", "撤回")),
    ],
)
def test_a_status_is_read_by_its_words(status, meaning):
    assert meaning_of(status) == meaning


def test_an_unknown_status_is_refused_until_the_chair_says_what_it_means(store):
    papers = {"papers.csv": "id,status\n1,Submitted\n2,Rejected\n3,Duplicate\n4,duplicate"}
    with pytest.raises(BadInputError) as refusal:
        store.upload(papers)
    assert [(fault.row, fault.word) for fault in refusal.value.faults] == [(4, "Duplicate")]
    assert store.upload(papers | {"conference.toml": '[statuses]\nDuplicate = "withdrawn"'}) == []
    store.edit(PAPERS, id="1", status="duplicate")
    assert list(store.read(PAPERS, "status").values()) == [
        *("withdrawn", "desk_rejected", "withdrawn", "withdrawn")
    ]
    with pytest.raises(BadInputError):
        store.edit(PAPERS, id="1", status="withdarwn")


@pytest.mark.parametrize(
    ("others", "status"), [("Awaiting Decision", "early_rejected"), ("Accept", "active")]
)
def test_a_platforms_rejection_takes_a_paper_out_unless_all_is_decided(store, others, status):
    rows = f"1\tMoss\tReject\n2\tFern\t{others}\n"
    store.upload({"Papers.txt": "Paper ID\tPaper Title\tStatus\tAuthor Emails\n" + rows})
    assert store.read(PAPERS, "status") == {"1": status, "2": "active"}
    assert store.read(PAPERS, "decided_as")["1"] == "Reject"
