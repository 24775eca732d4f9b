"""Two submissions of one work are found, and related papers are not."""

import pytest

from peerage.services.scoring.checks import duplicate
from peerage.services.scoring.checks.submissions import Submission, Submissions
from tests.shared.domain.texts import invented
from tests.shared.domain.texts.invented import abstract, edited, text
from tests.support.folders import read_csv, reference

PAPERS = [Submission(*paper[:3]) for paper in invented.papers(20)]


def found(papers, elsewhere=()):
    findings = duplicate.find(Submissions(papers, elsewhere))
    return sorted((each.paper, each.other_paper, each.is_strong) for each in findings)


@pytest.mark.parametrize(("every", "is_strong"), [(0, True), (20, True), (6, False)])
def test_a_resubmitted_abstract_is_found_on_the_later_paper(every, is_strong):
    again = Submission("20", "A new title", edited(abstract(3), every))
    [finding] = duplicate.find(Submissions([*PAPERS, again]))
    assert (finding.paper, finding.other_paper, finding.is_strong) == ("20", "3", is_strong)
    assert again.abstract in finding.text
    assert abstract(3) in finding.other_text


def test_a_paper_on_the_same_subject_with_the_same_opening_is_no_duplicate():
    opening = ". ".join(abstract(3).split(". ")[:2])
    assert not found([*PAPERS, Submission("20", "A sequel", f"{opening}. {text(3, 108, 9)}")])


def test_each_of_a_group_names_the_earliest():
    copies = [Submission(str(n), "", edited(abstract(3), n)) for n in (20, 21, 22)]
    assert found([*PAPERS, *copies]) == [(name, "3", True) for name in ("20", "21", "22")]


def test_two_papers_in_chinese_are_enough():
    one, other = (invented.in_chinese(each) for each in (abstract(3), edited(abstract(3))))
    assert found([Submission("1", "", one), Submission("2", "", other)]) == [("2", "1", True)]


def test_a_main_text_under_a_new_abstract_and_an_identical_file_are_found():
    papers = [p._replace(pdf=p.id, body=text(int(p.id), 600)) for p in PAPERS]
    papers[8] = papers[8]._replace(body=edited(papers[2].body, 30))
    papers[9] = papers[9]._replace(pdf="4", body=papers[4].body)
    papers[10:12] = (paper._replace(pdf="scan", body=None) for paper in papers[10:12])
    assert found(papers) == [("11", "10", False), ("8", "2", True), ("9", "4", True)]


def test_the_same_title_is_a_weak_sign():
    assert found([*PAPERS, Submission("20", PAPERS[3].title.upper(), "")]) == [("20", "3", False)]


def test_a_notice_in_every_abstract_makes_no_duplicates():
    notice = text(None, 240)
    assert not found([paper._replace(abstract=f"{paper.abstract} {notice}") for paper in PAPERS])


@pytest.mark.parametrize("filler", ["TBD", text(None, 120)], ids=["mark", "template"])
def test_placeholders_are_not_duplicates_of_each_other(filler):
    blanks = [Submission(f"x{n}", "The title of my paper", filler, "a", "") for n in range(1000)]
    assert not found([*PAPERS, *blanks])


def test_another_conferences_own_duplicates_are_not_this_ones():
    elsewhere = [
        Submission(str(n), "", abstract(p), conference="c") for n, p in enumerate([50, 50, 3])
    ]
    [finding] = duplicate.find(Submissions(PAPERS, elsewhere))
    assert (finding.paper, finding.other_paper, finding.other_conference) == ("3", "2", "c")


def test_a_finding_keeps_its_id_until_one_of_its_texts_changes():
    def identity(count, every):
        papers = [*PAPERS[:count], Submission("20", "", edited(abstract(3), every))]
        return next(duplicate.find(Submissions(papers))).identity("duplicate")

    assert identity(5, 30) == identity(20, 30) != identity(20, 31)


def test_of_real_abstracts_only_the_resubmitted_are_found():
    papers = [Submission(**row) for row in read_csv(reference("iclr2020") / "papers.csv")]
    again = [Submission(f"{p.id}+", "Retitled", edited(p.abstract, 25)) for p in papers[:30]]
    assert [each[:2] for each in found([*papers, *again])] == sorted(
        (p.id, p.id[:-1]) for p in again
    )
