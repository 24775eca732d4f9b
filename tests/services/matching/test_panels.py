"""Each panel's concerns, reasons and best swap, over REST and in panels.csv."""

import itertools
import json

import numpy as np
import pytest

from peerage.client import ApiError
from tests.support.folders import reference, scores_csv

PLAIN = 6  # papers without a concern, which follow the seven that have one


def archive(*titles, authors=()):
    entries = ({"title": title, "year": 2099, "authors": list(authors)} for title in titles)
    return "\n".join(map(json.dumps, entries))


def planted():
    """Paper pN has rN and its neighbour from the platform. The last two reviewers are free."""
    papers = 7 + PLAIN
    people = {n: [f"Given{n:c} Family{n:c}", "", ""] for n in range(97, 97 + 26)}
    people = dict(enumerate(people.values())) | {
        26: ["Free Agent", "", ""],
        27: ["Spare Hand", "", ""],
    }
    people[2][1], people[3][1] = "MIT", "Massachusetts Institute of Technology"
    people[6][2] = people[7][2] = "first-timer"
    people[12][1] = "Yew University"
    people[14][1] = people[15][1] = "Independent"
    scores = np.full((papers, 28), 0.2)
    for paper in range(papers):
        scores[paper, [2 * paper, 2 * paper + 1, 26, 27]] = 0.9, 0.8, 0.7, 0.6
    scores[0, :2] = 0.15, 0.1
    scores[0, 26] = 0.85
    return {
        "papers.csv": "id,title,author_names\n"
        + "".join(f"p{n},Title {n},{people[10][0] if n == 5 else ''}\n" for n in range(papers)),
        "reviewers.csv": "id,name,institution,groups,role\n"
        + "".join(f"r{n},{','.join(cells)},\n" for n, cells in people.items())
        + "ac,Chair Person,Yew University,,area_chair\n",
        "scores.csv": scores_csv(scores),
        "proposed.csv": "paper,reviewer\n" + "".join(f"p{n // 2},r{n}\n" for n in range(26)),
        "bids.csv": "paper,reviewer,bid\np4,r8,not willing\np7,r14,eager\n",
        "archives/r4.jsonl": archive("Ferns", authors=[people[5][0]]),
        "archives/r16.jsonl": archive("Lichen growth", "A title of note"),
        "conference.toml": "[matching]\nreviewers_per_paper = 2\nmax_load = 1\n"
        "[matching.weights]\ntext = 1\n",
    }


def kinds(panels):
    return {panel.paper: [each.kind for each in panel.concerns] for panel in panels}


@pytest.mark.everywhere
def test_each_planted_concern_is_found_the_worst_first_and_its_swap_mends_it(
    client, conference, upload, table
):
    upload(planted())
    run = client.match(conference).wait()
    panels = list(client.panels(run, limit=4))
    assert [(panel.paper, *kinds(panels)[panel.paper]) for panel in panels[:7]] == [
        ("p5", "suspected_conflict"),
        ("p0", "far_from_topic"),
        ("p4", "unwilling"),
        ("p1", "colleagues"),
        ("p6", "colleagues"),
        ("p2", "coauthors"),
        ("p3", "newcomers"),
    ]
    assert [(panel.concerns, panel.best_swap) for panel in panels[7:]] == [([], None)] * PLAIN
    assert list(client.panels(run, with_concerns=True)) == panels[:7]
    by_paper = {panel.paper: panel for panel in panels}
    assert by_paper["p6"].concerns[0].text == (
        "Chair Person (area chair) and Givenm Familym are colleagues at Yew University"
    )
    assert (by_paper["p0"].fit_in_words, by_paper["p9"].fit_in_words) == ("weak", "good")
    assert [by_paper[paper].seats[0].reason for paper in ("p7", "p8")] == [
        "Assigned on the platform; bid “eager”",
        "Assigned on the platform; closest publication “A title of note” (2099)",
    ]

    rows = table(run, "panels.csv")
    assert [row["paper"] for row in rows] == [panel.paper for panel in panels]
    assert list(rows[1].values())[:6] == [
        "p0",
        "Title 0",
        "Givena Familya; Givenb Familyb; Chair Person (area chair)",
        "0.125",
        "Nobody on the panel is close to its topic",
        "Replace Givenb Familyb with Free Agent",
    ]
    for panel in panels[:7]:
        mended = client.swap(conference, *panel.best_swap.swaps, base=run.id).wait()
        [after] = client.panels(mended, paper=panel.paper)
        assert (after.concerns, after.fit) == ([], pytest.approx(panel.best_swap.fit))


