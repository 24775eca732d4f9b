"""The submissions by topic, with the committee's cover of each."""

from fastapi import Response

from peerage.services.gateway.console.toolkit.listing import ListingDep
from peerage.services.gateway.console.toolkit.page_context import PageContext, PageDep
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http.access import Ask, AskDep, ScopeDep, ScreenDep, if_possible
from peerage.services.gateway.reporting import topic_map
from peerage.services.gateway.reporting.topic_map import Tile
from peerage.shared.api.expertise import CoverQuery
from peerage.shared.domain.scope import Scope
from peerage.shared.records import topics
from peerage.shared.records.participants import participants_of
from peerage.shared.records.screens import Screen

router = router_for(OrganizerRoute, "/conferences/{conference}")


@router.get("/topics")
def show_topics(
    scope: ScopeDep,
    screen: ScreenDep,
    page: PageDep,
    ask: AskDep,
    listing: ListingDep,
    topic: str = "",
) -> Response:
    with page.read() as tx:
        with_slow_parts, papers = (
            page.wants_slow_parts(tx, scope),
            participants_of(tx, scope).papers,
        )
        chosen = topics.of_papers(tx, scope).get(topic, []) if topic else []
    shown = (papers[paper] for paper in chosen if paper not in screen.hidden)
    listing.load(shown, ["id", "title", "track"], ["id", "title"])
    tiles = map_of(scope, screen, page, ask) if with_slow_parts else None
    return page.render("topics", scope, tiles=tiles, topic=topic, listing=listing)


def map_of(scope: Scope, screen: Screen, page: PageContext, ask: Ask) -> list[Tile]:
    with page.read() as tx:
        by_topic = topics.of_papers(tx, scope).items()
    shown = {name: own for name, all_own in by_topic if (own := sorted({*all_own} - screen.hidden))}
    cover = if_possible(ask.soon(CoverQuery(groups=list(shown.values())))) if shown else None
    sizes = {name: len(own) for name, own in shown.items()}
    return topic_map.tiles(sizes, cover.reviewers if cover else None)
