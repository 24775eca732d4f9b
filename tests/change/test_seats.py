"""What keeps a seat, what frees it, and what may leave for a platform."""

import csv

import pytest

from peerage.client import ApiError, BadInputError
from tests.change.conftest import FILES, changes, pair, stale, text_of
from tests.support.notices import told

ON_PLATFORM = {("p0", "r2"), ("p0", "r3"), ("p1", "r1"), ("p1", "r3"), ("p2", "r0"), ("p2", "r4")}
PROPOSED = {"proposed.csv": "paper,reviewer\n" + "".join(f"{p},{r}\n" for p, r in ON_PLATFORM)}
REFUSED = ApiError, BadInputError


@pytest.fixture
def stack(embedded):
    return embedded


@pytest.fixture
def seats(client):
    return lambda run: {(each.paper, each.reviewer) for each in client.pairs(run)}


@pytest.fixture
def export(client, conference):
    """Returns the seats that a HotCRP export adds and clears, and its warnings."""

    def export(**options):
        run = client.export(conference, "hotcrp", **options).wait()
        name = "hotcrp-assignments.csv"
        text = text_of(client, run, name) if name in run.files else ""
        rows = [
            (r["action"], r["paper"], r["email"][:2]) for r in csv.DictReader(text.splitlines())
        ]
        added, cleared = ({r[1:] for r in rows if r[0] == a} for a in ("primary", "clearreview"))
        return added, cleared, run.warnings

    return export


def member(client, conference, name):
    return next(each for each in client.records(conference, "reviewers") if each["id"] == name)


def test_a_written_review_keeps_its_seat_through_a_match_a_swap_and_a_restore(
    client, conference, first, seats
):
    swapped = client.swap(conference, {"paper": "p0", "remove": "r0", "add": "r3"}).wait()
    client.save(conference, "reviews", [pair("p0", "r3", score=5)])
    with pytest.raises(BadInputError) as refusal:
        client.swap(conference, {"paper": "p0", "remove": "r3", "add": "r0"}).wait()
    assert [fault.field for fault in refusal.value.faults] == ["written"]
    with pytest.raises(ApiError, match="review is written: r3 on paper p0"):
        client.restore(first)
    assert client.assignment(conference).id == swapped.id
    again = client.match(conference).wait()
    assert ("p0", "r3") in seats(again)
    assert again.pairs == 6


def test_written_reviews_stay_even_beyond_the_need_and_the_load(client, conference, first, seats):
    written = {("p0", "r2"), ("p0", "r3"), ("p0", "r4"), ("p1", "r4"), ("p2", "r4")}
    client.save(conference, "reviews", [pair(*each, score=5) for each in written])
    run = client.match(conference).wait()
    assert written <= seats(run)
    assert (run.pairs, run.held_back) == (7, {})


def test_the_platforms_seats_stay_unless_the_chair_asks_to_replace_them(
    client, conference, upload, seats, export
):
    upload(FILES | PROPOSED)
    kept = client.match(conference).wait()
    assert (seats(kept), kept.platform_seats) == (ON_PLATFORM, 6)
    assert export()[:2] == (ON_PLATFORM, set())
    replaced = seats(client.match(conference, keep_proposed=False).wait())
    assert export()[:2] == (replaced, ON_PLATFORM - replaced)
    assert seats(client.match(conference).wait()) == ON_PLATFORM


@pytest.mark.parametrize("event", ["swap", "decline", "dropout", "conflict"])
def test_a_platforms_seat_is_an_ordinary_one(client, conference, upload, seats, export, event):
    upload(FILES | PROPOSED)
    client.match(conference).wait()
    match event:
        case "swap":
            client.swap(conference, {"paper": "p2", "remove": "r4", "add": "r1"}).wait()
        case "decline":
            client.refill(conference, declines=[pair("p2", "r4")]).wait()
        case "dropout":
            client.refill(conference, dropouts=["r4"]).wait()
        case "conflict":
            client.save(conference, "conflicts", [pair("p2", "r4")])
    for stage in (client.refill, client.match, client.match):
        run = stage(conference).wait()
        assert (ON_PLATFORM - seats(run), run.pairs, run.stale) == ({("p2", "r4")}, 6, [])
    assert export()[1] == {("p2", "r4")}


def test_a_seat_that_the_platform_gains_is_never_cleared_and_a_refill_takes_it_in(
    client, conference, first, upload, export
):
    upload({"proposed.csv": "paper,reviewer\np0,r0\np0,r4\n"})
    assert "r4 on paper p0" in stale(client, first)["missing_pair"]
    assert export()[1] == set()
    assert changes(client.refill(conference).wait()) == ["removed p0 r1", "added p0 r4"]
    assert export()[1] == {("p0", "r1")}


