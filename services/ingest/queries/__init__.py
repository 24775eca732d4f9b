"""The ingest service's queries, which the gateway calls while a user waits."""

from peerage.services.ingest.queries import page_picture
from peerage.shared.api.findings import PagePictureQuery
from peerage.shared.runtime.rpc import QueryHandlers

HANDLERS: QueryHandlers = {PagePictureQuery: page_picture.draw}
