import pytest

from peerage.cli import pulling, push_files, pushing
from peerage.live import folder as pulled
from peerage.live.results import Results
from peerage.live.site import PullOptions
from tests.support.commands import peerage
from tests.support.folders import read_csv


class Chair:
    """Works on one site's folder. Stages run as commands; pulls and pushes are called directly."""

    def __init__(self, platform, url, venue, home):
        self.platform, self.url, self.venue = platform, url, venue
        self.folder, self.out = home / "conference", home / "out"

    def pull(self, **wanted):
        pulling.run(self.platform, self.folder, self.url, self.venue, PullOptions(**wanted))

    def stage(self, command, *more):
        """Runs a stage, and returns its assignment or its decisions."""
        settings = "scoring.model=lm", "matching.reviewers_per_paper=2"
        chosen = [part for setting in settings for part in ("--set", setting)]
        result = peerage(command, self.folder, "--out", self.out, *chosen, *more)
        assert result.returncode == 0, result.stderr
        if command == "decide":
            return {row["paper"]: row["decision"] for row in read_csv(self.out / "decisions.csv")}
        rows = read_csv(self.out / "assignment.csv")
        return {(row["paper"], row["reviewer"].lstrip("'")) for row in rows}

    def choose(self, stage="matching", **results):
        """Writes results by hand, as if a stage had made them from the folder as it is now."""
        self.out.mkdir(exist_ok=True)
        chosen = Results(folder=pulled.fingerprint(self.folder), held_back=[], **results)
        push_files.write(self.out, stage, chosen)

    def push(self, stage="matching", source=None, *, is_confirmed=True, dry_run=False):
        source = source or pushing.Source(self.out, None, None, None)
        pushing.run(
            self.platform, self.folder, stage, source, is_confirmed=is_confirmed, dry_run=dry_run
        )


@pytest.fixture
def chair_of(tmp_path, monkeypatch, warm_server):
    def chair_of(site, platform, venue=None):
        monkeypatch.setenv(f"{platform.upper()}_TOKEN", site.token)
        return Chair(platform, site.url, venue, tmp_path)

    return chair_of
