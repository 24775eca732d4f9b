"""The letters that tell authors their decisions. None names a reviewer."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, datetime

from peerage.shared.api.decisions import UNDECIDED, PaperDecision, contested
from peerage.shared.domain import review_parts
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.letter_templates import one_line
from peerage.shared.domain.people import Paper
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.statuses import why_held_back
from peerage.shared.notices import ExportNotice, LetterNotice
from peerage.shared.records import findings, outbox, queries
from peerage.shared.records.calendar import calendar_of
from peerage.shared.records.participants import participants_of, withdrawn_papers
from peerage.shared.results import freshness, runs, seating
from peerage.shared.results.decision_inputs import not_counted
from peerage.shared.results.letters.contents import (
    Audience,
    KindOfLetter,
    News,
    Occasion,
    Recipient,
    Told,
    Values,
    digest,
)
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx


def _staleness(occasion: Occasion) -> str | None:
    tx, scope, blobs = occasion.tx, occasion.scope, occasion.blobs
    if occasion.request.only == "desk_rejections":
        return None
    if (run := runs.DECISIONS.latest(tx, scope.conference)) is None:
        return "Nothing has been decided yet. Decide first."
    if run.summary.undecided is not None and not freshness.flaws(tx, scope, blobs, run.id):
        return None
    shown = freshness.stale(tx, scope, blobs, run, occasion.hidden)
    return f"The decisions are out of date. {shown[0].message if shown else 'Decide again.'}"


def _audience(occasion: Occasion) -> Audience:
    audience = Audience(is_known=not _staleness(occasion))
    if not audience.is_known:
        return audience
    is_desk = occasion.request.only == "desk_rejections"
    outcomes = [*_desk_rejections(occasion), *(() if is_desk else _decisions(occasion, audience))]
    blank: Values = {"tier": "", "note": "", "reviews": []}
    for paper, outcome in outcomes:
        if not paper.authors:
            audience.notices.append(LetterNotice.NO_AUTHORS_ADDRESS(paper.id))
        for address in map(str.lower, paper.authors):
            recipient = audience.recipients.setdefault(address, Recipient(address, "", "author"))
            recipient.papers[paper.id] = blank | outcome | {"title": one_line(paper.title)}
    return audience


def _desk_rejections(occasion: Occasion) -> Iterator[tuple[Paper, Values]]:
    """Yields the desk rejections. A mailing of all decisions has only those that correct one."""
    tx, scope, only = occasion.tx, occasion.scope, occasion.request.only
    if only not in (None, "desk_rejections"):
        return
    settled = findings.having(findings.select(scope, occasion.hidden), state="desk_rejected")
    notes = {row.paper: row.note for row in tx.execute(settled) if row.note}
    chosen = _desk_rejected if only else _desk_rejected_after_acceptance
    for paper in chosen(tx, scope, occasion.hidden):
        yield paper, {"decision": "desk_reject", "note": notes.get(paper.id, "")}


def _desk_rejected(tx: Tx, scope: Scope, hidden: Collection[str]) -> list[Paper]:
    papers = withdrawn_papers(tx, scope).values()
    return [paper for paper in papers if paper.status == "desk_rejected" and paper.id not in hidden]


def _desk_rejected_after_acceptance(tx: Tx, scope: Scope, hidden: Collection[str]) -> list[Paper]:
    told, papers = outbox.told_decisions(tx, scope), _desk_rejected(tx, scope, hidden)
    return [paper for paper in papers if outbox.is_acceptance(told.get(paper.id, ""))]


def _decisions(occasion: Occasion, audience: Audience) -> Iterator[tuple[Paper, Values]]:
    """Yields the papers whose decision is final, and notes the others in the `audience`."""
    tx, scope = occasion.tx, occasion.scope
    run, papers = (
        runs.DECISIONS.find(tx, scope.conference, "current"),
        participants_of(tx, scope).papers,
    )
    rows = [PaperDecision(**row) for row in tx.execute(runs.rows(run.kind, run.id)).mappings()]
    in_play, reviews = contested(rows, run.summary), _reviews_for_authors(occasion)
    on_platform = queries.papers(scope).with_only_columns(*schema.papers.c["id", "decided_as"])
    decided_as = {paper.id: paper.decided_as for paper in tx.execute(on_platform)}
    awaited = _still_awaited(tx, scope)
    for row in sorted(rows, key=lambda row: natural_key(row.paper)):
        paper = papers[row.paper]
        is_early = paper.is_closed and row.decision == "reject"
        if paper.id in occasion.hidden or (occasion.request.only and not is_early):
            continue
        if notice := why_held_back(
            *(paper.id, row.decision, row.next_step, decided_as[paper.id]),
            is_override=bool(row.override),
            is_contested=paper.id in in_play and not is_early,
        ):
            is_opposite = notice.code == ExportNotice.DECISIONS_OVERTURN_PLATFORM.code
            audience.notices.append(
                notice if is_opposite else LetterNotice.DECISIONS_NOT_FINAL(paper.id)
            )
            continue
        if paper.id in awaited and not (is_early or row.override):
            audience.caveats[paper.id] = LetterNotice.DECISIONS_BEFORE_REVIEWS(paper.id)
        elif row.discuss and not is_early:
            audience.caveats[paper.id] = LetterNotice.DECISIONS_IN_DOUBT(paper.id)
        tier = (row.tier or "").replace("_", " ")
        yield paper, {"decision": row.decision, "tier": tier, "reviews": reviews[paper.id]}


def _still_awaited(tx: Tx, scope: Scope) -> set[str]:
    """Returns the papers that are owed a review or a meta-review whose date is still to come."""
    calendar, now = calendar_of(tx, scope), datetime.now(UTC)
    return {
        pair[0]
        for role in ("reviewer", "area_chair")
        for pair in seating.owed(tx, scope, role)
        if (calendar.due(pair, role) or now) > now
    }


def _reviews_for_authors(occasion: Occasion) -> dict[str, list[str]]:
    """Returns the marked parts of each paper's reviews, in an order that points to nobody."""
    tx, scope = occasion.tx, occasion.scope
    by_paper: defaultdict[str, list[str]] = defaultdict(list)
    if not (marked := queries.settings(tx, scope, {}).letters.review_fields):
        return by_paper
    committee, left_out = participants_of(tx, scope).committee, not_counted(tx, scope)
    reviews = tx.execute(queries.active_pairs(scope, schema.reviews)).all()
    writers = defaultdict(list)
    for row in (*reviews, *tx.execute(queries.active_pairs(scope, schema.meta_reviews))):
        writers[row.paper].append(committee[row.reviewer])
    for row in (row for row in reviews if (row.paper, row.reviewer) not in left_out):
        if text := review_parts.for_authors(row._asdict(), marked):
            by_paper[row.paper].append(review_parts.without_names(text, writers[row.paper]))
    for texts in by_paper.values():
        texts.sort(key=digest)
    return by_paper


