"""What a push does to a venue's seats, quotas and decisions."""

import pytest

from peerage.client import BadInputError, PeerageError
from peerage.live import folder as pulled
from peerage.live.results import Verdict
from tests.support.folders import read_csv
from tests.support.platforms.openreview import AREA_CHAIRS, REVIEWERS, SENIORS, VENUE

P1, P2, P3, P4 = (f"p0000{n}" for n in range(1, 5))
M0, M1, M2, M3, M4, M5 = (f"~Member{n}" for n in range(6))
FIRST = [(P1, M0), (P1, M1), (P2, M1), (P2, M2)]
SECOND = [(P1, M0), (P1, M3), (P2, M2), (P2, M4)]


def assign(chair, reviewers, area_chairs=(), senior_of=None):
    seats = {}
    for role, pairs in (("reviewer", reviewers), ("area_chair", area_chairs)):
        for paper, person in pairs:
            seats.setdefault(paper, []).append((person, role, 0.5))
    chair.choose(seats=seats, senior_of=senior_of or {})


def deploy(site, chair, pairs=FIRST):
    chair.pull()
    assign(chair, pairs)
    chair.push()
    site.deploy()
    chair.pull()
    site.writes.clear()


def declines(chair):
    return pulled.load_state(chair.folder).declined


def reasons(refusal):
    return [fault.message for fault in refusal.value.faults]


@pytest.mark.parametrize(("before", "after"), [(5, 5), (1, 1), (0, 0), (None, 100)])
def test_a_first_proposal_changes_nobodys_quota(site, chair, before, after):
    if before is not None:
        site.set_default_quota(before)
    site.add_edge("Custom_Max_Papers", REVIEWERS, M1, weight=3)
    deploy(site, chair)
    assert (site.held(), site.quota(M0), site.quota(M1)) == (FIRST, after, 3)


def test_a_waiting_proposal_follows_the_default_quota(site, chair):
    chair.pull()
    assign(chair, FIRST)
    chair.push()
    site.set_default_quota(7)
    chair.push()
    site.deploy()
    assert (site.held(), site.default_quota(), len(site.configurations)) == (FIRST, 7, 1)


@pytest.mark.parametrize("is_applied", [False, True])
@pytest.mark.parametrize("writes", range(4))
def test_a_proposal_is_whole_and_single_after_any_interruption(site, chair, writes, is_applied):
    chair.pull()
    assign(chair, FIRST)
    site.faults.interrupt(writes, is_applied=is_applied)
    try:
        chair.push()
    except PeerageError:
        assert writes < 3 or not is_applied
    site.faults.clear()
    chair.push()
    site.deploy()
    assert (site.held(), len(site.configurations)) == (FIRST, 1)


def test_a_later_change_is_shown_and_then_sent_as_just_that(site, chair, capsys):
    deploy(site, chair)
    assign(chair, SECOND)
    chair.push(dry_run=True)
    assert [tuple(row.values())[:3] for row in read_csv(chair.out / "push-changes.csv")] == [
        ("add", P1, M3),
        ("remove", P1, M1),
        ("add", P2, M4),
        ("remove", P2, M1),
    ]
    assert "mails" in capsys.readouterr().out
    assert site.writes == []
    chair.push()
    chair.push()
    assert site.held() == site.admitted() == SECOND
    assert [name for name, _ in site.writes] == ["post_edges"] * 4
    chair.pull()
    assert declines(chair) == set()


@pytest.mark.parametrize("is_applied", [False, True])
@pytest.mark.parametrize("writes", range(4))
def test_a_change_is_made_once_after_any_interruption(site, chair, writes, is_applied):
    deploy(site, chair)
    assign(chair, SECOND)
    site.faults.interrupt(writes, is_applied=is_applied)
    try:
        chair.push()
    except PeerageError:
        assert site.held() != SECOND
    site.faults.clear()
    chair.push()
    assert site.held() == site.admitted() == SECOND
    assert [person for person, _ in site.mail] == [M3, M4]
    chair.pull()
    assert declines(chair) == set()


@pytest.mark.parametrize("is_applied", [False, True])
@pytest.mark.parametrize("request_name", ["post_notes_edits", "post_edges_bulk", "post_edges"])
def test_a_write_whose_reply_is_lost_is_not_made_twice(site, chair, request_name, is_applied):
    site.faults.fail(request_name, 504, is_applied=is_applied)
    site.faults.fail("post_edges", 504, after=2, is_applied=is_applied)
    deploy(site, chair)
    assert (site.held(), len(site.configurations)) == (FIRST, 1)
    assign(chair, SECOND)
    chair.push()
    assert site.held() == site.admitted() == SECOND


