"""The checks of abstracts and reviews: what they find of planted faults, and what they cost.

`quality` needs the reference data. It reports the half of ICLR 2020 on which the thresholds were
chosen apart from the other half. `cost` runs both passes at IJCNN's size and at ten times that,
and `cost-pdfs` at IJCNN's size with a PDF for each paper.
"""

import sys
from collections import Counter

import numpy as np

from benchmarks import text_costs
from benchmarks.planted_faults import abstracts, edited, generic, iclr2020
from peerage.services.decisions.checks import citations, copied, score_text, terse, wrong_paper
from peerage.services.decisions.checks.written import WrittenReviews
from peerage.services.scoring.checks import duplicate, off_topic, placeholder
from peerage.services.scoring.checks.submissions import Submissions

SEEDS = range(10)
PLANTED_SHARE = 0.05


def name_of(check):
    return check.__name__.rpartition(".")[2]


def accused(subject, *checks):
    """The findings of some checks, by review."""
    found = [finding for check in checks for finding in check.find(subject)]
    return {(f.paper, f.reviewer): f for f in sorted(found, key=lambda f: f.is_strong)}


def honest(papers, reviews):
    subject = WrittenReviews(papers, reviews)
    checks = wrong_paper, copied, terse, score_text, citations
    for check in checks:
        found = accused(subject, check).values()
        print(f"  honest, {name_of(check)}: {len(found)}, {sum(f.is_strong for f in found)} strong")
    print(f"  honest, any check: {len(accused(subject, *checks)) / len(reviews):.2%}")


def faults(papers, reviews, foreign):
    """By name: the check that should find a fault, and the function that plants it.

    That function is given a review, and returns the review whose text is put in its place, and how
    much of that text is edited.
    """
    vectors = WrittenReviews(papers, reviews).vectors.papers
    cosines = (vectors @ vectors.T).toarray() - 2 * np.eye(len(papers))
    closest = {paper.id: papers[at].id for paper, at in zip(papers, cosines.argmax(1), strict=True)}

    def any_other(review):
        return [each for each in reviews if each.paper != review.paper]

    def of_closest(review):
        return [each for each in reviews if each.paper == closest[review.paper]]

    def of_same(review):
        return [each for each in reviews if each.paper == review.paper and each != review]

    yield "random swaps", wrong_paper, any_other, None
    yield "swaps with the most similar paper", wrong_paper, of_closest, None
    if foreign:
        yield "reviews of a paper that is absent", wrong_paper, lambda _: foreign, None
    for share in (0.05, 0.1, 0.2):
        yield f"copies on the same paper, {share:.0%} edited", copied, of_same, share
        yield f"copies on another paper, {share:.0%} edited", copied, any_other, share


def planted(reviews, sources_of, share, rng):
    """Returns the reviews with faults, the faulty ones, and those that were copied from."""
    texts, faulty, sources = {}, set(), set()
    for at in rng.permutation(len(reviews)):
        review, options = reviews[at], sources_of(reviews[at])
        source = options[rng.integers(len(options))] if options else review
        if source == review or {review[:2], source[:2]} & (faulty | sources):
            continue
        faulty.add(review[:2])
        texts[review[:2]] = source.text if share is None else edited(source.text, share, rng)
        if share is not None:
            sources.add(source[:2])
        elif source in reviews:
            faulty.add(source[:2])
            texts[source[:2]] = review.text
        if len(faulty) >= PLANTED_SHARE * len(reviews):
            break
    return [r._replace(text=texts.get(r[:2], r.text)) for r in reviews], faulty, sources


