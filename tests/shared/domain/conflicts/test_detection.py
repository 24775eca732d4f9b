import gc

import pytest

from peerage.shared.api.notices import worded
from peerage.shared.domain import addresses, duplicates
from peerage.shared.domain.conflicts import gaps
from peerage.shared.domain.conflicts.detection import find
from peerage.shared.domain.conflicts.evidence import Question
from peerage.shared.domain.people import Participants
from tests.shared.domain.conflicts.messy_committees import MessyConference
from tests.shared.domain.conflicts.records import (
    certainty,
    conflicts_of,
    joined,
    member,
    paper,
    publication,
    records_of,
)
from tests.support.notices import told


@pytest.mark.parametrize(
    ("author", "fields", "expected"),
    [
        ("pia+cmt@plum.example", {"email": "pia@plum.example"}, "certain"),
        ("P.Ia@gmail.com", {"aliases": ["pia@gmail.com"]}, "certain"),
        ("ann@birch.example", {"domains": ["cs.birch.example"]}, "certain"),
        ("bo@ee.cedar.example", {"domains": ["cs.cedar.example"]}, "certain"),
        ("cy@mails.dunhu.edu.cn", {"domains": ["mail.dunhu.edu.cn"]}, "certain"),
        ("di@ivy.example", {"domains": ["https://www.ivy.example/"]}, "certain"),
        ("di@ivy.example", {"domains": ["oak.example, @ivy.example"]}, "certain"),
        ("di@ivy.example", {"institution": "https://ivy.example/cs"}, "certain"),
        ("di@ivy.example", {"domains": ["oak.example/ivy.example"]}, "certain"),
        ("di@ivy.example", {"domains": ["oak.example\uff1bivy.example"]}, "certain"),
        ("di@nus.edu.sg", {"domains": ["comp.nus.edu.sg"]}, "certain"),
        ("di@ivy.example", {"collaborators": ["Di Moss <di@ivy.example>"]}, "certain"),
        ("di@ivy.example", {"collaborators": ["ivy.example"]}, "certain"),
        ("ann@gorse.example", {"email": "rob@gorse.example"}, "suspected"),
        ("ada.quill@gmail.com", {"name": "Ada Quill"}, "suspected"),
        ("~Ada_Quill1", {"name": "Ada Quill"}, "suspected"),
        ("di@ivy.example", {"collaborators": ["ed@ivy.example"]}, "none"),
        ("cy@dunhu.edu.cn", {"domains": ["xihu.edu.cn"]}, "none"),
        ("ann@yew.example", {"email": "rob@alum.yew.example"}, "none"),
        ("ann@ieee.org", {"domains": ["ieee.org"]}, "none"),
        ("bo@acm.org", {"domains": ["acm.org"]}, "none"),
        ("bo@yahoo.co.jp", {"email": "cy@yahoo.co.jp"}, "none"),
        ("cy@independent-researcher.org", {"domains": ["independent-researcher.org"]}, "none"),
    ],
)
def test_what_an_authors_address_shows(author, fields, expected):
    assert certainty(conflicts_of([paper(authors=[author])], [member(**fields)])) == expected


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("All (Yew University)", "certain"),
        ("Yew University (YU)", "certain"),
        ("Everyone at Yew University", "certain"),
        ("Tom Ash (Birch University)", "suspected"),
        ("Una Reed / Tom Ash", "suspected"),
        ("Tom Ash 2019-2023", "suspected"),
        ("Tom Ash, since 2021", "suspected"),
        ("my PhD student Tom Ash", "suspected"),
        ("T. Ash", "suspected"),
        ("Una Reed (Yew University)", "none"),
        ("Una Reed, Yew University", "none"),
        ("None", "none"),
    ],
)
def test_what_a_listed_collaborator_shows(entry, expected):
    papers = [paper(author_names=["Tom Ash"], institutions=["Yew University"])]
    assert certainty(conflicts_of(papers, [member(collaborators=[entry])])) == expected


def test_evidence_is_a_sentence():
    ria = member(name="Ria Vale")
    conflicts = conflicts_of(
        [paper(author_names=["Tom Ash"])], [ria], authorships=[publication("Ria Vale", "Tom Ash")]
    )
    assert conflicts.suspected["p", "r"].sentence(ria.name) == (
        "Ria Vale and Tom Ash wrote 'Ferns' together in 2025, and one of its authors has that name"
    )


def test_co_submitters_are_in_conflict():
    first = paper("first", authors=["pat@host.example", "sue@else.example"])
    second = paper(authors=["sue@else.example", "tom@far.example"])
    committee = [member(email="pat@host.example")]
    assert certainty(conflicts_of([first, second], committee)) == "certain"


def test_a_publication_in_two_archives_needs_no_names():
    committee = [member(), member("a", email="a@north.example")]
    authorships = [publication(), publication(reviewer="a")]
    papers = [paper(authors=["a@north.example"])]
    assert certainty(conflicts_of(papers, committee, authorships=authorships)) == "certain"


