"""Every page is accessible and fits a phone, in the light and in the dark."""

import pytest

from tests.services.gateway.console.browsing import NARROW, PASSWORD, WIDE

OF_A_CONFERENCE = """
    / /import /papers /papers/17 /papers/17/reviewers/r1 /reviewers /reviewers/r2 /reviewers/ac1
    /conflicts?certainty=certain /expertise /assignment /assignment/new?start=aaai /assignment/runs
    /progress /decisions /decisions/meeting /exports /settings /jobs /report.html
    /recruit /findings /findings.html /topics /search?q=a /letters /decisions/agenda /sheets.html
    /closing-report.html
    """.split()


@pytest.fixture(scope="module")
def decided(chair, sample):
    chair.go(f"{sample}/assignment")
    chair.press("Refill")
    chair.follow("Decisions")
    chair.press("Rank the papers")
    chair.follow("Hold the meeting")
    chair.field("Accept as oral").check()
    chair.fill(Note="Agreed in discussion")
    chair.press("Save the decision")
    chair.follow("Exports")
    chair.press("Export")
    return sample


@pytest.mark.parametrize("path", [*OF_A_CONFERENCE, "conferences", "people", "keys", "nope"])
def test_a_page_has_no_serious_fault_with_all_its_forms_open(chair, decided, path):
    chair.go(decided + path.rstrip("/") if path.startswith("/") else f"/{path}")
    name = path.strip("/").partition("?")[0].replace("/", "-") or "overview"
    assert chair.faults(name) == []
    if chair.page.evaluate(
        "[...document.querySelectorAll('details')].map(d => d.open = true).length"
    ):
        assert chair.faults(f"{name}-open") == []


@pytest.mark.parametrize(
    ("path", "selector"),
    [("decisions", "#ranking .badge"), ("sheets.html", "td:last-child"), ("topics", ".map text")],
)
def test_decisions_and_topics_can_be_read_on_a_phone(chair, decided, path, selector):
    chair.go(f"{decided}/{path}")
    chair.page.set_viewport_size(NARROW)
    boxes = [each.bounding_box() for each in chair.page.locator(f"{selector}:visible").all()]
    frame = chair.page.locator(".scroll, .map", has=chair.page.locator(selector.split()[-1]))
    edge = frame.first.bounding_box()
    chair.page.set_viewport_size(WIDE)
    assert boxes
    for box in boxes:
        assert box["x"] + box["width"] <= edge["x"] + edge["width"] + 1
        assert box["height"] >= 12


def test_the_check_finds_faults_where_there_are_some(chair):
    chair.go("/keys")
    chair.page.evaluate("document.querySelector('main').innerHTML = '<input><svg width=900>'")
    assert [fault[:5] for fault in chair.faults("faulty")] == ["label", "It is", "label"]


def test_login_keeps_the_address_and_the_page_that_was_asked_for(newcomer, sample):
    person = newcomer()
    person.go(f"{sample}/papers?q=17")
    person.fill(mail_address="chair@synthetic.example", Password="not the password")
    person.press("Log in")
    person.sees("password is wrong", "login")
    person.fill(Password=PASSWORD)
    person.press("Log in")
    assert person.page.url == f"{sample}/papers?q=17"
