"""Embedding real abstracts on two cores, beside sentence-transformers with the same model.

Its argument is the Python of another environment, which has sentence-transformers.
"""

import json
import multiprocessing
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks.measuring import REFERENCE_DATA

CORES, TEXTS = 2, 400
MODEL, FILES = "sentence-transformers/all-MiniLM-L6-v2", ["*.json", "*.txt", "*.safetensors"]


def abstracts():
    files = sorted((REFERENCE_DATA / "gold" / "archives").iterdir())
    notes = [json.loads(line)["content"] for f in files for line in f.read_text().splitlines()]
    return [f"{note['title']} {note['abstract'] or ''}" for note in notes[:TEXTS]]


def with_peerage(texts):
    from peerage.services.scoring.features.encoder import Encoder
    from peerage.shared.api.settings.scoring import ScoringSettings
    from peerage.shared.runtime.config import Config

    encoder = Encoder.find(ScoringSettings(), Config(database_url="", blob_url=""))
    started = time.perf_counter()
    return encoder.embed(texts), time.perf_counter() - started


def with_sentence_transformers(texts):
    import torch
    from huggingface_hub import snapshot_download
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(CORES)
    model = SentenceTransformer(snapshot_download(MODEL, allow_patterns=FILES), device="cpu")
    model.encode(texts[:4])
    started = time.perf_counter()
    return model.encode(texts, normalize_embeddings=True).tolist(), time.perf_counter() - started


def main(python):
    texts = abstracts()
    printed = subprocess.check_output([python, "-m", __spec__.name, "--theirs"])
    theirs, their_seconds = json.loads(printed.splitlines()[-1])
    with ProcessPoolExecutor(CORES, multiprocessing.get_context("spawn")) as slots:
        parts = list(slots.map(with_peerage, [texts[start::CORES] for start in range(CORES)]))
    seconds = max(seconds for _, seconds in parts)
    print(f"sentence-transformers, {CORES} threads: {len(texts) / their_seconds:.1f} a second")
    print(f"peerage, {CORES} slots: {len(texts) / seconds:.1f} a second")
    print(f"ratio: {their_seconds / seconds:.2f}")
    print(f"largest difference: {np.abs(parts[0][0] - theirs[::CORES]).max():.1e}")


if __name__ == "__main__":
    if sys.argv[1] == "--theirs":
        print(json.dumps(with_sentence_transformers(abstracts())))
    else:
        main(sys.argv[1])
