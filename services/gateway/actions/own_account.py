"""What anybody can change in their own account: its name and its password."""

from peerage.services.gateway.actions.context import ActionContext
from peerage.shared.errors import BadInputError, ForbiddenError
from peerage.shared.identity import accounts
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row


def rename(context: ActionContext, name: str) -> None:
    if _own_account(context).organizer:
        raise ForbiddenError(
            "An organizer's name decides which papers are hidden from them, so it changes only "
            "through a new invitation from another organizer."
        )
    if not name:
        raise BadInputError("Give a name.")
    with context.write() as tx:
        accounts.rename(tx, context.caller.id, name)
        context.audit(tx, None)


def change_password(
    context: ActionContext, old: str, new: str, *, session: str, origin: str
) -> None:
    """Logs the account out everywhere else. A wrong `old` password counts as a failed login."""
    account = _own_account(context)
    new_hash = accounts.hash_password(new)
    with context.backend.database.write() as tx:
        is_allowed = accounts.count_attempt(tx, account.email, origin)
    if not is_allowed:
        raise BadInputError(f"Too many attempts. Try again in {accounts.LOCKED_MINUTES} minutes.")
    if accounts.find_by_password([account], old) is None:
        raise BadInputError("The current password is wrong.")
    with context.write() as tx:
        accounts.forget_attempt(tx, account.email, origin)
        accounts.set_password(tx, account.id, new_hash, session)
        context.audit(tx, None)


def _own_account(context: ActionContext) -> Row:
    """Returns the caller's account. A key has none, not even its maker's."""
    with context.backend.database.read() as tx:
        account = tx.execute(schema.accounts.select().filter_by(id=context.caller.id)).first()
    if account is None:
        raise ForbiddenError("Only somebody who has logged in may change their account.")
    return account
