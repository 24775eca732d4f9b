"""Recruiting, for a deputy who wrote the paper v0."""

import re

import pytest

from peerage.client import ApiError, RecruitingRun
from tests.services.gateway.http.screening.conftest import ACCOUNTS
from tests.support import prospects
from tests.support.folders import imported

pytestmark = pytest.mark.everywhere


def test_an_organizer_learns_nothing_of_their_own_paper(people, tmp_path):
    operator, deputy, browsers = people
    conference = operator.create_conference("Synthetic").id
    papers = prospects.FOLDER["papers.csv"].replace("v0@v0-lab.example", ACCOUNTS["deputy"])
    imported(operator, conference, prospects.FOLDER | {"papers.csv": papers}, check=False)
    page, settings = f"/conferences/{conference}/recruit", {"reviews_per_submission": 1}

    whole = operator.recruit(conference, **settings).wait()
    assert "/papers/v0" in browsers["chair"].get(page).text
    seen = deputy.current(conference, RecruitingRun)
    assert (seen.forecast, seen.gaps, seen.recruits, seen.duties) == (whole.forecast, [], [], [])
    assert "withheld" in browsers["deputy"].get(page).text
    with pytest.raises(ApiError, match="in conflict"):
        deputy.download(whole, "recruits.csv", tmp_path)

    own = deputy.recruit(conference, **settings).wait()
    assert (own.gaps[0].papers, len(own.recruits), len(own.duties)) == (["v1", "v2", "v3"], 2, 7)
    texts = [deputy.download(own, name, tmp_path).read_text() for name in own.files]
    assert not re.search(r"\bv0\b", " ".join([*texts, browsers["deputy"].get(page).text]))
    assert deputy.forecast(conference) == whole.forecast
