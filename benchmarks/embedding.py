"""Embedding real abstracts on two cores, beside sentence-transformers with the same model.

It needs `pip install sentence-transformers`, which peerage does not depend on.
"""

import json
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks.measuring import REFERENCE_DATA, apart

CORES, TEXTS = 2, 400


def abstracts():
    files = sorted((REFERENCE_DATA / "gold" / "archives").iterdir())
    notes = [json.loads(line)["content"] for f in files for line in f.read_text().splitlines()]
    return [f"{note['title']} {note['abstract'] or ''}" for note in notes[:TEXTS]]


def with_peerage(texts):
    from peerage.services.scoring.encoder import Encoder
    from peerage.shared.api.settings import ScoringSettings
    from peerage.shared.config import Config

    encoder = Encoder.find(ScoringSettings(), Config(database_url="", blob_url=""))
    started = time.perf_counter()
    return encoder.embed(texts), time.perf_counter() - started


def with_sentence_transformers(texts):
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(CORES)
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    model.encode(texts[:4])
    started = time.perf_counter()
    return model.encode(texts, normalize_embeddings=True), time.perf_counter() - started


def main():
    texts = abstracts()
    theirs, their_seconds = apart(with_sentence_transformers, texts)
    with ProcessPoolExecutor(CORES, multiprocessing.get_context("spawn")) as slots:
        parts = list(slots.map(with_peerage, [texts[start::CORES] for start in range(CORES)]))
    seconds = max(seconds for _, seconds in parts)
    print(f"sentence-transformers, {CORES} threads: {len(texts) / their_seconds:.1f} a second")
    print(f"peerage, {CORES} slots: {len(texts) / seconds:.1f} a second")
    print(f"ratio: {their_seconds / seconds:.2f}")
    print(f"largest difference: {np.abs(parts[0][0] - theirs[::CORES]).max():.1e}")


if __name__ == "__main__":
    main()
