import importlib
import pickle
import subprocess
import sys

import pytest

from peerage.moved import MOVED


def find(path):
    module, _, name = path.partition(":")
    module = importlib.import_module(f"peerage.{module}")
    return getattr(module, name) if name else module


@pytest.mark.parametrize(("old", "new"), MOVED.items())
def test_an_old_path_leads_to_the_very_objects_of_the_new_one(old, new):
    if ":" in old:
        assert find(old) is find(new)
    else:
        public = {name: value for name, value in vars(find(new)).items() if name[0] != "_"}
        plain = {name: value for name, value in public.items() if f"{old}.{name}" not in MOVED}
        assert {name for name in plain if getattr(find(old), name) is not plain[name]} == set()


def test_every_form_of_import_works_in_a_new_process():
    script = """
import peerage.shared.catalogue.versions
from peerage.shared import schema
from peerage.shared.catalogue import corpus
from peerage.shared.events import *
from peerage.shared.errors import Findings
print(peerage.shared.catalogue.versions.advance.__name__, schema.papers, end=" ")
print(corpus.load.__name__, Event.__name__)
"""
    printed = subprocess.check_output([sys.executable, "-W", "error", "-c", script], text=True)
    assert printed == "advance papers load Event\n"


def test_an_object_that_a_release_pickled_is_loaded():
    scope = pickle.loads(b"cpeerage.shared.scope\nScope\n(Vo\nVc\ntR.")
    assert (scope.organisation, scope.conference) == ("o", "c")


def test_a_name_that_never_was_is_an_import_error():
    with pytest.raises(ImportError):
        from peerage.shared.errors import Nothing  # noqa: F401