@pytest.mark.parametrize(
    ("kind", "record", "why"),
    [
        ("conflicts", pair("p0", "r3"), "in conflict"),
        ("papers", {"id": "p0", "authors": ["r3@u3.example"]}, "in conflict"),
        ("declines", pair("p0", "r3"), "have declined"),
        ("reviewers", {"id": "r3", "dropped_out": True}, "both dropped out and pinned"),
        ("reviewers", {"id": "r3", "max_load": 0}, "both limited to 0 papers and pinned"),
    ],
)
def test_a_pin_that_cannot_hold_is_refused(client, conference, upload, kind, record, why):
    upload(FILES)
    client.save(conference, kind, [record])
    with pytest.raises(REFUSED) as by_hand:
        client.save(conference, "assigned", [pair("p0", "r3")])
    with pytest.raises(BadInputError) as imported:
        upload({"assigned.csv": "paper,reviewer\np0,r3\n"})
    for refusal in (by_hand, imported):
        assert why in refusal.value.faults[0].message
    assert list(client.records(conference, "assigned")) == []


def test_a_pinned_member_drops_out_only_once_the_pin_is_settled(client, conference, first, seats):
    client.save(conference, "assigned", [pair("p0", "r0")])
    with pytest.raises(REFUSED) as refusal:
        client.refill(conference, dropouts=["r0"])
    assert "pinned to paper p0" in refusal.value.faults[0].message
    assert not member(client, conference, "r0")["dropped_out"]
    client.refill(conference, dropouts=["r0"], declines=[pair("p0", "r0")]).wait()
    assert "r0" not in {name for _, name in seats(client.match(conference).wait())}


def test_a_later_conflict_frees_a_pinned_seat(client, conference, first, seats):
    client.save(conference, "assigned", [pair("p0", "r0")])
    client.save(conference, "conflicts", [pair("p0", "r0")])
    run = client.match(conference).wait()
    assert ("p0", "r0") not in seats(run)
    assert told(run)["pins_in_conflict"][0].startswith("r0 on paper p0")


def test_every_whole_export_clears_what_an_earlier_one_may_have_left(
    client, conference, first, export
):
    export()
    client.refill(conference, dropouts=["r0"]).wait()
    for _ in ("not uploaded", "uploaded"):
        assert export()[1] == {("p0", "r0"), ("p1", "r0")}


def test_a_panel_that_breaks_a_firm_rule_stays_out_until_it_is_mended_or_pinned(
    client, conference, upload, export
):
    upload(FILES)
    client.match(conference, distinct=["region"]).wait()
    client.save(conference, "reviewers", [{"id": r, "region": "North"} for r in ("r0", "r1")])
    for _ in ("as it is", "after a refill"):
        added, _, warnings = export()
        assert {paper for paper, _ in added} == {"p1", "p2"}
        assert "paper p0 breaks distinct.region" in warnings[0]
        assert client.refill(conference).wait().held_back == {"p0": "breaks distinct.region"}
    client.save(conference, "assigned", [pair("p0", "r0"), pair("p0", "r1")])
    assert len(export()[0]) == 6


def test_no_seat_leaves_after_a_failed_import_until_the_chair_goes_on(
    client, conference, first, upload, export
):
    with pytest.raises(BadInputError):
        upload({"conflicts.csv": "paper,reviewer\np0,r0\np1,r99\n"})
    added, cleared, warnings = export()
    assert (added, cleared) == (set(), set())
    assert warnings[0].startswith("No seat is exported")
    client.refill(conference).wait()
    assert len(export()[0]) == 6


def test_a_group_that_is_too_small_is_named_and_everybody_is_offered(client, conference, first):
    client.save(conference, "reviewers", [{"id": "r4", "groups": ["spare"], "max_load": 1}])
    shortage = client.refill(conference, dropouts=["r0"], group="spare").wait().shortage
    assert shortage.explanation.startswith("The group 'spare' cannot")
    assert [(fix.description, fix.papers) for fix in shortage.fixes] == [
        ("refill from everybody", [])
    ]


def test_no_fix_leaves_a_paper_without_reviewers(client, conference, upload):
    upload(FILES | {"conflicts.csv": "paper,reviewer\n" + "".join(f"p0,r{n}\n" for n in range(5))})
    assert client.match(conference).wait().shortage.fixes == []


