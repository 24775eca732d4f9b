import re
import shlex
import subprocess
import sys
import tomllib
from collections import Counter

import numpy as np
import pytest

from peerage.client import Client
from peerage.shared import synthetic
from peerage.shared.api.settings import Settings
from peerage.shared.runtime.config import Config
from peerage.shared.storage import schema
from tests.support import commands, interface, stacks
from tests.support.folders import imported, scores_csv
from tests.support.programs import CHECKOUT

PAGES = {path: path.read_text() for path in [CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md")]}
MANUAL = "\n".join(PAGES.values())


def examples(language):
    found = re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)
    assert found
    return found


@pytest.mark.parametrize("script", examples("python"))
def test_a_python_example_runs(script, tmp_path):
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.startswith("1 r1")


def test_the_curl_example_runs(embedded):
    [script] = [text for text in examples("sh") if "curl" in text]
    script = script.replace("http://127.0.0.1:8000", embedded.url)
    env = stacks.environment(api_key=embedded.new_key())
    printed = subprocess.check_output(["sh", "-ec", script], env=env, text=True)
    assert '"state":"succeeded"' in printed
    assert '"paper":"1","reviewer":"r1"' in printed


def test_the_clients_reference_is_current():
    advice = "run `python -m tests.support.interface`"
    assert interface.CLIENT.read_text() == interface.client_reference(), advice


def test_the_clients_reference_has_all_its_public_methods():
    listed = re.findall(r"^- `(\w+)\(", interface.client_reference(), re.MULTILINE)
    assert sorted(listed) == [name for name in dir(Client) if not name.startswith("_")]


def test_the_picture_of_the_schema_shows_real_tables_and_foreign_keys():
    [picture] = [text for text in examples("mermaid") if text.startswith("erDiagram")]
    tables = schema.metadata.tables
    for line in picture.splitlines()[1:]:
        parent, _, child, _, label = line.split(maxsplit=4)
        keys = {
            (key.referred_table.name, key.column_keys[-1])
            for key in tables[child].foreign_key_constraints
        }
        assert (parent, label) in keys, line


@pytest.mark.parametrize("command", re.findall("^peerage (run .*)", MANUAL, re.MULTILINE))
def test_a_command_runs(command, tmp_path, monkeypatch, warm_server):
    monkeypatch.chdir(tmp_path)
    synthetic.generate(6, publications=1).write(tmp_path / "my-conference")
    done = commands.peerage(*shlex.split(command))
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "results/decisions.csv").exists()


def test_the_second_days_commands_run(tmp_path):
    folder = synthetic.generate(6, publications=0).write(tmp_path / "my-conference")
    (folder / "meta_reviews.csv").unlink()
    reviews = "".join(f"{paper},r1,{paper}\n" for paper in range(2, 7))
    (folder / "reviews.csv").write_text(f"paper,reviewer,score\n{reviews}")
    scripts = re.findall(r"```sh\n(.*?)```", PAGES[CHECKOUT / "docs/changes.md"], re.DOTALL)
    command = f'peerage() {{ {shlex.join(stacks.PEERAGE)} "$@"; }}\n'
    printed = subprocess.check_output(
        ["sh", "-ec", command + "".join(scripts)], cwd=tmp_path, env=stacks.environment(), text=True
    )
    assert re.search(r"^removed,1,r\d+,reviewer,declined,.+\s+added,1,", printed, re.MULTILINE)
    assert printed.count(",reject,accept") == 1
    assert "0 pairs removed and 0 added" in printed


@pytest.mark.parametrize("text", examples("toml"))
def test_an_example_of_settings_is_valid(text):
    sections = {name: values for name, values in tomllib.loads(text).items() if name != "name"}
    assert Settings.model_validate(sections).chosen().keys() == sections.keys()


RECIPES = re.findall(
    r"## (.*?)\n.*?```toml\n(.*?)```", PAGES[CHECKOUT / "docs/recipes.md"], re.DOTALL
)


@pytest.mark.parametrize("settings", dict(RECIPES).values(), ids=dict(RECIPES))
def test_a_recipe_runs_and_keeps_its_hard_rules(settings, embedded):
    rng = np.random.default_rng(0)
    groups = ["first-timer", "senior", "author", "senior", "", "senior", "", "emergency"]
    reviewers = (f"r{n},r{n}@u{n}.example,{groups[n % 8]},R{n % 5}\n" for n in range(48))
    files = {
        "conference.toml": settings,
        "papers.csv": "id,authors\n" + "".join(f"p{n},r{n}@u{n}.example\n" for n in range(24)),
        "reviewers.csv": "id,email,groups,region\n" + "".join(reviewers),
        "scores.csv": scores_csv(rng.random((24, 48))),
        "bids.csv": "paper,reviewer,bid\n" + "".join(f"p{n},r30,eager\n" for n in range(12)),
    }
    with embedded.client() as client:
        conference = client.create_conference("Synthetic").id
        imported(client, conference, files)
        run = client.match(conference).wait()
        pairs = [(pair.paper, groups[int(pair.reviewer[1:]) % 8]) for pair in client.pairs(run)]
    wanted = tomllib.loads(settings)["matching"]
    assert len(pairs) == 24 * wanted["reviewers_per_paper"]
    assert all(n <= wanted.get("group_max", {}).get(g, 4) for (_, g), n in Counter(pairs).items())
    assert wanted.get("reserve_group") not in {group for _, group in pairs}
    assert (run.entropy is not None) == ("max_probability" in wanted)


def test_every_setting_and_variable_is_described():
    fields = (item for _, section in Settings() for item in type(section).model_fields.items())
    settings = [name for name, field in fields if not field.exclude]
    internal = "warm", "in_threads", "is_temporary", "link_token"
    variables = [f"PEERAGE_{name.upper()}" for name in Config.model_fields if name not in internal]
    assert [name for name in settings + variables if f"{name}`" not in MANUAL] == []


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    """Returns the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def is_broken(link, page):
    file, _, anchor = link.partition("#")
    target = page.parent / file if file else page
    return not target.exists() or (bool(anchor) and anchor not in anchors(target))


def test_links_lead_to_files_and_headings():
    pages = [*PAGES, CHECKOUT / "CHANGELOG.md", CHECKOUT / "CONTRIBUTING.md"]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\((?!http)([^)]+)", prose(page))
    ]
    assert any("#" in link for _, link in links)
    assert [f"{page.name}: {link}" for page, link in links if is_broken(link, page)] == []


def test_the_sources_links_lead_into_the_manual():
    patterns = "src/**/*.py", "services/**/*.py", "services/**/*.html", "shared/**/*.py", "*.yml"
    links = {
        link
        for pattern in patterns
        for file in CHECKOUT.glob(pattern)
        for link in re.findall(r"(?<![\w/])docs/\w+\.md(?:#[\w-]+)?", file.read_text())
    }
    assert links
    assert [link for link in links if is_broken(link, CHECKOUT / "README.md")] == []
