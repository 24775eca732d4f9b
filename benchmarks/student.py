"""The student's quality on the gold standard, beside the encoder's and the release's.

The conference is too small to need a student, so `scoring.encoder_documents` forces one on it.
An argument names a store that keeps the embeddings for the next time.
"""

import csv
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import store
from benchmarks.measuring import REFERENCE_DATA
from peerage.services.scoring.jobs import HANDLERS, embeddings, inputs
from peerage.services.scoring.models import metrics
from peerage.services.scoring.models.initial import INITIAL
from peerage.services.scoring.models.study import Ratings
from peerage.shared.api.jobs import Kind
from peerage.shared.api.settings.scoring import ScoringSettings
from peerage.shared.domain.ids import positions
from tests.services.scoring.models import planting

SEEDS, ROUNDS = range(5), 10
STUDENTS = {
    "the student, fitted on the 463 papers and 137 publications": {"encoder_documents": 600},
    "the student, fitted on the papers alone, in 8 bits": {"encoder_documents": 462},
    "quick, with 400 of the papers embedded": {"encoder_documents": 400, "quick": True},
    "quick, with 170 of them, the share at IJCNN's size": {"encoder_documents": 170, "quick": True},
}


def own_ratings(texts):
    row_of, column_of = positions(texts.papers), positions(texts.archives)
    with (REFERENCE_DATA / "gold-ratings.csv").open() as file:
        rows = [
            (row_of[r["paper"]], column_of[r["reviewer"]], float(r["expertise"]))
            for r in csv.DictReader(file)
        ]
    return Ratings(*map(np.array, zip(*rows, strict=True)))


def main(data):
    if not (data / "peerage.db").exists():
        store.fill(data, REFERENCE_DATA / "gold")
    for documents in (2000, 462):  # The second has the papers embedded with 8-bit weights.
        store.run(HANDLERS, Kind.SCORES, data, {"model": "hybrid", "encoder_documents": documents})
    work = store.work(data, {})
    work = replace(work, config=work.config.model_copy(update={"feature_cache": str(data)}))

    def load(**given):
        settings = ScoringSettings(**given)
        encoder = embeddings.find_encoder(work, settings)
        return inputs.load(work, settings, encoder, ["hybrid"])

    whole = load()
    ratings = own_ratings(whole.records.corpus)

    def report(name, model, studies):
        losses = [metrics.loss(ratings, ratings.pick(model(study)), 0)[0] for study in studies]
        plants = whole.study.papers, planting.closest_publications(whole.study)
        copied, closest = (
            np.mean(
                [planting.share_in_top_three(model, study, planted, ROUNDS) for study in studies]
            )
            for planted in plants
        )
        print(f"{name}: loss {np.mean(losses):.3f} ({min(losses):.3f} to {max(losses):.3f})")
        print(f"  in the top three by planting a copy: {copied:.0%}; the closest: {closest:.0%}")

    report("the release", planting.released_hybrid, [whole.study])
    report("the encoder alone", INITIAL["hybrid"], [whole.study])
    for name, settings in STUDENTS.items():
        report(name, INITIAL["hybrid"], [load(seed=seed, **settings).study for seed in SEEDS])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
