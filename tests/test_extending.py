"""A model, a solver, a platform or a check is one file and one name: the manual's examples."""

import re
import shutil

import pytest

from tests.services.scoring.jobs.test_scores import FILES
from tests.support import stacks
from tests.support.folders import scores_csv
from tests.support.programs import CHECKOUT

MANUAL = (CHECKOUT / "docs/extending.md").read_text()
MODULES = dict(re.findall(r"```py\n# (\S+)\n(.*?)```", MANUAL, re.DOTALL)) | {
    "services/scoring/models/initial/centroid.py": """
NEEDS_ENCODER = True

def score(study):
    return study.with_gaps(study.vectors[study.papers] @ (study.archives @ study.vectors).T)
"""
}
ENTRIES = {
    "INITIAL_MODELS": '"shared-words", "centroid"',
    "LEARNED_MODELS": '"own-level"',
    "OBJECTIVES": '"square-root": "Even scores"',
    "PLATFORMS": '"moss": PlatformInfo("Moss", "moss-assignments.csv")',
    "CHECKS": '"shouting": CheckInfo("Review in capitals", "decisions")',
}


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """A server that runs from a copy of the source, with the modules and their names added."""
    copy = tmp_path_factory.mktemp("checkout")
    for top in ("src", "services", "shared"):
        shutil.copytree(CHECKOUT / top, copy / top, symlinks=True)
    for path, source in MODULES.items():
        (copy / path).write_text(source)
    registry = copy / "shared/api/extensions.py"
    for name, entry in ENTRIES.items():
        registry.write_text(re.sub(rf"\n{name} = .", rf"\g<0>{entry}, ", registry.read_text()))
    with stacks.embedded(tmp_path_factory.mktemp("extended"), source=copy / "src") as stack:
        yield stack


@pytest.mark.parametrize(("model", "embeds"), [("shared-words", False), ("centroid", True)])
def test_an_initial_model_is_a_module_and_a_name(client, conference, upload, model, embeds):
    upload(FILES)
    run = client.score(conference, model=model).wait()
    assert (run.model, run.embeddings is not None) == (model, embeds)
    assert next(client.papers_for(conference, "eye")).paper == "vision"
    [compared] = client.evaluate(conference, models=[model], reference=model).wait().models
    assert compared.ndcg_at_5 == pytest.approx(1)


def test_a_learned_model_is_a_module_and_a_name(client, conference, upload):
    ratings = "paper,reviewer,expertise\nvision,eye,5\nsyntax,eye,1\nsyntax,ear,4\n"
    upload(FILES | {"expertise.csv": ratings})
    run = client.score(conference, model="own-level").wait()
    assert (run.model, run.self_assessments, list(run.regularisation)) == ("own-level", 3, ["bias"])
    assert run.embeddings  # for the model that it starts from


def test_a_solver_is_a_module_and_a_name(client, conference, upload):
    upload({"scores.csv": scores_csv([[1, 0.45], [0.5, 0.1]])})
    run = client.match(
        conference, reviewers_per_paper=1, max_load=1, objective="square-root"
    ).wait()
    assert {(pair.paper, pair.reviewer) for pair in client.pairs(run)} == {
        ("p0", "r1"),
        ("p1", "r0"),
    }
    assert (run.total, run.bound, run.costs["objective"]) == pytest.approx((0.95, 1.1, 0.15))


def test_a_check_is_a_module_and_a_name(client, conference, upload):
    upload({"reviews.csv": "paper,reviewer,score,text\np0,r0,1,NO\np0,r1,5,Yes"})
    client.check(conference).wait()
    assert [each.reviewer for each in client.findings(conference, check="shouting")] == ["r0"]


def test_a_platform_is_a_module_and_a_name(client, conference, upload):
    imported = upload({"from-moss.csv": "moss_id,title\np0,Ferns", "scores.csv": scores_csv([[1]])})
    assert imported.recognised["Moss papers"] == ["from-moss.csv"]
    client.match(conference, reviewers_per_paper=1)
    export = client.export(conference, "moss").wait()
    table = client.session.http.get(export.files["moss-assignments.csv"]).text
    assert table.split() == ["paper,reviewer", "p0,r0"]
