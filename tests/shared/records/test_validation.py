"""An import warns of scores and dates that are probably mistyped, and goes ahead."""

from peerage.shared.records.kinds import REVIEWS

PEOPLE = {
    "papers.csv": "id\n" + "".join(f"p{n}\n" for n in range(12)),
    "reviewers.csv": "id,role\nr,\nac,area_chair\n",
}
USUAL = [3, 4, 3, 4, 4, 3, 4, 3]


def reviews(scores, first=0):
    rows = "".join(f"p{n},r,{score}\n" for n, score in enumerate(scores, first))
    return {"reviews.csv": f"paper,reviewer,score\n{rows}"}


def test_a_mistyped_score_is_named_with_its_row_until_it_is_corrected(store):
    store.upload(PEOPLE)
    assert store.upload(reviews([*USUAL, 1])) == []
    [warning] = store.upload(reviews([*USUAL, 77]))
    assert "by r on paper p8 in reviews.csv, row 10 (got 77, but most of the others" in warning
    store.edit(REVIEWS, paper="p8", reviewer="r", score=7)
    assert "cannot be on the scale" not in str(store.upload(reviews([*USUAL, 77])))


def test_an_early_mistyped_score_is_named_once_later_ones_show_the_scale(store):
    store.upload(PEOPLE)
    assert store.upload(reviews([77])) == []
    assert "the score by r on paper p0 (got 77" in str(store.upload(reviews(USUAL, first=1)))


def test_a_declared_scale_is_believed_and_meta_reviews_are_checked_too(store):
    store.upload(PEOPLE | {"conference.toml": "[decisions.form.questions.score]\nmin=0\nmax=99"})
    assert store.upload(reviews([*USUAL, 77])) == []
    metas = "paper,reviewer,recommendation\np0,ac,accept\np1,ac,reject\np2,ac,7\n"
    assert "meta_reviews.csv, row 4 (got 7" in str(store.upload({"meta_reviews.csv": metas}))


def test_meta_reviews_that_are_due_before_the_reviews_get_a_warning(store):
    store.upload(PEOPLE)
    dates = '[dates]\nreviews_due = "2027-03-10"\nmeta_reviews_due = "2027-03-{}"\n'
    assert store.upload({"conference.toml": dates.format(10)}) == []
    [warning] = store.upload({"conference.toml": dates.format("09")})
    assert "9 March 2027, 23:59 anywhere on earth, which is before the reviews are due" in warning


def test_a_dry_run_names_a_mistyped_score(upload):
    [warning] = upload(PEOPLE | reviews([*USUAL, 77]), dry_run=True).warnings
    assert "reviews.csv, row 10 (got 77" in warning