def test_a_mistyped_group_changes_nothing(client, conference, first):
    client.save(conference, "reviewers", [{"id": "r4", "groups": ["spare"]}])
    with pytest.raises(REFUSED, match="groups are spare"):
        client.refill(conference, dropouts=["r0"], declines=[pair("p0", "r1")], group="spar")
    assert not member(client, conference, "r0")["dropped_out"]
    assert list(client.records(conference, "declines")) == []
    with pytest.raises(BadInputError, match="groups are spare"):
        client.match(conference, group_max={"spar": 0}).wait()


def test_a_dropout_keeps_their_own_limit(client, conference, first):
    client.save(conference, "reviewers", [{"id": "r0", "min_load": 1, "max_load": 2}])
    run = client.refill(conference, dropouts=["r0"]).wait()
    assert {change.reason for change in run.changes if change.reviewer == "r0"} == {"dropped out"}
    stored = member(client, conference, "r0")
    assert (stored["dropped_out"], stored["min_load"], stored["max_load"]) == (True, 1, 2)


def test_a_probable_authors_seat_stays_open(client, conference, upload, seats):
    upload(
        {
            "papers.csv": "id,authors,author_names\np0,alba@gmail.com,Alba Quill\n",
            "reviewers.csv": "id,name,email\nr0,Alba Quill,r0@u0.example\n"
            "r1,Boro Rusk,r1@u1.example\nr2,Cira Sorrel,r2@u2.example\n",
            "scores.csv": "paper,reviewer,score\np0,r0,0.9\np0,r1,0.5\np0,r2,0.4\n",
        }
    )
    for stage in (client.match, client.refill):
        run = stage(conference).wait()
        assert (seats(run), run.status) == ({("p0", "r1"), ("p0", "r2")}, "feasible")
        assert [(each.paper, each.seats) for each in run.open_seats] == [("p0", 1)]
        assert "may be its author" in told(run)["seat_open_for_author"][0]
    client.save(conference, "cleared", [pair("p0", "r0")])
    assert client.refill(conference).wait().pairs == 3


def test_somebody_who_said_no_is_seated_only_where_nobody_else_can_be(
    client, conference, upload, seats
):
    upload(FILES | {"bids.csv": "paper,reviewer,bid\np0,r0,not willing\np0,r1,no\n"})
    assert seats(client.match(conference).wait()).isdisjoint({("p0", "r0"), ("p0", "r1")})
    client.save(conference, "conflicts", [pair("p0", "r2"), pair("p0", "r3")])
    run = client.match(conference).wait()
    assert {name for paper, name in seats(run) if paper == "p0"} == {"r0", "r4"}
    assert told(run)["unwilling_seats"]


def test_a_draw_takes_a_secret_seed_that_repeats_it(client, conference, upload, seats):
    upload(FILES)
    runs = [client.match(conference, max_probability=0.5).wait() for _ in range(2)]
    first, second = (run.settings.seed for run in runs)
    assert first != second
    assert min(first, second) > 2**20
    assert seats(client.match(conference, max_probability=0.5, seed=first).wait()) == seats(runs[0])
    assert client.match(conference).wait().settings.seed is None


def test_a_replacement_on_the_platform_is_not_undone(client, conference, upload, export):
    upload(FILES | PROPOSED)
    client.match(conference).wait()
    upload({"proposed.csv": PROPOSED["proposed.csv"].replace("p2,r4", "p2,r2")})
    assert changes(client.refill(conference).wait()) == ["removed p2 r4", "added p2 r2"]
    assert export()[0] == ON_PLATFORM - {("p2", "r4")} | {("p2", "r2")}


def test_a_review_makes_nobody_the_papers_area_chair(client, conference, first):
    client.save(conference, "reviews", [pair("p0", "r0", score=5)])
    client.save(conference, "reviewers", [{"id": "r0", "role": "area_chair"}])
    client.save(conference, "reviewers", [{"id": "r4", "role": "area_chair"}])
    client.save(conference, "assigned", [pair("p0", "r4")])
    panel = client.pairs(client.refill(conference).wait(), paper="p0")
    assert [each.reviewer for each in panel if each.role == "area_chair"] == ["r4"]


def test_a_mistyped_id_among_earlier_pairs_is_refused(client, conference, first):
    with pytest.raises(BadInputError) as refusal:
        client.refill(conference, pairs=[pair("p0", "r0", score=9), pair("p0", "r11")]).wait()
    assert refusal.value.faults[0].message == "nobody has the id 'r11', on paper p0"
