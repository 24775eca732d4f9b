"""Reviews of another paper are found, and short, generic and foreign ones are not."""

from peerage.services.decisions.checks import wrong_paper
from peerage.services.decisions.checks.written import PaperText, Review, WrittenReviews
from tests.shared.domain.texts import invented
from tests.shared.domain.texts.invented import rewritten, text
from tests.support.folders import read_csv, reference

PAPERS, REVIEWS = invented.papers(20), invented.reviews(20)


def found(reviews, papers=PAPERS):
    findings = wrong_paper.find(WrittenReviews(papers, reviews))
    return {each.reviewer: (each.other_paper, each.is_strong) for each in findings}


def test_swapped_reviews_name_each_others_paper():
    reviews = rewritten(REVIEWS, r2a=text(7, 180, 1), r7a=text(2, 180, 1))
    assert found(reviews) == {"r2a": ("7", True), "r7a": ("2", True)}
    alone = found(reviews[::3])
    assert {name: paper for name, (paper, _) in alone.items()} == {"r2a": "7", "r7a": "2"}


def test_a_review_of_an_absent_paper_is_shown_beside_its_own_papers_abstract():
    [finding] = wrong_paper.find(WrittenReviews(PAPERS, rewritten(REVIEWS, r2a=text(99, 180))))
    assert (finding.reviewer, finding.other_paper, finding.is_strong) == ("r2a", "", False)
    assert PAPERS[2].abstract in finding.other_text


def test_short_generic_and_foreign_reviews_are_not_accused():
    foreign = invented.in_chinese(text(4, 180))
    assert not found(rewritten(REVIEWS, r2a=text(7, 12), r3a=text(None, 180), r4a=foreign))


def test_a_papers_main_text_stands_in_for_its_abstract():
    papers, reviews = [*PAPERS], rewritten(REVIEWS, r2a=text(7, 180, 8))
    papers[2] = PaperText("2", "", "")
    assert not found(reviews, papers)
    papers[2] = PaperText("2", "", "", text(2, 600))
    assert found(reviews, papers) == {"r2a": ("7", True)}


def test_too_few_papers_tell_nothing():
    assert not found(rewritten(REVIEWS[:9], r2a=text(1, 180, 8)), PAPERS[:3])


def test_real_reviews_that_are_swapped_are_found_and_few_others():
    folder = reference("iclr2020")
    papers = [PaperText(**row) for row in read_csv(folder / "papers.csv")]
    reviews = [
        Review(r["paper"], r["reviewer"], r["text"]) for r in read_csv(folder / "reviews.csv")
    ]
    chosen = reviews[::16]
    swapped = {review.reviewer: chosen[at - 1].text for at, review in enumerate(chosen)}
    accused = found(rewritten(reviews, **swapped), papers)
    assert len(accused.keys() & swapped) >= 0.9 * len(swapped)
    assert len(honest := accused.keys() - swapped) < 0.01 * (len(reviews) - len(swapped))
    assert not any(accused[name][1] for name in honest)
