"""Which documents the encoder embeds, and fitting the student that embeds the others."""

import hashlib
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from peerage.services.scoring.features import student
from peerage.services.scoring.features.cache import VectorCache
from peerage.services.scoring.features.encoder import Encoder
from peerage.services.scoring.features.student import Bags, Student, Training
from peerage.shared.api.settings.scoring import ScoringSettings
from peerage.shared.domain.ids import positions
from peerage.shared.numerics.arrays import Floats, Ints
from peerage.shared.records import corpus
from peerage.shared.records.corpus import Corpus, Document
from peerage.shared.results.runs import StudentEmbeds
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage.database import Tx

_MOST_TAUGHT = 4000  # The fit's time grows with the cube of this, and the student gains no more.


@dataclass(frozen=True)
class Embedded:
    """The embeddings of a corpus's documents, and the student that made some of them."""

    vectors: Floats  # (documents, dimensions)
    student: Student | None = None
    student_embeds: StudentEmbeds = "nothing"
    training: Training | None = None  # if the student is to be taught late papers


def find_encoder(work: Work, settings: ScoringSettings) -> Encoder:
    """Returns the conference's encoder, with 8-bit weights if it has only the papers to embed.

    A student then embeds all publications, and the student's error dwarfs that of the rounding.
    """
    with work.database.read() as tx:
        is_large = len(corpus.paper_keys(tx, work.scope)) > settings.encoder_documents
    return Encoder.find(settings, work.config, prefer_8_bits=is_large)


def for_encoder(texts: Corpus, settings: ScoringSettings) -> list[str]:
    """Returns the sorted keys that the encoder embeds: the papers, topped up with publications."""
    most, papers = settings.encoder_documents, set(texts.papers.values())
    if settings.quick and len(papers) > most:
        return sorted(_sample(papers, most, settings.seed))
    if len(papers) >= most:
        return sorted(papers)
    publications = [key for key in texts.keys if key not in papers]
    return sorted(papers.union(_sample(publications, most - len(papers), settings.seed)))


def _sample(keys: Collection[str], count: int, seed: int) -> list[str]:
    """Returns the keys that follow a seeded point, in a circle.

    Keys are hashes, so these are a random sample. It hardly changes when documents are added, so
    the embeddings that were computed in advance stay of use.
    """
    ordered = sorted(keys)
    start = bisect_left(ordered, hashlib.sha256(str(seed).encode()).hexdigest())
    return (ordered[start:] + ordered[:start])[:count]


def read_bags(tx: Tx, work: Work, texts: Corpus, encoder: Encoder) -> Bags:
    """Returns what the student reads of each document, in the order of their keys."""
    keys: list[str] = []

    def noted(document: Document) -> Document:
        keys.append(document.key)
        return document

    documents = corpus.documents(tx, work.scope, texts.sources(texts.keys))
    bags = student.bags_of(encoder.tokenizer.read_bytes(), map(noted, documents))
    row_of = positions(keys)
    return bags[[row_of[key] for key in texts.keys]]


def with_student(
    work: Work, texts: Corpus, settings: ScoringSettings, encoder: Encoder, bags: Bags, own: Floats
) -> Embedded:
    """Embeds all documents, given the encoder's `own` vectors of the keys `for_encoder`."""
    encoded = for_encoder(texts, settings)
    row_of, own_row_of = positions(texts.keys), positions(encoded)
    taught = _sample(encoded, _MOST_TAUGHT, settings.seed)
    cache = VectorCache(work.config.cache_folder, f"{encoder.identity} wordpieces")

    def embed_wordpieces(ids: Ints) -> Floats:
        names = list(map(str, ids.tolist()))
        return cache.complete(names, lambda new: encoder.embed_wordpieces(np.array(new, int)))

    fitted, training, vectors = student.fit(
        encoder.tokenizer.read_bytes(),
        bags,
        np.array([row_of[key] for key in taught]),
        own[[own_row_of[key] for key in taught]],
        embed_wordpieces,
    )
    papers = list(texts.papers.values())
    # The student's vectors lie nearer the mean, so papers must not be a mixture of both kinds.
    if not all(key in own_row_of for key in papers):
        return Embedded(vectors, fitted, "all")
    rows = np.array([row_of[key] for key in papers])
    vectors[rows] = own[[own_row_of[key] for key in papers]]
    return Embedded(vectors, fitted, "publications", replace(training, encoded=rows))