def test_clearing_a_namesake_clears_what_followed_from_it():
    papers = [paper("own", author_names=["Ria Vale", "Tom Ash"]), paper(author_names=["Tom Ash"])]
    committee = [member(name="Ria Vale")]
    assert set(conflicts_of(papers, committee).suspected) == {("own", "r"), ("p", "r")}
    assert not conflicts_of(papers, committee, cleared=[("own", "r")]).suspected


def test_what_tells_nothing_is_set_aside_and_said():
    committee = [
        member(f"r{n}", name="Wei Wang", email=f"r{n}@host.example", domains=["acm.org"])
        for n in range(4)
    ]
    papers = [paper(authors=["a@host.example"], author_names=["W. Wang"], institutions=["None"])]
    records = records_of([*papers, paper("empty")], committee)
    assert not joined(records).found
    missing = gaps.of_missing(Participants(records.papers, records.committee), ())
    found = told(worded([*gaps.of_unused(find(records).unused), *missing]))
    assert found["not_used_for_conflicts"] == [
        "'host.example'",
        "'None'",
        "'acm.org'",
        "'W. Wang'",
        "'Wei Wang'",
    ]
    assert found["conflicts_partly_checked"] == ["paper empty"]


def test_even_a_common_name_keeps_its_bearers_off_a_paper_that_has_it():
    committee = [member(f"r{n}", name="Wei Wang") for n in range(4)]
    conflicts = conflicts_of([paper(author_names=["Wei Wang"])], committee)
    assert conflicts.probable_authors == {("p", each.id) for each in committee}


def test_a_member_who_may_have_moved_is_suspected_at_the_new_place():
    papers = [
        paper("own", authors=["x1@new.example"], author_names=["Ria Vale"]),
        paper(authors=["sue@new.example"]),
    ]
    committee = [member(name="Ria Vale", email="ria@old.example")]
    [(question, pairs)] = conflicts_of(papers, committee).questions()
    assert question == ("person", "ria@old.example", "x1@new.example")
    assert pairs == {"own": {"r"}, "p": {"r"}}
    assert not conflicts_of(papers, committee, answers={question: False}).found
    confirmed = conflicts_of(papers, committee, answers={question: True})
    assert set(confirmed.certain) == {("own", "r"), ("p", "r")}


def test_an_answer_about_an_author_without_an_address_leaves_namesakes_alone():
    committee = [member(name="Ria Vale")]
    first = paper("first", author_names=["Ria Vale"], institutions=["Oak College"])
    [(question, _)] = conflicts_of([first], committee).questions()
    papers = [
        first,
        first._replace(id="again"),
        first._replace(id="elsewhere", institutions=["Yew College"]),
        first._replace(id="addressed", authors=["rv@gmail.com"]),
    ]
    found = conflicts_of(papers, committee, answers={question: False}).found
    assert found.papers() == {"elsewhere", "addressed"}
    assert not conflicts_of(
        papers, committee, answers={Question("person", "r", "Ria Vale"): False}
    ).found


@pytest.mark.parametrize("name", ["Quillon Works", "Stanford University"])
def test_a_chair_can_deny_that_one_name_is_one_place(name):
    records = [paper(institutions=[name])], [member(institution=name)]
    assert certainty(conflicts_of(*records)) == "certain"
    denied = {Question("institution", name, name): False}
    assert certainty(conflicts_of(*records, answers=denied)) == "none"


def test_two_meanings_of_an_acronym_stay_two_institutions():
    one, other = "Nanyang Technological University", "National Taiwan University"
    answers = {Question("institution", "NTU", name): True for name in (one, other)}
    records = [paper(institutions=[other])], [member(institution=one)]
    assert certainty(conflicts_of(*records, answers=answers)) == "none"


@pytest.mark.parametrize(
    ("own", "authors"),
    [
        ("Concordia University", "Concordia University, St. Paul, MN"),
        ("Universidad de Córdoba", "Universidad de Córdoba, Montería, Colombia"),
        ("Soochow University", "Soochow University, Taipei"),
        *((name, name) for name in ("SNU", "Stealth Startup", "Consultant", "High School Student")),
    ],
)
def test_a_name_that_many_places_have_is_never_certain(own, authors):
    assert not conflicts_of([paper(institutions=[authors])], [member(institution=own)]).certain


def test_an_answer_about_a_coauthor_says_nothing_of_a_member_with_that_name():
    papers = [paper(authors=["x1@far.example"], author_names=["Tom Ash"])]
    committee, archive = [member(), member("tom", name="Tom Ash")], [publication("Tom Ash")]
    question = Question("person", "Tom Ash (co-author)", "x1@far.example")
    for is_same, expected in ((True, "certain"), (False, "none")):
        found = conflicts_of(papers, committee, authorships=archive, answers={question: is_same})
        assert (certainty(found), certainty(found, ("p", "tom"))) == (expected, "suspected")