def test_a_push_outlasts_rate_limits_and_its_login(site, chair, with_password):
    deploy(site, chair)
    site.logins.longest = 1800
    site.limits.set("post_edges", 3)
    assign(chair, SECOND)
    chair.push()
    assert site.held() == SECOND


@pytest.mark.parametrize("form", ["Official_Review", "Second_Review"])
@pytest.mark.parametrize("is_during_push", [False, True])
def test_a_written_review_on_any_form_keeps_its_seat(site, chair, form, is_during_push):
    site.settings["review_names"].append("Second_Review")
    deploy(site, chair)
    signature = site.anonymous_ids(site.paper_group(P2, "Reviewers"))[M1]

    def write_review(request_name):
        if request_name == "post_edges" and not site.replies[P2]:
            site.add_reply(P2, form, signature, rating=3)

    assign(chair, SECOND)
    if is_during_push:
        site.mishap = write_review
        with pytest.raises(BadInputError) as refusal:
            chair.push()
        assert reasons(refusal) == [f"remove {M1} on {P2}: they have just written their review"]
    else:
        write_review("post_edges")
        chair.push()
    assert site.held() == site.admitted() == sorted([*SECOND, (P2, M1)])


def test_a_seat_over_a_quota_is_foretold_and_stops_no_other(site, chair, capsys):
    site.add_edge("Custom_Max_Papers", REVIEWERS, M3, weight=1)
    deploy(site, chair, [*FIRST, (P3, M3)])
    site.withdraw(P3)
    chair.pull()
    assign(chair, SECOND)
    chair.push(dry_run=True)
    assert f"{M3} (2 papers, quota 1)" in capsys.readouterr().err
    with pytest.raises(BadInputError) as refusal:
        chair.push()
    assert reasons(refusal) == [f"add {M3} on {P1}: {M3} is already at their quota of 1"]
    assert (site.held(), site.quota(M3)) == ([(P1, M0), (P2, M2), (P2, M4), (P3, M3)], 1)
    site.find_edges(f"{REVIEWERS}/-/Custom_Max_Papers")[0]["weight"] = 2
    chair.push()
    assert site.held() == [*SECOND, (P3, M3)]


def test_removals_make_room_for_additions(site, chair):
    site.set_default_quota(2)
    site.settings["submission_assignment_max_reviewers"] = 2
    deploy(site, chair)
    site.add_edge("Assignment", P2, M1)  # a duplicate
    moved = [(P1, M0), (P1, M1), (P2, M2), (P2, M3), (P3, M1)]
    assign(chair, moved)
    chair.push()
    assert site.held() == site.admitted() == moved


def test_a_seat_that_was_taken_off_before_any_pull_saw_it_is_not_put_back(site, chair):
    chair.pull()
    assign(chair, FIRST)
    chair.push()
    site.deploy()
    site.unassign(P1, M0)
    with pytest.raises(BadInputError) as refusal:
        chair.push()
    assert reasons(refusal) == [f"{M0} on {P1} was taken off"]
    chair.pull()
    assert declines(chair) == {(P1, M0)}


def test_undeploying_declines_nothing_and_allows_a_new_proposal(site, chair):
    deploy(site, chair)
    site.undeploy()
    chair.pull()
    assert declines(chair) == set()
    assign(chair, SECOND)
    chair.push()
    assert site.held() == []
    site.deploy()
    assert site.held() == SECOND


def test_a_deployed_committee_gets_no_proposal_even_with_no_seats_left(site, chair):
    deploy(site, chair, [(P1, M1)])
    site.unassign(P1, M1)
    chair.pull()
    assign(chair, SECOND)
    chair.push()
    assert (site.admitted(), len(site.configurations)) == (SECOND, 1)


def test_seats_made_by_hand_are_changed_and_not_replaced(site, chair):
    site.add_edge("Assignment", P3, M5)
    chair.pull()
    assign(chair, FIRST)
    chair.push()
    assert (site.admitted(), site.configurations) == ([*FIRST, (P3, M5)], {})


def test_a_venue_with_manual_matching_gets_its_seats_once_it_takes_them(site, chair):
    del site.invitations[f"{REVIEWERS}/-/Assignment_Configuration"]
    chair.pull()
    assign(chair, FIRST)
    with pytest.raises(BadInputError, match="set up paper matching"):
        chair.push()
    site.open_assignments(in_seconds=60)
    with pytest.raises(BadInputError, match="set up paper matching"):
        chair.push()
    site.clock.sleep(60)
    chair.push()
    assert site.admitted() == FIRST


def test_nothing_is_sent_during_a_deployment(site, chair):
    deploy(site, chair)
    site.configurations["c0000"]["content"]["status"]["value"] = "Undeploying"
    assign(chair, SECOND)
    with pytest.raises(PeerageError, match="has finished"):
        chair.push()
    assert site.writes == []