def test_concerns_follow_todays_records_and_no_swap_moves_a_firm_seat(client, conference, upload):
    upload(planted())
    run = client.match(conference).wait()
    client.save(conference, "declines", [{"paper": "p9", "reviewer": "r18"}])
    client.save(conference, "assigned", [{"paper": "p1", "reviewer": "r3"}])
    written = [("p2", "r4"), ("p2", "r5"), ("p4", "r8")]
    client.save(
        conference, "reviews", [{"paper": p, "reviewer": r, "score": 3} for p, r in written]
    )
    panels = {panel.paper: panel for panel in client.panels(run)}
    assert next(iter(panels)) == "p9"
    assert panels["p9"].concerns[0].text == "Givens Familys has declined it"
    assert panels["p9"].best_swap.text == "Replace Givens Familys with Free Agent"
    assert panels["p1"].best_swap.swaps[0].remove == "r2"
    assert (kinds(panels.values())["p2"], panels["p2"].best_swap) == (["coauthors"], None)
    assert panels["p4"].concerns == []
    with pytest.raises(ApiError, match="No paper 'p99'"):
        list(client.panels(run, paper="p99"))


def test_where_everybody_is_full_two_papers_exchange_reviewers(client, conference, upload):
    upload(
        {
            "reviewers.csv": "id,institution\nr0,Yew University\nr1,Yew University\nr2,\nr3,\n",
            "scores.csv": scores_csv([[0.9, 0.8, 0.7, 0.1], [0.1, 0.7, 0.8, 0.9]]),
        }
    )
    run = client.match(conference, reviewers_per_paper=2, max_load=1).wait()
    [panel] = client.panels(run, with_concerns=True)
    assert panel.best_swap.text == "Exchange r1 for r2 of paper p1"
    assert (panel.best_swap.fit, panel.best_swap.other_fit) == pytest.approx((0.8, 0.8))
    mended = client.swap(conference, *panel.best_swap.swaps).wait()
    assert list(client.panels(mended, with_concerns=True)) == []


@pytest.mark.parametrize(
    ("r2_on_p0", "r1_on_p1", "offered"),
    [(0.7, 0.7, "Exchange r1 for r2 of paper p1"), (0.1, 0.7, None), (0.7, 0.1, None)],
)
def test_colleagues_are_not_parted_for_a_stranger_to_the_topic(
    client, conference, upload, r2_on_p0, r1_on_p1, offered
):
    """Only r4 has room, and knows neither paper."""
    scores = [[0.9, 0.8, r2_on_p0, 0.1, 0.1], [0.1, r1_on_p1, 0.8, 0.9, 0.1]]
    people = "id,institution\nr0,Yew University\nr1,Yew University\nr2,\nr3,\nr4,\n"
    upload({"reviewers.csv": people, "scores.csv": scores_csv(scores)})
    run = client.match(conference, reviewers_per_paper=2, max_load=1).wait()
    [panel] = client.panels(run, with_concerns=True)
    assert (panel.best_swap and panel.best_swap.text) == offered
    assert not offered or panel.best_swap.other_fit_before == pytest.approx(0.85)
    client.save(conference, "declines", [{"paper": "p0", "reviewer": "r1"}])
    [panel] = client.panels(run, with_concerns=True)
    assert panel.best_swap.text == "Replace r1 with r4"


def test_three_coauthors_are_one_concern(client, conference, upload):
    one_paper = {f"archives/r{n}.jsonl": archive("Ferns of the north") for n in range(3)}
    upload({"scores.csv": scores_csv([[0.9, 0.8, 0.7]]), **one_paper})
    [panel] = client.panels(client.match(conference).wait())
    assert [each.text for each in panel.concerns] == ["r0, r1 and r2 are co-authors"]


