"""Writing a letter as an e-mail, and handing it to a mail server over SMTP."""

import re
from contextlib import suppress
from email.charset import QP, Charset
from email.header import Header
from email.mime.text import MIMEText
from email.policy import compat32
from email.utils import formataddr, formatdate
from ipaddress import ip_address
from typing import TYPE_CHECKING, Literal, NamedTuple
from urllib.parse import unquote, urlsplit

from peerage.shared.api.letters import Letter
from peerage.shared.domain.addresses import is_address
from peerage.shared.domain.letter_templates import one_line
from peerage.shared.runtime.config import MailConfig

if TYPE_CHECKING:
    import aiosmtplib

TIMEOUT_SECONDS = 30  # for each step of a delivery

_PORTS = {"smtp": 587, "smtps": 465, "smtp+plain": 25}
_LOCAL_PART = re.compile(r"[\w!#$%&'*+/=?^`{|}~-]+(\.[\w!#$%&'*+/=?^`{|}~-]+)*", re.ASCII)
_UTF8 = Charset("utf-8")
_UTF8.header_encoding = _UTF8.body_encoding = QP
_CLOSING = 421  # The server is going down, which says nothing of the letter.


class Delivery(NamedTuple):
    """What became of one attempt. After `later` and `no_server`, the letter has not gone."""

    result: Literal["sent", "failed", "later", "no_server", "unsure"]
    text: str


def deliverable(address: str) -> str | None:
    """Returns an address as SMTP takes it, or None if it is malformed or not ASCII before the @."""
    local, _, host = address.rpartition("@")
    if is_address(address) and _LOCAL_PART.fullmatch(local) and "=?" not in local:
        with suppress(UnicodeError):
            return f"{local}@{host.encode('idna').decode()}"
    return None


def message(letter: Letter, sender: str) -> bytes:
    """Returns a letter as a plain-text e-mail. Its address must be `deliverable`."""
    mail = MIMEText(letter.body, "plain", _UTF8)  # type: ignore[arg-type]
    mail["From"] = _mailbox(letter.sender_name, sender)
    mail["To"] = _mailbox(letter.name, letter.email)
    if reply_to := deliverable(letter.reply_to):
        mail["Reply-To"] = reply_to
    subject = one_line(letter.subject)
    # A reader would decode a text that looks like an encoded word, unless that is encoded itself.
    is_plain = subject.isascii() and "=?" not in subject and len(subject) < 900
    mail["Subject"] = (
        subject if is_plain else Header(subject, _UTF8, header_name="Subject").encode()
    )
    mail["Date"] = formatdate(usegmt=True)
    mail["Message-ID"] = f"<{letter.id}@{sender.rpartition('@')[2]}>"
    mail["Auto-Submitted"] = "auto-generated"
    return mail.as_bytes(policy=compat32.clone(linesep="\r\n"))


def _mailbox(name: str, address: str) -> str:
    shown = "" if "=?" in name else one_line(name)[:200]
    return formataddr((shown, deliverable(address) or address), _UTF8)


class Mailer:
    """Sends letters one after another over one connection, which it opens when it needs it."""

    def __init__(self, config: MailConfig) -> None:
        self._url, self._sender = urlsplit(config.smtp_url or ""), config.sender
        self._smtp: aiosmtplib.SMTP | None = None

    async def send(self, letter: Letter) -> Delivery:
        from aiosmtplib import SMTPException, SMTPRecipientRefused, SMTPResponseException

        if (address := deliverable(letter.email)) is None:
            return Delivery("failed", "The address is not one that mail can be sent to")
        content = message(letter, self._sender)
        try:
            smtp = await self._ready()
            await smtp.mail(self._sender)
            await smtp.rcpt(address)
        except SMTPRecipientRefused as refusal:
            return _refused(refusal.code, refusal.message)
        except (SMTPException, OSError, ValueError) as error:
            self.close()
            return Delivery("no_server", f"{self._url.hostname}: {error}")
        try:
            return Delivery("sent", (await smtp.data(content)).message)
        except SMTPResponseException as refusal:
            return _refused(refusal.code, refusal.message)
        except (SMTPException, OSError) as error:
            self.close()
            return Delivery("unsure", f"The connection broke while it was being sent: {error}")

    def close(self) -> None:
        if self._smtp:
            self._smtp.close()
        self._smtp = None

    async def _ready(self) -> "aiosmtplib.SMTP":
        """Returns a connection with no letter under way. Certificates are always verified."""
        from aiosmtplib import SMTP, SMTPException

        if self._smtp:
            with suppress(SMTPException, OSError):  # Servers close a connection after a while.
                await self._smtp.rset()
                return self._smtp
            self.close()
        url = self._url
        is_local = _is_loopback(url.hostname or "")
        self._smtp = SMTP(
            hostname=url.hostname,
            port=url.port or _PORTS[url.scheme],
            username=unquote(url.username) if url.username else None,
            password=unquote(url.password) if url.password else None,
            use_tls=url.scheme == "smtps",
            start_tls=url.scheme == "smtp" and (None if is_local else True),  # None: if offered
            timeout=TIMEOUT_SECONDS,
        )
        await self._smtp.connect()
        return self._smtp


def _refused(code: int, text: str) -> Delivery:
    if code == _CLOSING:
        return Delivery("no_server", f"{code} {text}")
    if not 400 <= code < 600:
        return Delivery("unsure", f"The server's answer made no sense: {text}")
    return Delivery("later" if code < 500 else "failed", f"{code} {text}")


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"