def with_faults(papers, reviews, foreign):
    for name, check, sources_of, share in faults(papers, reviews, foreign):
        counts = Counter()
        for seed in SEEDS:
            changed, faulty, sources = planted(
                reviews, sources_of, share, np.random.default_rng(seed)
            )
            subject = WrittenReviews(papers, changed)
            found, by_either = accused(subject, check), accused(subject, wrong_paper, copied)
            wronged = by_either.keys() - faulty - sources
            counts.update(
                faulty=len(faulty),
                found=len(faulty & found.keys()),
                strong=sum(found[pair].is_strong for pair in faulty & found.keys()),
                sources=len(sources & by_either.keys()),
                honest=len(reviews) - len(faulty | sources),
                wronged=len(wronged),
                strongly=sum(by_either[pair].is_strong for pair in wronged),
            )
        found, strong, sources = (
            counts[k] / counts["faulty"] for k in ("found", "strong", "sources")
        )
        wronged, strongly = (counts[k] / counts["honest"] for k in ("wronged", "strongly"))
        of_sources = "" if share is None else f"; sources {sources:.0%}"
        print(
            f"  {name}: {found:.1%} of {counts['faulty']}, {strong:.0%} strong; "
            f"honest accused {wronged:.2%}, {strongly:.2%} strongly{of_sources}"
        )


def generic_reviews(papers, reviews):
    """A tenth of the reviews at a time lose every sentence that has an uncommon word."""
    stripped, counts = generic(reviews), Counter()
    for turn in range(10):
        changed = [*reviews]
        changed[turn::10] = stripped[turn::10]
        found = accused(WrittenReviews(papers, changed), wrong_paper)
        counts.update(found[r[:2]].is_strong for r in changed[turn::10] if r[:2] in found)
    print(f"  generic reviews taken for another paper's: {counts.total()}, {counts[True]} strong")


def reversed_scales(papers, reviews):
    """The data has no reviewer with two reviews, so each is given four at random."""
    counts = Counter()
    for seed in SEEDS:
        order = np.random.default_rng(seed).permutation(len(reviews))
        named = [reviews[at]._replace(reviewer=f"r{n // 4}") for n, at in enumerate(order)]
        guilty, mirror = {f"r{n}" for n in range(5)}, {1: 8, 3: 6, 6: 3, 8: 1}
        named = [r._replace(score=mirror[r.score]) if r.reviewer in guilty else r for r in named]
        found = accused(WrittenReviews(papers, named), score_text)
        counts.update(guilty=len(guilty), found=len(guilty & {name for _, name in found}))
        counts.update(wronged=sum(name not in guilty for _, name in found), all=len(reviews))
    print(
        f"reversed scales, four reviews each: {counts['found'] / counts['guilty']:.0%} found; "
        f"honest reviews accused {counts['wronged'] / counts['all']:.2%}"
    )


def resubmissions():
    for name, papers in abstracts().items():
        subject = Submissions(papers)
        for check in (duplicate, placeholder, off_topic):
            found = list(check.find(subject))
            strong = sum(finding.is_strong for finding in found)
            print(f"{name} as it is, {name_of(check)}: {len(found)}, {strong} strong")
        for share in (0, 0.1, 0.2, 0.3):
            rng = np.random.default_rng(0)
            again = [
                paper._replace(
                    id=f"again{paper.id}",
                    title="A New Title",
                    abstract=edited(paper.abstract, share, rng),
                )
                for paper in papers[1::2]
            ]
            findings = duplicate.find(Submissions([*papers, *again]))
            right = [f for f in findings if f.paper == f"again{f.other_paper}"]
            strong = sum(finding.is_strong for finding in right)
            print(f"  reordered, {share:.0%} edited: {len(right)} of {len(again)}, {strong} strong")


def quality():
    for half, name in ((0, "the half for tuning"), (1, "the other half"), (None, "all")):
        papers, reviews = iclr2020(half)
        print(f"ICLR 2020, {name}: {len(papers)} papers, {len(reviews)} reviews")
        honest(papers, reviews)
        generic_reviews(papers, reviews)
        with_faults(papers, reviews, [] if half is None else iclr2020(1 - half)[1])
    reversed_scales(*iclr2020())
    resubmissions()


if __name__ == "__main__":
    parts = {"quality": quality, "cost": text_costs.main, "cost-pdfs": text_costs.with_pdfs}
    for part in sys.argv[1:] or parts:
        parts[part]()
