"""The scoring job at IJCNN 2025's size: 5,526 papers, and 7,877 reviewers with 20 publications.

Embedding them would take hours, and no cost depends on the values, so the cached embeddings are
random unit vectors.
"""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks import store
from benchmarks.measuring import apart, measured
from peerage.services.scoring.features import packs
from peerage.services.scoring.features.encoder import Encoder
from peerage.services.scoring.jobs import HANDLERS
from peerage.shared import synthetic
from peerage.shared.api.jobs import Kind
from peerage.shared.api.settings import ScoringSettings
from peerage.shared.records import corpus
from peerage.shared.storage import schema


def cache_embeddings(data):
    work, settings, rng = store.work(data, {}), ScoringSettings(), np.random.default_rng(0)
    owner = {
        "organisation_id": work.scope.organisation,
        "extractor": Encoder.find(settings, work.config).identity,
    }
    with work.database.write() as tx:
        keys = corpus.load(tx, work.scope, settings).keys
        for start in range(0, len(keys), 128):
            vectors = rng.standard_normal((128, 384), np.float32)
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
            blob = work.blobs.put(packs.pack_vectors(vectors))
            row = {"id": str(start), "blob": blob, "keys": keys[start : start + 128]}
            tx.execute(schema.feature_packs.insert().values(owner | row))


def score(data, model):
    with measured() as cost:
        store.run(HANDLERS, Kind.SCORES, data, {"model": model})
    return cost


def main(scratch):
    conference = synthetic.generate(5526, 7877, area_chairs=0, publications=20)
    data = scratch / "store"
    store.fill(data, conference.write(scratch / "conference"))
    print("lm, from raw abstracts:", apart(score, data, "lm"))
    print("tfidf, word counts cached:", apart(score, data, "tfidf"))
    apart(cache_embeddings, data)
    print("hybrid, features cached:", apart(score, data, "hybrid"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
