"""Conference platforms' own file formats.

A platform is one module here, and one line in `peerage.shared.api.extensions.PLATFORMS`. The
module, or a package of that name, has:

- `FORMATS`: the exports that it reads, as a list of `formats.Format`.
- `write(results)`: returns the files that the platform imports, as bytes by name.
- `RECOGNITION_ORDER`, optionally: the formats of a platform with a lower number are tried first.
  One that declares none comes last, so that it cannot take another platform's files.
- `TAKES_REMOVALS`, optionally: true if `write` puts `results.removed` in the platform's files.
- `GOES_BY_ADDRESS`, optionally: true if a reviewer with another address is a new person there.
- `TAKES_SENIORS`, optionally: true if `write` knows senior area chairs. Otherwise it gets none.
"""

from importlib import import_module
from typing import Any

from peerage.services.ingest.platforms.decisions import EARLY_REJECTIONS
from peerage.services.ingest.platforms.formats import Format
from peerage.shared.api import extensions

_LAST = 100  # the default RECOGNITION_ORDER

PLATFORMS: dict[str, Any] = {
    name: import_module(f"{__name__}.{name.replace('-', '_')}") for name in extensions.PLATFORMS
}


def all_formats() -> list[Format]:
    """Returns every platform's formats, in the order in which they are tried on a file."""
    platforms = sorted(
        PLATFORMS.values(), key=lambda each: getattr(each, "RECOGNITION_ORDER", _LAST)
    )
    return [EARLY_REJECTIONS, *(each for platform in platforms for each in platform.FORMATS)]


def takes_removals(name: str) -> bool:
    """Returns whether the platform's own files can take a reviewer off a paper."""
    return getattr(PLATFORMS[name], "TAKES_REMOVALS", False)


def goes_by_address(name: str) -> bool:
    """Returns whether the platform identifies reviewers by email address rather than by id."""
    return getattr(PLATFORMS[name], "GOES_BY_ADDRESS", False)


def takes_seniors(name: str) -> bool:
    return getattr(PLATFORMS[name], "TAKES_SENIORS", False)
