"""The names of the sources that a pair's score is blended from. Uploaded signals add their own."""

TEXT = "text"
SUBJECTS = "subjects"
BIDS = "bids"


MOST_PAIRS = 1_000_000_000  # AAAI's size is 560 million.


def too_many_pairs(papers: int, reviewers: int, most: int) -> str | None:
    """Says how far a matrix is over the limit, if it is."""
    if papers * reviewers <= most:
        return None
    return (
        f"{papers:,} papers by {reviewers:,} reviewers, which is over the limit of {most:,} pairs "
        "(PEERAGE_MAX_PAIRS)"
    )
