"""Who sees which findings. The deputy wrote p1, which p9 copies, and p2, which has hidden text."""

import re
from types import SimpleNamespace

import pytest

from peerage.client import ApiError
from tests.services.gateway.http.screening.conftest import ACCOUNTS
from tests.support import suspects
from tests.support.folders import imported

pytestmark = pytest.mark.everywhere


@pytest.fixture(scope="module")
def checked(people):
    operator, deputy, browsers = people
    conference = operator.create_conference("Synthetic").id
    files = suspects.folder(ACCOUNTS["deputy"]) | {"conflicts.csv": "paper,reviewer\np0,ac\n"}
    imported(operator, conference, files, check=False)
    operator.check(conference).wait()
    operator.match(conference).wait()
    found = {(each.check, each.paper): each.id for each in operator.findings(conference)}
    return SimpleNamespace(
        operator=operator, deputy=deputy, browsers=browsers, conference=conference, found=found
    )


def test_an_organizer_learns_of_no_finding_that_tells_of_their_own_paper(checked):
    deputy, conference = checked.deputy, checked.conference
    secret = {checked.found["duplicate", "p9"], checked.found["hidden_text", "p2"]}
    seen = {each.id for each in deputy.findings(conference)}
    assert seen == {each.id for each in checked.operator.findings(conference)} - secret
    assert deputy.check(conference).wait().open == {}

    browser, page = checked.browsers["deputy"], f"/conferences/{conference}"
    for path in ("findings", "findings.csv", "findings.html", "exports", "papers/p9"):
        assert any(f in checked.browsers["chair"].get(f"{page}/{path}").text for f in secret), path
        reply = browser.get(f"{page}/{path}")
        assert (reply.status_code, [f for f in secret if f in reply.text]) == (200, []), path
    for finding in secret:
        assert browser.get(f"{page}/findings/{finding}/picture.png").status_code == 404
        with pytest.raises(ApiError, match="no finding"):
            deputy.settle(conference, "dismissed", finding)
        deputy.undo(conference, {"settlements": [{"finding": finding, "state": "dismissed"}]})
    done = deputy.settle(conference, "dismissed", check="hidden_text")
    still_open = {each.id for each in checked.operator.findings(conference, state="open")}
    deputy.undo(conference, done.undo)
    assert (done.count, secret <= still_open) == (1, True)


def test_an_area_chair_sees_only_their_reviews_findings_and_no_other_paper(checked):
    browser, page = checked.browsers["area chair"], f"/conferences/{checked.conference}"
    own = browser.get(f"{page}/papers/p4").text.partition('id="findings"')[2].partition("</sec")[0]
    assert "Copied review" in own
    assert not re.search(r"p0|Reviewer 0|Study 0", own)
    for paper in ("p9", "p3"):
        reply = browser.get(f"{page}/papers/{paper}")
        assert (reply.status_code, 'id="findings"' in reply.text) == (200, False)
    assert "on its reviews" in browser.get("/me").text
    assert "on its reviews" not in checked.browsers["reviewer"].get("/me").text


def test_another_conference_is_told_of_only_to_those_who_may_see_its_paper(checked):
    operator, later = checked.operator, checked.operator.create_conference("Later").id
    papers = [("1", suspects.prose(1, 150)), ("4", suspects.prose(4, 150))]
    imported(operator, later, {"papers.csv": suspects.table("id abstract", papers)}, check=False)
    operator.save(checked.conference, "papers", [{"id": "p9", "status": "withdrawn"}])
    operator.check(later, other_conferences=True).wait()

    def originals(client):
        return {each.other_paper for each in client.findings(later, check="duplicate")}

    key = checked.deputy.create_key("Limited", conference_id=later).secret
    with type(operator)(str(operator.session.http.base_url), key) as limited:
        seen = [originals(client) for client in (operator, checked.deputy, limited)]
    operator.save(checked.conference, "papers", [{"id": "p9", "status": "active"}])
    assert seen == [{"p1", "p4"}, {"p4"}, set()]
