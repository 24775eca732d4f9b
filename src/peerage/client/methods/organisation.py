"""The client's methods for an organisation's accounts, API keys and webhooks."""

from collections.abc import Iterator
from typing import Any

from peerage.client.base import BaseClient
from peerage.client.paths import api_path, path
from peerage.shared.api.access import Account, ApiKey, Invitation, Invitations, OpenInvitation
from peerage.shared.api.integration import Webhook


class OrganisationMethods(BaseClient):
    """Accounts, keys and webhooks.

    Only a key that an organizer has made can manage accounts and keys.
    """

    def accounts(self) -> Iterator[Account]:
        """Yields the accounts with which people log in to the organisation's console."""
        return self._list(Account, api_path("accounts"))

    def remove_account(self, account: str) -> None:
        """Deletes an account by its id, with its API keys and the invitations that it made."""
        self.session.call("DELETE", api_path("accounts", account))

    def invitations(self) -> Iterator[OpenInvitation]:
        """Yields the addresses that were invited to make an account and have not used the link."""
        return self._list(OpenInvitation, api_path("invitations"))

    def invite(self, email: str, *, organizer: bool = False) -> Invitation:
        """Makes a link that creates an account, or resets its password."""
        body = {"email": email, "organizer": organizer}
        return self._post(Invitation, api_path("invitations"), json=body)

    def invite_committee(self, conference: str) -> list[Invitation]:
        """Makes a link for each committee member who has an address and no account."""
        return self._post(Invitations, path(conference, "invitations")).items

    def withdraw_invitation(self, email: str) -> None:
        """Cancels the unused link with which this address could make an account."""
        self.session.call("DELETE", api_path("invitations", email))

    def hand_over(self, conference: str, email: str) -> None:
        """Makes another organizer the conference's owner."""
        self.session.call("PUT", path(conference, "owner"), json={"email": email})

    def api_keys(self) -> Iterator[ApiKey]:
        """Yields the organisation's API keys, without their secrets."""
        return self._list(ApiKey, api_path("keys"))

    def create_key(self, name: str, **limits: Any) -> ApiKey:
        """Makes a key, and returns it with its secret. `limits` are the fields of NewApiKey."""
        return self._post(ApiKey, api_path("keys"), json={"name": name, **limits})

    def revoke_key(self, key: str) -> None:
        """Revokes an API key by its id, so that requests with it are refused."""
        self.session.call("DELETE", api_path("keys", key))

    def create_webhook(self, url: str, **options: Any) -> Webhook:
        """Adds a webhook, and returns it with its secret. It takes `events` and `conference_id`."""
        return self._post(Webhook, api_path("webhooks"), json={"url": url, **options})

    def webhooks(self) -> Iterator[Webhook]:
        """Yields the organisation's webhooks, which are the URLs that are told when a job ends."""
        return self._list(Webhook, api_path("webhooks"))

    def resume_webhook(self, webhook: str) -> Webhook:
        """Takes over a webhook that was suspended when the organizer who made it was removed."""
        return self._post(Webhook, api_path("webhooks", webhook, "resume"))

    def delete_webhook(self, webhook: str) -> None:
        """Deletes a webhook by its id, so that nothing more is posted to its URL."""
        self.session.call("DELETE", api_path("webhooks", webhook))
