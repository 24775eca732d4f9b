"""Content-addressed storage for whatever is too large for a row or a message.

Blobs are kept apart by organisation, so that a hit reveals nothing about another's files.
"""

from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from peerage.shared.errors import DeploymentError
from peerage.shared.storage.blobs.base import Blobs, digest_of
from peerage.shared.storage.blobs.folder import FolderBlobs

__all__ = ["Blobs", "digest_of", "open_blobs"]


def open_blobs(url: str, organisation: str) -> Blobs:
    """Opens an organisation's blobs in the folder or the bucket that the URL names."""
    parts = urlsplit(url)
    if parts.scheme == "s3":
        from peerage.shared.storage.blobs.s3 import S3Blobs

        return S3Blobs(url, organisation)
    if parts.scheme == "file" and parts.netloc in ("", "localhost"):
        return FolderBlobs(Path(url2pathname(parts.path), organisation))
    if Path(url).is_absolute():
        return FolderBlobs(Path(url, organisation))
    raise DeploymentError("PEERAGE_BLOB_URL must be like file:///var/lib/peerage or s3://bucket")
