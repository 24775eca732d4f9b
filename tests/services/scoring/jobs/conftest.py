import shutil
from contextlib import closing

import numpy as np
import pytest

from peerage.services.scoring.features.encoder import Encoder
from peerage.services.scoring.jobs import HANDLERS
from peerage.shared.api.settings.scoring import ScoringSettings
from peerage.shared.domain.scope import Scope
from peerage.shared.identity import keys
from peerage.shared.records import erasure, writer
from peerage.shared.records.kinds import ARCHIVES, PAPERS, REVIEWERS, given_values
from peerage.shared.results import runs
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.jobs import attempts, lifecycle, specs
from peerage.shared.runtime.jobs.requests import ScoresUpdate
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage.blobs import open_blobs
from peerage.shared.storage.database import Database
from peerage.shared.storage.score_matrix import ScoreMatrix

SUBJECTS = (
    "image pixel camera texture depth video object scene",
    "sentence translation grammar dialogue corpus syntax speech word",
    "protein gene cell molecule tissue genome enzyme blood",
)


def title(subject, seed):
    words = np.random.default_rng([subject, seed]).choice(SUBJECTS[subject].split(), 6)
    return " ".join(words)


class Conference:
    """24 papers and 12 reviewers, on subjects in turn. Its jobs run in the test's process."""

    def __init__(self, database, folder, **config):
        self.database, self.blobs = database, open_blobs(str(folder), "test")
        self.config = Config(database_url="", blob_url="", **config)
        with database.write() as tx:
            organisation = keys.organisation_named(tx, "test")
            self.scope = Scope(organisation, writer.create_conference(tx, organisation, "c", {}))
        self.save(PAPERS, *({"id": f"p{n}", "title": title(n % 3, n)} for n in range(24)))
        self.add_reviewers(*range(12))

    def add_reviewers(self, *numbers):
        self.save(REVIEWERS, *({"id": f"r{n}"} for n in numbers))
        own = [(n, 100 + 4 * n + k) for n in numbers for k in range(4)]
        self.save(ARCHIVES, *({"reviewer": f"r{n}", "title": title(n % 3, k)} for n, k in own))

    def save(self, kind, *records):
        given = [given_values(kind.model.model_validate(record)) for record in records]
        with self.database.write() as tx:
            writer.save_records(tx, self.scope, kind, given)

    def delete(self, kind, **key):
        with self.database.write() as tx:
            assert writer.delete(tx, self.scope, kind, key, erase=True)

    def score(self, **settings):
        """Configures these settings, and scores all pairs."""
        with self.database.write() as tx:
            writer.change_conference(tx, self.scope, None, {"scoring": settings})
        return self._run(ScoringSettings())

    def update(self):
        """Scores as a refill does."""
        return self._run(ScoresUpdate(settings=ScoringSettings()))

    def scores(self, run):
        with ScoreMatrix.open(self.blobs, run.blobs[runs.MATRIX]) as matrix:
            rows = zip(matrix.papers, matrix.pick(matrix.papers, matrix.reviewers), strict=True)
            return {
                (p, r): s for p, row in rows for r, s in zip(matrix.reviewers, row, strict=True)
            }

    def collect(self):
        self._work()
        with self.database.write() as tx:
            assert erasure.collect(tx, self.scope.organisation, self.blobs) is not None

    def handle(self, claim):
        """Calls a job's handler, and returns its outcome unsaved."""
        stores = self.config, self.database, self.blobs
        work = Work(claim.id, claim.scope, claim.job.request, *stores, lambda *_: None)
        return HANDLERS[claim.job.kind](work)

    def _run(self, request):
        with self.database.write() as tx:
            job = lifecycle.submit(tx, self.scope, specs.SCORES.job(request))
        self._work()
        with self.database.read() as tx:
            return runs.SCORES.find(tx, self.scope.conference, job)

    def _work(self):
        while True:
            with self.database.write() as tx:
                if (claim := lifecycle.claim(tx, "scoring", 60)) is None:
                    return
            outcome = self.handle(claim)
            with self.database.write() as tx:
                attempts.save_outcome(tx, claim, outcome)


@pytest.fixture
def small(tmp_path, sqlite_template):
    """A small conference on SQLite."""
    path = shutil.copy(sqlite_template, tmp_path / "store.db")
    with closing(Database(f"sqlite:///{path}")) as database:
        yield Conference(database, tmp_path)


@pytest.fixture
def encoded(monkeypatch):
    """The texts, and the wordpieces, that the encoder has been given."""
    given = []

    def noted(embed):
        return lambda encoder, items: given.extend(items) or embed(encoder, items)

    for name in ("embed", "embed_wordpieces"):
        monkeypatch.setattr(Encoder, name, noted(getattr(Encoder, name)))
    return given
