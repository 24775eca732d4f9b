"""The keys of publications, which are stored and so must never change."""

import hashlib
import random
import unicodedata

from peerage.shared.domain.archives import text_key

PIECES = [
    "",
    " ",
    "  ",
    "\t",
    "\n",
    "\xa0",
    "\u2003",
    "\x1c",
    "\x85",
    "\u0301",
    "´",
    "ß",
    "ﬁ",
    "Moss",
]


def test_a_text_has_the_key_that_the_first_release_gave_it():
    rng = random.Random(0)
    for _ in range(3000):
        title, abstract = ("".join(rng.choices(PIECES, k=rng.randrange(5))) for _ in range(2))
        words = unicodedata.normalize("NFKC", f"{title} \0 {abstract}").casefold().split()
        expected = hashlib.sha256(" ".join(words).encode()).hexdigest()[:32]
        assert text_key(title, abstract) == expected, (title, abstract)
