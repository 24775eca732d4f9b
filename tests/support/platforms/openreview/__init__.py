"""A synthetic OpenReview venue that behaves as the site's public source says the site does.

Comments name their sources. A bare path is a file of openreview-py 2.9.1, under `openreview/` or
`tests/`. Other paths start with their repository: openreview-matcher, openreview-web,
openreview-expertise, or "docs" for openreview/openreview. The API server's source is closed, so
whatever the server itself does is marked "Inferred". Nothing was compared with a real venue.
An error has the site's status and name, but our own wording.

invitations.py  the venue's names, its invitations, and the checks against them
venue.py        committees, papers, groups, replies and edges, which a test sets up and inspects
assignments.py  what runs before and after one assignment edge is posted
matcher.py      the Deploy and Undeploy buttons
access.py       the clock, log-ins, rate limits and faults
server.py       HTTP
api.py          the endpoints
"""

from tests.support.platforms.openreview.api import OpenReview
from tests.support.platforms.openreview.invitations import (
    AREA_CHAIRS,
    CHAIRS,
    REVIEWERS,
    SENIORS,
    VENUE,
    RefusedError,
)

__all__ = ["AREA_CHAIRS", "CHAIRS", "REVIEWERS", "SENIORS", "VENUE", "OpenReview", "RefusedError"]
