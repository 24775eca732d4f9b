from peerage.shared.records.kinds import BIDS, REVIEWERS

HEADER = "#,person #,first name,last name,email,role\n"


def committee(*roles):
    rows = (f"{n},1{n},Syn,Member{'abcdef'[n]},m{n}@x.example,{r}\n" for n, r in enumerate(roles))
    return {"committee.csv": HEADER + "".join(rows)}


def test_chairs_get_no_papers_and_associate_chairs_are_above_senior_members(store):
    roles = "chair", "track chair", "superchair", "associate chair", "senior PC member", "PC member"
    store.upload(committee(*roles))
    assert list(store.read(REVIEWERS, "max_load").values()) == [0, 0, 0, None, None, None]
    assert list(store.read(REVIEWERS, "role").values())[3:] == [
        "senior_area_chair",
        "area_chair",
        "reviewer",
    ]


def test_associate_chairs_are_the_area_chairs_where_nobody_else_is(store):
    store.upload(committee("associate chair", "PC member"))
    assert store.read(REVIEWERS, "role") == {"0": "area_chair", "1": "reviewer"}


def test_each_of_a_members_roles_has_its_own_bid(store):
    roles = "track chair", "PC member", "senior PC member"
    rows = (f"{n},11,Oda,Brisk,oda@one.example,{role}\n" for n, role in enumerate(roles, 1))
    bids = "member #,submission #,bid\n2,1,yes\n3,1,maybe\n"
    assert store.upload({"committee.csv": HEADER + "".join(rows), "bidding.csv": bids}) == []
    assert store.read(REVIEWERS, "max_load") == {"1": None, "3": None}
    assert store.read(BIDS, "bid") == {"1 1": "yes", "1 3": "maybe"}
