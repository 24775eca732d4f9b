"""The deployment's configuration. A conference's own settings are in `api.settings`."""

import math
import os
import re
import stat
from contextlib import suppress
from ipaddress import ip_network
from pathlib import Path
from typing import Self
from urllib.parse import unquote, urlsplit

from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from peerage.shared.api.settings.scoring import DEFAULT_ENCODER
from peerage.shared.domain.addresses import is_address
from peerage.shared.domain.affinity import MOST_PAIRS
from peerage.shared.errors import DeploymentError, explain
from peerage.shared.storage.blobs import Blobs, open_blobs
from peerage.shared.storage.database import Database

GB = 2**30
_NOT_FROM_THE_ENVIRONMENT = {"in_threads": (), "is_temporary": False, "link_token": ""}
_NO_CACHE = "none"


class MailConfig(BaseSettings):
    """How mail is sent. Each field is read from the variable `PEERAGE_<FIELD>`."""

    model_config = SettingsConfigDict(env_prefix="PEERAGE_", env_ignore_empty=True, frozen=True)

    smtp_url: str | None = Field(None, repr=False)
    mail_from: str | None = None
    mails_per_second: float = Field(5, gt=0)
    mail_retry_seconds: float = Field(30, gt=0)

    @property
    def sender(self) -> str:
        """The address that letters come from: `mail_from`, or else the login if it is one."""
        url = urlsplit(self.smtp_url or "")
        login = unquote(url.username or "")
        return self.mail_from or (login if is_address(login) else "peerage@localhost")

    @field_validator("smtp_url")
    @classmethod
    def _is_of_a_mail_server(cls, given: str | None) -> str | None:
        with suppress(ValueError):  # The error must not quote the URL, which may have a password.
            url = urlsplit(given or "")
            is_known = url.scheme in ("smtp", "smtps") or (
                url.scheme == "smtp+plain" and not url.username
            )
            if given is None or (is_known and url.hostname and url.port != 0):
                return given
        raise ValueError(
            "should be smtp://USER:PASSWORD@HOST:PORT, the same with smtps://, or, without TLS and "
            "so without a login, smtp+plain://HOST:PORT"
        )

    @field_validator("mail_from")
    @classmethod
    def _is_an_address(cls, given: str | None) -> str | None:
        if given and not (given.isascii() and re.fullmatch(r"[^\s<>@]+@[\w.-]+", given)):
            raise ValueError("should be a bare address, such as chairs@example.org")
        return given

    @classmethod
    def load(cls, **values: object) -> Self:
        """Reads the environment, under these values. A wrong variable is a DeploymentError."""
        try:
            return cls(**values)  # type: ignore[arg-type]
        except ValidationError as invalid:
            reasons = [
                f"PEERAGE_{e['loc'][0]}".upper() + f": {explain(e)}" for e in invalid.errors()
            ]
            raise DeploymentError("; ".join(reasons)) from None


