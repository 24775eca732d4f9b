"""Finds the papers and archives that came after all pairs were last scored."""

from collections.abc import Sized
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from peerage.services.scoring.features.encoder import Encoder
from peerage.services.scoring.fitted import Fitted
from peerage.services.scoring.jobs import features
from peerage.services.scoring.models import selection
from peerage.services.scoring.models.initial import COMPARE
from peerage.shared.api.settings.scoring import ScoringSettings
from peerage.shared.records.corpus import Corpus
from peerage.shared.results import runs
from peerage.shared.results.inputs import Inputs
from peerage.shared.results.runs import StoredScores
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage import schema
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx

_LARGEST_SHARE = 0.25  # of the papers, or of the reviewers

# These have no `compare`, but a pair's score depends on other documents only by word frequencies.
_SCORED_FROM_ALL_FEATURES = ("tfidf",)


@dataclass(frozen=True)
class Late:
    """What has come since the latest scores were last computed whole."""

    latest: StoredScores
    whole: StoredScores  # the run that scored all pairs: the latest, or the one that it patches
    fitted: Fitted | None  # None for a model without `compare`
    texts: Corpus  # the papers and archives that `whole` did not read

    @classmethod
    def find(
        cls,
        tx: Tx,
        work: Work,
        today: Corpus,
        settings: ScoringSettings,
        model: str,
        encoder: Encoder | None,
    ) -> "Late | None":
        """Returns None if the latest scores cannot be patched, so that all pairs must be scored."""
        scope, identity = work.scope, encoder.identity if encoder else None
        model = selection.without_learning(model, len(today.ratings))
        if (latest := runs.SCORES.latest(tx, scope.conference)) is None:
            return None
        own = latest.summary
        if (own.model, own.embeddings, own.settings) != (model, identity, settings):
            return None
        whole = runs.SCORES.first(tx, scope.conference, schema.runs.c.id == own.whole_run)
        fitted = Fitted.find(tx, scope, work.blobs, latest) if model in COMPARE else None
        if whole is None or not (fitted or model in _SCORED_FROM_ALL_FEATURES):
            return None
        texts = unread(work.blobs, whole, today)
        return (
            None
            if is_much(texts.papers, texts.archives, today)
            else cls(latest, whole, fitted, texts)
        )

    @cached_property
    def needs(self) -> features.Needs:
        """The embeddings that the late documents need from the encoder."""
        summary, papers = self.whole.summary, set(self.texts.papers.values())
        keys = [
            key for key in self.texts.keys if not summary.is_for_student(is_paper=key in papers)
        ]
        return {summary.embeddings: keys} if summary.embeddings else {}

    def new_keys(self, blobs: Blobs) -> set[str]:
        """Returns the late documents that were in no paper and no archive of the whole run."""
        read = Inputs(blobs, self.whole)
        papers, archives = read.section("papers").values(), read.section("archives").values()
        return set(self.texts.keys).difference(papers, chain.from_iterable(archives))


def unread(blobs: Blobs, run: StoredScores, today: Corpus) -> Corpus:
    """Returns the papers and the archives that are new, or have changed, since a run."""
    papers, archives = (Inputs(blobs, run).section(name) for name in ("papers", "archives"))
    return Corpus(
        {name: key for name, key in today.papers.items() if papers.get(name) != key},
        {name: keys for name, keys in today.archives.items() if archives.get(name) != keys},
        [],
    )


def is_much(papers: Sized, reviewers: Sized, today: Corpus) -> bool:
    """Returns whether these are too many to patch the scores of."""
    counts = (len(papers), len(today.papers)), (len(reviewers), len(today.archives))
    return any(changed > _LARGEST_SHARE * total for changed, total in counts)
