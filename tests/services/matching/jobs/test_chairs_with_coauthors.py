from tests.support.folders import scores_csv
from tests.support.notices import told


def test_an_area_chair_who_has_written_with_a_reviewer_is_named(upload, panel):
    upload(
        {
            "reviewers.csv": "id,name,role\nr0,Ria Vale,\nr1,Tom Ash,\nr2,Ida Fern,area_chair",
            "scores.csv": scores_csv([[9, 8, 7]]),
            "archives/r2.jsonl": '{"title": "Ferns", "year": 2099, "authors": ["Tom Ash"]}',
        }
    )
    run, _ = panel(reviewers_per_paper=2, distinct=["coauthors"])
    [named] = told(run)["chairs_with_coauthors"]
    assert named == "Ida Fern (r2) and Tom Ash (r1) on paper p0"
    assert "chairs_with_coauthors" not in told(panel(reviewers_per_paper=2)[0])
