"""The matrix of affinity scores: the sources that it is blended from, and how large it may be."""

# The built-in sources. Each uploaded table of scores is another source, under its own name.
TEXT = "text"
SUBJECTS = "subjects"
BIDS = "bids"


# Scoring and matching hold a number for every pair. A conference of AAAI's size has 560 million.
MOST_PAIRS = 1_000_000_000


def too_many_pairs(papers: int, reviewers: int, most: int) -> str | None:
    """Describes a matrix that is over the limit, for a message. Returns None if it fits."""
    if papers * reviewers <= most:
        return None
    return (
        f"{papers:,} papers by {reviewers:,} reviewers, which is over the limit of {most:,} pairs "
        "(PEERAGE_MAX_PAIRS)"
    )
