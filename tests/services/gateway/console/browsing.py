"""Somebody at a browser of their own."""

import os
import re
from contextlib import suppress
from pathlib import Path

from playwright import sync_api as playwright

from tests.support import programs
from tests.support.processes import until

PASSWORD = "a synthetic password"
WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 360, "height": 740}

_SETTLED = "html:not(:has([aria-busy], [data-later]))"
_FAULTS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter((each) => ["serious", "critical"].includes(each.impact))
    .map((each) => `${each.id}: ${each.nodes[0].html}`)"""


def file(name, text):
    data = text if isinstance(text, bytes) else text.encode()
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


class Person:
    """Any error in their browser's console fails the test."""

    def __init__(self, browser, url, **options):
        self.page = browser.new_page(base_url=url, viewport=WIDE, **options)
        self.page.set_default_timeout(60_000)
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("dialog", lambda dialog: self.errors.append(dialog))
        self.page.on(
            "console", lambda m: "Security Policy" in m.text and self.errors.append(m.text)
        )
        self.page.on("response", lambda r: r.status == 500 and self.errors.append(r.url))

    def join(self, link, **fields):
        self.page.goto(link)
        self.fill(Your_name="Synthetic Person", Password=PASSWORD, **fields)
        self.press("Continue")
        return self

    def go(self, url):
        self.page.goto(url)
        self.settle()

    def settle(self):
        self._wait_for(_SETTLED)
        self.page.wait_for_load_state()
        errors, self.errors = self.errors, []
        assert not errors

    def wait_for_jobs(self):
        """A page that shows a job reloads when the job ends, which would abort a navigation."""
        self._wait_for("html:has(main):not(:has([data-job]))")
        self.settle()

    def _wait_for(self, selector):
        """Waits a second at a time: in a longer wait, Playwright looks only twice a second."""

        def is_there():
            with suppress(playwright.TimeoutError):
                return self.page.wait_for_selector(selector, state="attached", timeout=1000)

        until(is_there)

    def field(self, label, within=None):
        label = re.compile("^(E-)?" + re.escape(label.replace("_", " ")))
        return (within or self.page).get_by_label(label).locator("visible=true").first

    def fill(self, within=None, **fields):
        for label, value in fields.items():
            self.field(label, within).fill(str(value))

    def choose(self, **fields):
        for label, option in fields.items():
            self.page.get_by_role("combobox", name=label.replace("_", " ")).first.select_option(
                label=option
            )

    def pick(self, label, typed):
        """Types into a field that suggests, and takes the first suggestion by keyboard."""
        self.field(label).fill(typed)
        self.page.locator("[role=option]").first.wait_for()
        self.page.keyboard.press("ArrowDown")
        self.page.keyboard.press("Enter")

    def open(self, summary, within=None):
        (within or self.page).locator("summary", has_text=summary).first.click()

    def press(self, name, within=None, role="button"):
        """And waits for the job that it may start."""
        name = re.compile(f"^{re.escape(name)}")
        target = (within or self.page).get_by_role(role, name=name).first
        if target.evaluate("it => it.form?.matches('[method=post]:not([data-plain])')"):
            target.click()
        else:
            with self.page.expect_navigation():
                target.click()
        self.settle()

    def follow(self, name, within=None):
        self.press(name, within, "link")

    def download(self, name, role="link"):
        with self.page.expect_download() as download:
            self.page.get_by_role(role, name=name).first.click()
        return download.value.path()

    def upload(self, files):
        """Has the files checked, from any page of a conference."""
        self.follow("Import")
        self.field("Or choose files").set_input_files([file(*each) for each in files.items()])
        self.press("Check the files")

    def section(self, name):
        return self.page.locator(f"section#{name}")

    def row(self, text, within=None):
        return (within or self.page).locator("tbody tr", has_text=text).first

    def sees(self, text, picture=None):
        self.page.get_by_text(text).locator("visible=true").first.wait_for(timeout=20_000)
        assert not self.errors
        if picture:
            assert self.faults(picture) == []

    def faults(self, picture):
        """Returns the page's serious faults of access: dark and narrow, then light and wide."""
        if not programs.AXE.exists():
            programs.unavailable("axe-core is not installed; `make test` installs it with npm")
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(programs.AXE.read_text())
        found = []
        for scheme, size in (("dark", NARROW), ("light", WIDE)):
            self.page.emulate_media(color_scheme=scheme)
            self.page.set_viewport_size(size)
            found += self.page.evaluate(_FAULTS)
            if self.page.evaluate("document.documentElement.scrollWidth") > size["width"]:
                found.append(f"It is wider than {size['width']} pixels.")
            if folder := os.environ.get("PEERAGE_TEST_SCREENSHOTS"):
                self.page.screenshot(path=Path(folder, f"{picture}-{scheme}.png"), full_page=True)
        return found

    @property
    def text(self):
        return self.page.locator("main").inner_text()

    def status(self, url, **form):
        """Of a GET; or of a POST of the form, with the right token."""
        if not form:
            return self.page.request.get(url).status
        token = self.page.locator("[name=token]").first.get_attribute("value")
        return self.page.request.post(url, form={"token": token} | form).status
