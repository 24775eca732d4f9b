"""Everything that a key can read about a conference, in a form that can be compared."""

import csv
import hashlib
import io
import re

from peerage.client.paths import path

_RECORDS = (
    "papers reviewers archives bids expertise conflicts assigned declines proposed reviews "
    "meta-reviews cleared apart"
).split()
# The kinds of run, each with its tables.
_RUNS = {
    **dict.fromkeys(("imports", "harvests", "scores", "evaluations", "audits", "exports"), ()),
    "elicitations": ("pairs",),
    "assignments": ("pairs",),
    "decisions": ("papers", "discussion", "reviews", "biases"),
}


def urls(client, conference, webhook):
    base = path(conference)
    yield from (base, f"{base}/inventory", f"{base}/jobs", f"{base}/overrides")
    yield from (f"{base}/assignments/current", f"{base}/papers/1/reviewers")
    yield from ("/v1/audit-log", "/v1/webhooks", f"/v1/webhooks/{webhook}/deliveries")
    for kind in _RECORDS:
        yield from (f"{base}/{kind}", f"{base}/{kind}.csv")
    for kind, tables in _RUNS.items():
        yield f"{base}/{kind}"
        for run in client.session.items(f"{base}/{kind}"):
            yield from (f"{base}/{kind}/{run['id']}/{table}" for table in tables)
            # A workbook holds the time at which it was downloaded.
            yield from (url for url in run["files"].values() if not url.endswith(".xlsx"))


def read(client, url):
    """JSON as it is, a table as its rows, and any other file as its digest."""
    reply = client.session.http.get(url, params={"limit": 1000}).raise_for_status()
    if reply.headers["Content-Type"].startswith("application/json"):
        return reply.json()
    if url.endswith(".csv"):
        return list(csv.DictReader(io.StringIO(reply.text)))
    return hashlib.sha256(reply.content).hexdigest()


def outcome(client, job):
    """How a job ended, with the main figures of its run."""
    job = client.session.call("GET", f"/v1/jobs/{job}", params={"wait": 60})
    run = client.session.call("GET", job["result"]) if job["result"] else {}
    figures = {name: run[name] for name in ("papers", "pairs", "accepted") if name in run}
    if run.get("total") is not None:
        figures["total"] = round(run["total"], 3)
    if job["kind"] == "import":
        figures["changes"] = run.get("changes")
    return {"kind": job["kind"], "state": job["state"], "files": [*run.get("files", ())]} | figures


def losses(before, now, where=""):
    """The places where `now` lacks or changes a part of `before`. It may have further fields."""
    if isinstance(before, dict) and isinstance(now, dict):
        for key, value in before.items():
            if key == "message" and "/stale/" in where:
                continue  # It is not stored: it is worded when it is read. Its `kind` is compared.
            yield from losses(value, now.get(key, "nothing"), f"{where}/{key}")
    elif where.endswith("/files") and isinstance(before, list) and isinstance(now, list):
        yield from (f"{where}: {name} has gone" for name in before if name not in now)
    elif isinstance(before, list) and isinstance(now, list) and len(before) == len(now):
        for position, (old, new) in enumerate(zip(before, now, strict=True)):
            yield from losses(old, new, f"{where}/{position}")
    elif before != now and not _is_rounded(before, now, where):
        yield f"{where}: {before!r} has become {now!r}"


def _is_rounded(before, now, where):
    """Whether a cell of a result table is the earlier number, to that table's decimals or more."""
    table = re.search(r"/(assignments|decisions)/[^/]+/files/\w+\.(csv|xlsx)/", where)
    if not table:
        return False
    try:
        old, new = float(before), float(now)
    except (TypeError, ValueError):
        return False
    least = 6 if table[1] == "assignments" else 4
    return any(round(old, decimals) == new for decimals in range(least, 30))