class Config(MailConfig):
    """The configuration of a process. Each field is read from the variable `PEERAGE_<FIELD>`."""

    database_url: str = Field(repr=False)
    blob_url: str
    amqp_url: str | None = Field(None, repr=False)
    operator_token: str | None = Field(None, repr=False)
    advertised_url: str | None = None

    slots: int = Field(1, ge=1)
    threads: int = Field(1, ge=1)
    encoders: str = DEFAULT_ENCODER
    feature_cache: str = _NO_CACHE
    max_attempts: int = Field(3, ge=1)
    lease_seconds: float = Field(30, gt=0)
    backoff_seconds: float = Field(2, ge=0)
    announce_seconds: float = Field(15, gt=0)

    requests_per_second: float = Field(500, gt=0)
    webhook_backoff_seconds: float = Field(5, ge=0)
    public_url: str | None = None

    pdf_seconds: float = Field(60, gt=0)
    pdf_memory_bytes: int = Field(2 * GB, gt=0)

    allowed_networks: str = ""
    crawl_seconds: float = Field(300, gt=0)
    crawl_delay_seconds: float = Field(1, ge=0)
    semantic_scholar_key: str | None = Field(None, repr=False)
    semantic_scholar_url: str = "https://api.semanticscholar.org"
    dblp_url: str = "https://dblp.org"
    dblp_dump: str | None = None
    google_scholar_url: str = "https://scholar.google.com"

    max_upload_bytes: int = Field(16 * GB, gt=0)
    max_unpacked_bytes: int = Field(64 * GB, gt=0)
    max_json_bytes: int = Field(GB // 4, gt=0)
    max_json_objects: int = Field(5_000_000, gt=0)
    max_pairs: int = Field(MOST_PAIRS, gt=0)
    job_seconds: float = Field(7200, gt=0)
    requests_at_once: int = Field(4, ge=1)
    blob_grace_seconds: float = Field(3600, ge=0)

    # These are set by the code that starts a process, and not by operators.
    warm: tuple[str, ...] = ()  # services that start a child before their first job
    in_threads: tuple[str, ...] = ()  # services whose jobs run without a child process
    is_temporary: bool = False  # The store ends with the process, so it need not survive a crash.
    link_token: str = Field("", repr=False)  # marks an upload that lists files on this machine

    @property
    def cache_folder(self) -> Path | None:
        """Where embeddings outlast a temporary store, if anywhere."""
        return None if self.feature_cache == _NO_CACHE else Path(self.feature_cache, "features")

    @field_validator("allowed_networks")
    @classmethod
    def _are_networks(cls, listed: str) -> str:
        return " ".join(
            str(ip_network(part, strict=False)) for part in listed.replace(",", " ").split()
        )

    def open_database(self) -> Database:
        return Database(self.database_url, is_durable=not self.is_temporary)

    def open_blobs(self, organisation: str) -> Blobs:
        return open_blobs(self.blob_url, organisation, is_durable=not self.is_temporary)

    @classmethod
    def embedded(cls, data: Path, *, is_temporary: bool = False) -> "Config":
        """Returns the configuration of the embedded store in the folder `data`.

        It uses SQLite, a folder of blobs and in-process events, whatever URLs the environment sets.
        Only a temporary store uses the user's cache, as erasing a conference would not reach it.
        """
        data = data.resolve()
        _make_private(data)
        cores = os.cpu_count() or 1
        return cls.load(
            **_NOT_FROM_THE_ENVIRONMENT | {"is_temporary": is_temporary},
            database_url=f"sqlite:///{data / 'peerage.db'}",
            blob_url=(data / "blobs").as_uri(),
            amqp_url=None,
            encoders=os.environ.get("PEERAGE_ENCODERS") or "*",
            slots=os.environ.get("PEERAGE_SLOTS") or min(4, cores),
            threads=os.environ.get("PEERAGE_THREADS") or math.ceil(cores / 4),
            feature_cache=_users_cache() if is_temporary else _NO_CACHE,
        )

    @classmethod
    def distributed(cls) -> "Config":
        """Reads the configuration from the environment, which must also name a broker."""
        config = cls.load(**_NOT_FROM_THE_ENVIRONMENT, feature_cache=_NO_CACHE)
        if config.amqp_url is None:
            raise DeploymentError("PEERAGE_AMQP_URL: a value is required")
        return config


def _users_cache() -> str:
    import platformdirs

    return os.environ.get("PEERAGE_FEATURE_CACHE") or platformdirs.user_cache_dir("peerage")


def _make_private(data: Path) -> None:
    """Creates a store's folder if need be, and makes it unreadable to the machine's other users."""
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(PermissionError):  # Another user owns the folder.
        # Leave shared folders, such as /tmp, as they are.
        if not data.stat().st_mode & stat.S_ISVTX:
            data.chmod(0o700)
    with suppress(PermissionError):
        (data / "blobs").mkdir(exist_ok=True)
        (data / "blobs").chmod(0o700)
        # Opening and closing an existing database would drop this process's locks on it.
        if not (data / "peerage.db").exists():
            (data / "peerage.db").touch(0o600)
        for file in data.glob("peerage.db*"):  # SQLite gives its later files the database's mode.
            with suppress(FileNotFoundError):
                file.chmod(0o600)
