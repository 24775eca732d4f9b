"""The list of conferences, and a conference's name, settings and owner."""

from typing import Any

from fastapi import Response

from peerage.services.gateway.actions import access, conferences, samples
from peerage.services.gateway.console.toolkit import editing
from peerage.services.gateway.console.toolkit.listing import ListingDep
from peerage.services.gateway.console.toolkit.page_context import PageDep, url
from peerage.services.gateway.console.toolkit.rendering import redirect
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http.access import ScopeDep
from peerage.services.gateway.readers import organisation
from peerage.services.gateway.reporting.field_text import fingerprint
from peerage.shared.api.decisions import POSTER
from peerage.shared.api.resources import ConferenceChange, NewConference
from peerage.shared.errors import counted
from peerage.shared.identity import accounts
from peerage.shared.records import queries
from peerage.shared.results import runs

router = router_for(OrganizerRoute, "/conferences")


@router.get("")
def show_conferences(page: PageDep, listing: ListingDep) -> Response:
    with page.read() as tx:
        listing.load(organisation.conferences(tx, page.caller), ["-created_at", "name"], ["name"])
    return page.render("conferences", listing=listing)


@router.post("")
def create_conference(page: PageDep) -> Response:
    conference = conferences.create(page.context, NewConference(name=page.field("name")))
    return redirect(f"/conferences/{conference.id}")


@router.post("/sample")
def load_sample(page: PageDep) -> Response:
    job = samples.load(page.context)
    return page.watch(job, f"/conferences/{job.conference}", "Import of the synthetic sample")


@router.post("/{conference}/sample-reviews")
def receive_sample_reviews(scope: ScopeDep, page: PageDep) -> Response:
    count = samples.receive_reviews(page.context, scope, late=True).changes["reviews"].added
    return page.done(url(scope), f"{counted(count, 'synthetic review')} came in.")


@router.get("/{conference}/settings")
def show_settings(scope: ScopeDep, page: PageDep) -> Response:
    with page.read() as tx:
        settings = queries.settings(tx, scope, {})
        decided = runs.DECISIONS.latest(tx, scope.conference)
        is_owner = accounts.owner_of(tx, scope.conference) == page.caller.id
    tiers = decided.summary.settings.tiers if decided else settings.decisions.tiers
    outcomes = ["accept", "reject", *tiers, *([POSTER] if tiers else [])]
    outcomes = list(dict.fromkeys([*outcomes, *settings.export.decision_names]))
    return page.render("settings", scope, settings=settings, outcomes=outcomes, is_owner=is_owner)


@router.post("/{conference}/settings")
def change_conference(scope: ScopeDep, page: PageDep) -> Response:
    """Saves only what the sender has changed, so that another chair's changes stay."""
    settings: dict[str, Any] = {
        "conflicts": editing.changed_fields(page, ["coauthor_years", "suspected"])
    }
    names = page.table("decision_names")
    if names is not None and fingerprint(names) != page.field("was decision_names"):
        settings["export"] = {"decision_names": names}
    change = ConferenceChange.model_validate(
        editing.changed_fields(page, ["name"]) | {"settings": settings}
    )
    conferences.change(page.context, scope, change)
    return page.done(url(scope, "settings"), "The settings are saved.")


@router.post("/{conference}/owner")
def hand_over(scope: ScopeDep, page: PageDep) -> Response:
    access.hand_over(page.context, scope, page.field("email"))
    return page.done(url(scope), f"{page.field('email')} owns the conference now.")


@router.post("/{conference}/delete")
def delete_conference(page: PageDep, scope: ScopeDep) -> Response:
    page.require_confirmation("delete")
    conferences.delete(page.context, scope)
    return page.done("/conferences", "The conference is deleted.")