def test_a_stock_title_in_two_archives_is_not_one_publication():
    committee = [member(name="Ria Vale"), member("a", name="Ann Moss", email="a@north.example")]
    archives = [publication("Ria Vale"), publication("Ann Moss", reviewer="a")]
    papers = [paper(authors=["a@north.example"])]
    assert certainty(conflicts_of(papers, committee, authorships=archives)) == "none"


@pytest.mark.parametrize(
    ("authors", "own", "question", "unanswered"),
    [
        ("Vetch Labs", "Vetch", ("institution", "Vetch", "Vetch Labs"), "suspected"),
        ("Vetch Labs", "Teasel Works", ("institution", "teasel works", "VETCH LABS"), "none"),
        ("deepmind.com", "google.com", ("domain", "deepmind.com", "google.com"), "suspected"),
        ("k9.example", "Yew College", ("domain", "Yew College", "k9.example"), "none"),
        ("oxford.ac.uk", "ox.ac.uk", ("domain", "ox.ac.uk", "oxford.ac.uk"), "certain"),
    ],
)
def test_an_answer_settles_two_places_either_way(authors, own, question, unanswered):
    records = [paper(institutions=[authors])], [member(institution=own)]
    assert certainty(conflicts_of(*records)) == unanswered
    assert certainty(conflicts_of(*records, answers={Question(*question): True})) == "certain"
    assert certainty(conflicts_of(*records, answers={Question(*question): False})) == "none"


@pytest.mark.parametrize("is_same", [True, False])
def test_answering_every_question_leaves_none_open(is_same):
    records = MessyConference(papers=60, reviewers=90, seed=1).records
    records.answers = {}
    for _ in range(4):  # An answer can lead to further questions.
        asked = {question for question, _ in joined(records).questions()}
        assert not asked & records.answers.keys()
        records.answers |= dict.fromkeys(asked, is_same)
    assert len(records.answers) > 50


def test_a_suspected_duplicate_is_suspected_of_the_others_conflicts():
    committee = [
        member("a", name="Ada Quill", institution="Univ. of Oxlip"),
        member("r", name="Quill, Ada", institution="The University of Oxlip"),
        member("b", name="Ada Quill", institution="Birch University"),
    ]
    labels = duplicates.likely_persons(committee)
    assert labels["a"] == labels["r"] != labels["b"]
    conflicts = conflicts_of([paper()], committee, declared=[("p", "a", "")])
    assert list(conflicts.suspected) == [("p", "r")]


def test_namesakes_at_one_institution_under_two_names_are_suspected_duplicates():
    places = {"a": "Caltech", "b": "California Institute of Technology"}
    committee = [member(id, name="Ada Quill", institution=place) for id, place in places.items()]
    assert duplicates.suspected(committee) == [committee]


@pytest.mark.parametrize(("names", "expected"), [(1, "suspected"), (8, "none")])
def test_a_domain_that_goes_with_many_names_stands_for_none_of_them(names, expected):
    witnesses = [
        member(f"w{n}", institution=f"Synthetic Institute {n}", email=f"w{n}@xq.example")
        for n in range(names)
    ]
    others = [member(f"o{n}", email=f"o{n}@other{n}.example") for n in range(10)]
    committee = [member("r", institution="Synthetic Institute 0"), *witnesses, *others]
    found = conflicts_of([paper("p", authors=["ann@xq.example"])], committee)
    assert certainty(found) == expected


def test_numbered_synthetic_names_raise_no_suspicion():
    committee = [
        member(
            f"r{n}",
            name=f"Synthetic Member {n}",
            email=f"r{n}@synthetic.example",
            institution=f"Synthetic Institute {n % 23}",
        )
        for n in range(120)
    ]
    papers = [paper(f"p{n}", authors=[f"r{n}@synthetic.example"]) for n in range(40)]
    authorships = [publication(m.name, reviewer=m.id, key=m.id) for m in committee]
    assert not conflicts_of(papers, committee, authorships=authorships).suspected
    assert not duplicates.suspected(committee)


@pytest.mark.parametrize(
    "piece", ["a", "A.", "1", "(", "~1", "@", "a.", "ab, ", " and ", " ", "é", "王", "\u0301", "-"]
)
def test_hostile_cells_are_read_without_error(piece):
    cell = piece * (40_000 // len(piece)) + "!"
    papers = [paper(authors=[cell], author_names=[cell], institutions=[cell], domains=[cell])]
    lists = {name: [cell] for name in ("aliases", "domains", "collaborators")}
    committee = [member(name=cell, email=cell, institution=cell, **lists)]
    conflicts_of(papers, committee, authorships=[publication(cell)])
    assert not addresses.is_address(f"a@{cell}")
    assert gc.isenabled()


def test_a_messy_committee_meets_both_targets():
    conference = MessyConference(papers=200, reviewers=300, seed=0)
    quality = conference.quality(joined(conference.records))
    assert quality.recall >= 0.98
    assert quality.false_certain < 0.01
