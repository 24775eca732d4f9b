"""The URL paths of the REST API."""

from urllib.parse import quote

from peerage.shared.api.results import COLLECTIONS, Run
from peerage.shared.errors import BadInputError, shown


def path(conference: str, *segments: str) -> str:
    """Returns the URL path of something in a conference, with each segment escaped."""
    return api_path("conferences", conference, *segments)


def api_path(*segments: str) -> str:
    """Returns the URL path of these segments under /v1, with each segment escaped."""
    escaped = (quote(segment, safe="") for segment in segments)
    # A segment of dots alone is escaped too, or it would be resolved as "." or "..".
    return "/v1/" + "/".join(
        part if part.strip(".") else part.replace(".", "%2E") for part in escaped
    )


def collection_of(kind: type[Run]) -> str:
    """Returns the segment under which a kind of run is listed, such as `assignments`."""
    [collection] = (each.path for each in COLLECTIONS.values() if each.model is kind)
    return collection


def model_of(collection: str) -> type[Run]:
    """Returns the kind of run that is listed under a segment, such as `assignments`."""
    models = {each.path: each.model for each in COLLECTIONS.values()}
    if collection not in models:
        raise BadInputError(f"No runs are called {shown(collection)}; try {', '.join(models)}.")
    return models[collection]
