"""The client against a newer server, whose replies say more than it knows."""

import inspect
import json
import typing
import zipfile

import httpx
import pytest
from pydantic import BaseModel

import peerage.client
from peerage.client import Client, MatchingSettings, PeerageError
from tests.release.freeze import DATA


@pytest.fixture
def run():
    """A reply with an assignment."""
    with zipfile.ZipFile(min(DATA.iterdir()) / "sqlite.zip") as archive:
        replies = json.loads(archive.read("contents.json"))["settled"]["replies"]
    return next(reply for url, reply in replies.items() if url.endswith("assignments/current"))


def answering(*replies):
    remaining = iter(replies)
    transport = httpx.MockTransport(lambda _: httpx.Response(200, json=next(remaining)))
    return Client("http://server.example", "key", transport=transport)


def test_unknown_fields_are_left_out_at_every_depth(run):
    settings = run["settings"] | {"sparkle": 0.2}
    newer = answering(run | {"stale": [], "settings": settings}).assignment("c")
    assert newer == answering(run).assignment("c")


def test_unknown_values_are_kept_and_the_rest_is_still_typed(run):
    run["status"] = "approximate"
    run["settings"] |= {"distinct": ["country"], "max_probability": 0.5, "objective": "fair"}
    run["changes"][0]["role"] = "senior_area_chair"
    newer = answering(run).assignment("c")
    assert (newer.status, newer.settings.distinct) == ("approximate", ["country"])
    assert newer.changes[0].role == "senior_area_chair"
    assert isinstance(newer.settings, MatchingSettings)
    assert newer.created_at.year == int(run["created_at"][:4])
    assert {type(load) for load in newer.loads} == {int}


def test_a_job_of_an_unknown_kind_is_waited_for_through_an_unknown_state(run):
    job = {"id": "j", "conference": "c", "kind": "pull", "state": "paused", "progress": 0}
    job |= {"step": "", "failures": 0, "created_at": run["created_at"]}
    job |= dict.fromkeys(("error", "result", "parent", "started_at", "finished_at"))
    ended = job | {"state": "succeeded", "result": "/run", "finished_at": run["created_at"]}
    assert answering(job, job, ended, run).match("c").wait().id == run["id"]


def test_a_reply_that_is_something_else_is_an_error():
    with pytest.raises(PeerageError, match="not a Conference"):
        answering({"hello": "world"}).conference("c")


def test_a_request_stays_strict():
    with pytest.raises(ValueError, match="sparkle"):
        MatchingSettings(sparkle=0.2)


def models_in(annotation):
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        yield annotation
        for field in annotation.model_fields.values():
            yield from models_in(field.annotation)
    for argument in typing.get_args(annotation):
        yield from models_in(argument)


def test_every_type_that_the_client_returns_is_exported():
    methods = [method for name, method in inspect.getmembers(Client) if not name.startswith("_")]
    returned = {model for m in methods for model in models_in(typing.get_type_hints(m)["return"])}
    exported = {getattr(peerage.client, name) for name in peerage.client.__all__}
    assert len(returned) > 40
    assert returned - exported == set()


def test_the_client_has_no_public_name_outside_its_list():
    names = {name for name, value in vars(peerage.client).items() if not inspect.ismodule(value)}
    assert {name for name in names if not name.startswith("_")} == set(peerage.client.__all__)