def test_a_mail_host_makes_colleagues_unless_anybody_or_everybody_has_it(client, upload):
    for hosts, expected in [
        (["cs.yew.edu", "yew.edu", "a.edu", "b.edu", "c.edu"], ["colleagues"]),
        (["gmail.com", "gmail.com", "a.edu", "b.edu", "c.edu"], []),
        (["society.org"] * 5, []),
    ]:
        conference = client.create_conference("Synthetic").id
        people = "".join(f"r{n},r{n}@{host}\n" for n, host in enumerate(hosts))
        scores = scores_csv([[0.9, 0.8, 0.1, 0.1, 0.1]])
        upload({"reviewers.csv": f"id,email\n{people}", "scores.csv": scores}, conference)
        run = client.match(conference, reviewers_per_paper=2).wait()
        assert kinds(client.panels(run)) == {"p0": expected}


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"min_load": 2, "max_load": 3},
        {"group_max": {"x": 1}, "no_mutual_reviewing": True},
        {"group_min": {"x": 1}, "forbid_rings": 3, "distinct": ["region"]},
    ],
)
def test_a_best_swap_is_allowed_and_no_allowed_replacement_beats_it(
    client, conference, upload, rules
):
    """The oracle tries every replacement and exchange, and has the checker of swaps judge it."""
    random = np.random.default_rng(len(str(rules)))
    scores, places = (0.85 + random.random((10, 12)) / 7).round(4), random.integers(5, size=12)
    names = "Alder Birch Cedar Maple Rowan".split()
    upload(
        {
            "papers.csv": "id,authors\n" + "".join(f"p{n},r{n}@gmail.com\n" for n in range(10)),
            "reviewers.csv": "id,email,institution,groups,region\n"
            + "".join(
                f"r{n},r{n}@gmail.com,{names[at]} University,{'x' if n % 2 else ''},{n % 7}\n"
                for n, at in enumerate(places)
            ),
            "scores.csv": scores_csv(scores),
        }
    )
    run = client.match(conference, **rules).wait()
    troubled = list(client.panels(run, with_concerns=True))
    seated = {p.paper: {int(s.reviewer[1:]) for s in p.seats} for p in client.panels(run)}

    def best_gain(options):
        """Each option is a list of moves: a paper, who leaves it, and who joins it."""
        gains = [
            sum(scores[int(p[1:]), new] - scores[int(p[1:]), old] for p, old, new in moves)
            for moves in options
            if all(new not in seated[p] for p, _, new in moves)
            and all(places[new] not in places[list(seated[p] - {old})] for p, old, new in moves)
            and client.check_swaps(
                conference,
                *({"paper": p, "remove": f"r{old}", "add": f"r{new}"} for p, old, new in moves),
            ).allowed
        ]
        return max(gains, default=None)

    assert troubled
    for panel in troubled:
        own, leavers = panel.paper, [int(name[1:]) for name in panel.concerns[0].people]
        direct = best_gain([(own, *move)] for move in itertools.product(leavers, range(12)))
        exchange = best_gain(
            [(own, old, new), (other, new, old)]
            for old, other in itertools.product(leavers, seated)
            for new in seated[other]
        )
        assert (panel.best_swap is None) == (direct is None and exchange is None)
        if best := panel.best_swap:
            swaps = [swap.model_dump() for swap in best.swaps]
            assert client.check_swaps(conference, *swaps).allowed
            assert direct is None or best.fit == pytest.approx(panel.fit + direct / 3)


def test_kept_seats_that_break_a_firm_rule_are_never_called_optimal(client, conference, upload):
    upload({"scores.csv": scores_csv([[0.9, 0.8, 0.7]])})
    client.match(conference, reviewers_per_paper=2, distinct=["region"]).wait()
    client.save(conference, "reviewers", [{"id": name, "region": "North"} for name in ("r0", "r1")])
    refilled = client.refill(conference).wait()
    [panel] = client.panels(refilled)
    assert refilled.status == "feasible"
    assert panel.concerns[0].text == "It breaks the rule “Different regions”"
    assert panel.best_swap.text == "Replace r1 with r2"


@pytest.mark.parametrize("name", ["midl", "aamas2015"])
def test_few_real_panels_have_a_concern(client, conference, name):
    client.import_folder(conference, reference(name)).wait()
    run = client.match(conference).wait()
    troubled = list(client.panels(run, with_concerns=True))
    assert 0 < len(troubled) <= 0.15 * run.papers
    for best in filter(None, (panel.best_swap for panel in troubled)):
        assert client.check_swaps(conference, *(swap.model_dump() for swap in best.swaps)).allowed