def _decision(recipient: Recipient, told: Told) -> News | None:
    facts = {p: _fact(own["decision"], own["tier"]) for p, own in recipient.papers.items()}
    if not (
        news := {paper: fact for paper, fact in facts.items() if told.facts.get(paper) != fact}
    ):
        return None
    papers = [
        recipient.papers[paper] | {"id": one_line(paper), "is_correction": paper in told.facts}
        for paper in news
    ]
    caveats = {
        paper: LetterNotice.DECISIONS_REVERSED(
            paper, old=told.facts[paper].replace("_", " "), new=fact.replace("_", " ")
        )
        for paper, fact in news.items()
        if outbox.is_acceptance(told.facts.get(paper, fact)) != outbox.is_acceptance(fact)
    }
    return News({"papers": papers}, news, caveats)


def _fact(decision: str, tier: str | None) -> str:
    """Returns what a letter records of the decision that it tells."""
    return f"{decision} {tier.replace('_', ' ')}" if tier else decision


def changed_since_told(
    tx: Tx, scope: Scope, decisions: Iterable[Row], hidden: Collection[str]
) -> list[str]:
    """Returns the papers whose authors were last told another decision or tier than they have."""
    if not (told := outbox.told_decisions(tx, scope)):
        return []
    changed = [
        row.paper
        for row in decisions
        if row.decision != UNDECIDED and row.paper in told
        if told[row.paper] != _fact(row.decision, row.tier)
    ]
    taken_out = (paper.id for paper in _desk_rejected_after_acceptance(tx, scope, hidden))
    return list(dict.fromkeys([*changed, *taken_out]))


DECISION = KindOfLetter(("decision",), _audience, lambda *_: _decision, _staleness)
