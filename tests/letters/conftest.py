"""Deployments that have a mail server."""

import pytest

from tests.support import mail, stacks
from tests.support.folders import imported
from tests.support.processes import until


@pytest.fixture(scope="package")
def mail_server():
    with mail.server() as mailbox:
        yield mailbox


@pytest.fixture
def mailbox(mail_server):
    mail_server.clear()
    return mail_server


@pytest.fixture(scope="package")
def embedded_with_mail(tmp_path_factory, mail_server):
    with stacks.embedded(tmp_path_factory.mktemp("mail"), **mail.settings(mail_server)) as stack:
        yield stack


@pytest.fixture(scope="package")
def distributed_with_mail(tmp_path_factory, mail_server, postgres, rabbitmq):
    """It has two gateways, which share one outbox."""
    folder, settings = tmp_path_factory.mktemp("mail"), mail.settings(mail_server)
    with stacks.distributed(folder, postgres, rabbitmq, twice=["gateway"], **settings) as stack:
        yield stack


@pytest.fixture
def stack(request, deployment, mailbox):
    return request.getfixturevalue(f"{deployment}_with_mail")


class Office:
    """A matched conference, and the ways to write to its people."""

    def __init__(self, client, files):
        self.client, self.id = client, client.create_conference("Synthetic Fern Days").id
        self.upload(mail.FOLDER | files)
        client.match(self.id).wait()

    def upload(self, files):
        imported(self.client, self.id, files, check=False)

    def configure(self, **sections):
        self.client.configure(self.id, sections)

    def draft(self, kind, **options):
        return self.client.draft_letters(self.id, kind, **options).wait()

    def drafts(self, kind, **options):
        return self.letters(self.draft(kind, **options))

    def letters(self, mailing):
        return {letter.email: letter for letter in self.client.letters(mailing)}

    def send(self, mailing, *letters):
        self.client.send_letters(mailing, *letters)
        return self.outcome(mailing)

    def outcome(self, mailing):
        """Waits until the outbox is empty, and returns how many letters are in each state."""
        status = self.client.mailing_status
        until(lambda: not status(mailing).states.keys() & {"queued", "sending"})
        return status(mailing).states

    def decide(self, reviews=mail.REVIEWS):
        self.upload({"reviews.csv": reviews})
        return self.client.decide(self.id, draws=100).wait()


@pytest.fixture
def office(client):
    return Office(client, {})