def test_seniors_follow_their_area_chairs_although_the_site_is_slow(site, chair, monkeypatch):
    site.groups |= {AREA_CHAIRS: ["~Area1", "~Area2"], SENIORS: ["~Senior1", "~Senior2"]}
    chair.pull()
    assign(chair, FIRST, [(P1, "~Area1"), (P2, "~Area1")], {"~Area1": "~Senior1"})
    chair.push()
    for group in (SENIORS, AREA_CHAIRS, REVIEWERS):
        site.deploy(group)
    chair.pull()
    site.holds_processes = True
    monkeypatch.setattr(site.clock, "sleep", lambda _: site.run_processes())
    area_chairs = [(P1, "~Area1"), (P2, "~Area2")]
    assign(chair, FIRST, area_chairs, {"~Area1": "~Senior2", "~Area2": "~Senior2"})
    chair.push()
    assert site.admitted(AREA_CHAIRS) == area_chairs
    assert site.admitted(SENIORS) == [(P1, "~Senior2"), (P2, "~Senior2")]


@pytest.mark.parametrize("wanted", [[*FIRST, (P3, M3)], FIRST[1:]])
def test_a_seat_whose_process_was_lost_is_sent_again(site, chair, wanted):
    deploy(site, chair)
    assign(chair, wanted)
    site.holds_processes = True
    with pytest.raises(PeerageError, match="has not yet"):
        chair.push()
    assert (site.held(), site.admitted()) == (wanted, FIRST)
    site._queue.clear()
    site.holds_processes = False
    chair.push()
    assert site.held() == site.admitted() == wanted


@pytest.mark.parametrize("is_separate", [False, True])
def test_each_member_is_seated_through_their_own_committee(site, chair, is_separate):
    experts = site.add_committee("Track2_Experts", ["~Ex1", "~Ex2"], is_separate=is_separate)
    deploy(site, chair, [(P1, M0), (P1, "~Ex1")])
    assign(chair, [(P1, M1), (P1, "~Ex1")])
    chair.push()
    assert (site.held(), site.held(experts)) == ([(P1, M1)], [])
    site.deploy(experts)
    chair.pull()
    assign(chair, [(P1, M1), (P1, "~Ex2")])
    chair.push()
    assert (site.held(), site.held(experts)) == ([(P1, M1)], [(P1, "~Ex2")])


def test_seats_that_peerage_does_not_plan_are_left_alone(site, chair, capsys):
    site.groups[AREA_CHAIRS] = [M5]
    deploy(site, chair)
    others = [(P1, M5), (P2, "~Outsider1")]
    for pair in others:
        site.add_edge("Assignment", *pair)
    chair.pull()
    assert f"{M5} on {P1}, ~Outsider1 on {P2}" in capsys.readouterr().err
    assign(chair, SECOND)
    chair.push()
    assert site.held() == sorted([*SECOND, *others])


def test_nobody_is_seated_in_a_role_that_the_venue_does_not_give_them(site, chair):
    chair.pull()
    assign(chair, FIRST, [(P1, M5)])
    with pytest.raises(BadInputError, match=f"{M5} as area chair"):
        chair.push()
    assert site.writes == []


@pytest.mark.parametrize("options", [("Accept", "Reject"), ("Publish", "Turn down")])
def test_decisions_take_the_venues_options_and_are_posted_once(site, chair, capsys, options):
    site.offer_decisions(*options, accepting=options[:1])
    site.settings["decision_email_authors"] = True
    chair.pull()
    chair.choose("decisions", decisions={P1: Verdict("accept", None), P2: Verdict("reject", None)})
    chair.push("decisions", dry_run=True)
    assert "mails the authors" in capsys.readouterr().out
    site.faults.fail("post_notes_edits", 504, is_applied=True)
    chair.push("decisions")
    assert site.decisions() == dict(zip((P1, P2), options, strict=True))
    assert [to for to, _ in site.mail] == [f"{VENUE}/Submission{n}/Authors" for n in (1, 2)]


def test_a_decision_made_on_the_site_yields_only_to_an_override(site, chair, capsys):
    def push(verdicts, **more):
        chair.pull()
        chair.choose("decisions", decisions=verdicts, **more)
        chair.push("decisions")

    accept, reject = Verdict("accept", None), Verdict("reject", None)
    push({P1: reject, P2: reject})
    site.replies_of(P1, "Decision")[0]["content"]["decision"]["value"] = "Accept (Oral)"
    push({P1: reject, P2: accept})
    assert site.decisions() == {P1: "Accept (Oral)", P2: "Accept (Poster)"}
    assert f"are left so: {P1} (Accept (Oral))" in "".join(capsys.readouterr())
    push({P1: reject, P2: accept}, overridden={P1})
    assert site.decisions() == {P1: "Reject", P2: "Accept (Poster)"}
