"""A letter as an e-mail, and the connection to the mail server."""

import asyncio
import email.policy
import ssl
from datetime import UTC, datetime

import pytest
import trustme
from aiosmtpd.smtp import AuthResult
from hypothesis import example, given, settings
from hypothesis import strategies as st

from peerage.shared.api.letters import Letter
from peerage.shared.domain.letter_templates import one_line
from peerage.shared.errors import DeploymentError
from peerage.shared.runtime import mail as smtp
from peerage.shared.runtime.config import MailConfig
from tests.support import mail
from tests.support.processes import LOOPBACK

_HEADERS = "Content-Type MIME-Version Content-Transfer-Encoding From To Subject Date Message-ID"


def letter(text="Ferns"):
    return Letter(
        **dict.fromkeys(("name", "sender_name", "subject"), text),
        **dict.fromkeys(("kind", "reply_to", "outcome"), ""),
        id="ltr_1",
        email="ada@u.example",
        body=f"{one_line(text)}\n.\nFrom here on\n",
        facts={},
        state="draft",
        changed_at=datetime.now(UTC),
    )


def send(url):
    async def once():
        mailer = smtp.Mailer(MailConfig(smtp_url=url))
        try:
            return await mailer.send(letter())
        finally:
            transport = mailer._smtp and mailer._smtp.transport
            socket = transport and transport.get_extra_info("socket")
            mailer.close()
            while socket and socket.fileno() != -1:  # TLS needs the loop for its goodbye.
                await asyncio.sleep(0.01)

    return asyncio.run(once())


@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=120))
@example("Ferns\r\nBcc: spy@x.example")
@example('Quill, Ada" <spy@x.example>, "')
@example("=?utf-8?q?Decoded?=")
@settings(max_examples=100, derandomize=True, deadline=None)
def test_any_title_or_name_stays_text(text):
    written = smtp.message(letter(text), "chairs@c.example")
    read = email.message_from_bytes(written, policy=email.policy.default)
    assert read.keys() == [*_HEADERS.split(), "Auto-Submitted"]
    assert [each.addr_spec for each in read["To"].addresses] == ["ada@u.example"]
    assert [each.addr_spec for each in read["From"].addresses] == ["chairs@c.example"]
    assert read["Subject"].strip() == one_line(text)
    assert read.get_content().replace("\r\n", "\n") == letter(text).body


@pytest.mark.parametrize(("scheme", "option"), [("smtp", "tls_context"), ("smtps", "ssl_context")])
@pytest.mark.filterwarnings("ignore:Requiring AUTH", "ignore:Session.login_data")
def test_a_password_goes_only_to_a_server_whose_certificate_is_trusted(
    scheme, option, tmp_path, monkeypatch
):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(LOOPBACK).configure_cert(context)
    logins = []

    def admit(server, session, envelope, mechanism, login):
        logins.append(tuple(login))
        return AuthResult(success=True)

    options = {option: context, "authenticator": admit, "auth_require_tls": scheme == "smtp"}
    with mail.server(**options) as mailbox:
        url = mailbox.url.replace("smtp://", f"{scheme}://pc%40c.example:p%2Fw@")
        refused = send(url)
        assert (refused.result, logins, mailbox.received) == ("no_server", [], [])
        assert ("CERTIFICATE_VERIFY_FAILED" in refused.text, "p/w" in refused.text) == (True, False)
        authority.cert_pem.write_to_path(tmp_path / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        assert (send(url).result, logins) == ("sent", [(b"pc@c.example", b"p/w")])
    assert "<pc@c.example>" in mailbox.to("ada@u.example")[0]["From"]


def test_a_server_on_another_host_must_offer_tls(monkeypatch):
    monkeypatch.setattr(smtp, "_is_loopback", lambda host: False)
    with mail.server() as mailbox:
        assert (send(mailbox.url).result, mailbox.received) == ("no_server", [])
        assert send(mailbox.url.replace("smtp", "smtp+plain")).result == "sent"


@pytest.mark.parametrize(
    "url", ["smpt://u:secret@h", "smtp+plain://u:secret@h", "smtp://u:secret@h:port", "h:25"]
)
def test_a_mistyped_url_is_refused_without_its_password(url):
    with pytest.raises(DeploymentError, match="PEERAGE_SMTP_URL") as refusal:
        MailConfig.load(smtp_url=url)
    assert "secret" not in str(refusal.value)
