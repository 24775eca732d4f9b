"""The page on which anybody changes their own name or password."""

from fastapi import Response

from peerage.services.gateway.actions import own_account
from peerage.services.gateway.console.toolkit.page_context import PageDep
from peerage.services.gateway.console.toolkit.rendering import COOKIE
from peerage.services.gateway.console.toolkit.routes import MemberRoute, router_for
from peerage.shared.errors import BadInputError
from peerage.shared.identity.accounts import SHORTEST_PASSWORD

router = router_for(MemberRoute, "/me/account")


@router.get("")
def show_account(page: PageDep) -> Response:
    return page.render("account", shortest=SHORTEST_PASSWORD)


@router.post("/name")
def change_name(page: PageDep) -> Response:
    own_account.rename(page.context, page.field("name"))
    return page.done("/me/account", "Your name is saved.")


@router.post("/password")
def change_password(page: PageDep) -> Response:
    if page.field("new") != page.field("again"):
        raise BadInputError("The new password was not typed the same both times.")
    request = page.request
    own_account.change_password(
        page.context,
        page.field("old"),
        page.field("new"),
        session=request.cookies.get(COOKIE, ""),
        origin=request.client.host if request.client else "",
    )
    return page.done("/me/account", "Your password is changed. Your other logins have ended.")
