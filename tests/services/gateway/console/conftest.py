import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.support import programs, stacks

PASSWORD = "a synthetic password"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with stacks.embedded(tmp_path_factory.mktemp("console")) as stack:
        yield stack


@pytest.fixture(scope="module")
def browser():
    flags = ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=programs.require("chromium"), args=flags)


class Person:
    """Someone at a browser of their own. Any error in its console fails the test."""

    def __init__(self, browser, url):
        self.page = browser.new_page(base_url=url, viewport={"width": 1280, "height": 800})
        self.page.set_default_timeout(60_000)
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("dialog", lambda dialog: self.errors.append(dialog))
        self.page.on(
            "console", lambda m: "Security Policy" in m.text and self.errors.append(m.text)
        )

    def join(self, link, **fields):
        self.page.goto(link)
        self.fill(Your_name="Synthetic Person", Password=PASSWORD, **fields)
        self.press("Continue")
        return self

    def fill(self, **fields):
        for label, value in fields.items():
            self.page.get_by_label(label.replace("_", " ")).fill(str(value))

    def press(self, name, role="button"):
        """And wait for the job that it may start."""
        with self.page.expect_navigation():
            self.page.get_by_role(role, name=re.compile(f"^{name}")).first.click()
        self.page.wait_for_selector(
            "main:not(:has(progress))" if "/jobs/" in self.page.url else "main"
        )

    def follow(self, name):
        self.press(name, "link")

    def sees(self, text, picture=None):
        self.page.get_by_text(text).first.wait_for(timeout=20_000)
        assert not self.errors
        if picture and (folder := os.environ.get("PEERAGE_TEST_SCREENSHOTS")):
            self.page.screenshot(path=Path(folder, f"{picture}.png"), full_page=True)

    @property
    def text(self):
        return self.page.locator("main").inner_text()

    def status(self, url, **form):
        """Of a GET; or of a POST of the form, with the right token."""
        if not form:
            return self.page.request.get(url).status
        token = self.page.locator("[name=token]").first.get_attribute("value")
        return self.page.request.post(url, form={"token": token} | form).status


@pytest.fixture(scope="module")
def newcomer(browser, server):
    return lambda: Person(browser, server.url)


@pytest.fixture(scope="module")
def chair(newcomer, server):
    [link] = re.findall(r"http://\S+/join/\S+", server.daemons["gateway"].log.read_text())
    person = newcomer().join(
        link, Organisation="Synthetic Society", mail_address="chair@synthetic.example"
    )
    assert newcomer().status(link) == 404
    return person


@pytest.fixture(scope="module")
def sample(chair):
    """The path of the synthetic conference, scored and assigned."""
    chair.page.goto("/")
    chair.sees("synthetic sample", "conferences")
    chair.press("Load the synthetic sample")
    path = chair.page.url
    chair.follow("Score expertise")
    chair.page.get_by_label("Model").select_option("lm")
    chair.press("Score")
    chair.sees("Reviewers with thin archive", "expertise")
    chair.press("Choose papers")
    chair.follow("Assignment")
    chair.press("Assign")
    return path
