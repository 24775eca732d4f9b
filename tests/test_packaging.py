import os
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from itertools import chain

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from peerage.shared.api.jobs import WORKERS
from tests.support import programs
from tests.support.programs import CHECKOUT

ISOLATED = sys.executable, "-S"  # Without `site`, the checkout's editable install is out of sight.


@pytest.fixture
def installed(tmp_path):
    """Unpacks the wheel in `site`, and returns an environment in which only that is seen."""
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        tops = {name.split("/")[0] for name in wheel.namelist()}
        wheel.extractall(tmp_path / "site")
    assert {top for top in tops if not top.endswith(".dist-info")} == {"peerage"}
    path = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    return os.environ | {"PYTHONPATH": path, "XDG_CACHE_HOME": str(tmp_path / "cache")}


def test_the_wheel_has_one_top_level_package_and_runs_the_demo(installed, tmp_path):
    demo = [*ISOLATED, "-m", "peerage", "demo", "--papers", "5", "--out", "out"]
    subprocess.run(demo, cwd=tmp_path, env=installed, check=True, capture_output=True)
    assert (tmp_path / "out/report.html").exists()
    assert not (tmp_path / "cache/peerage/compiled").exists()


def test_compiled_code_is_kept_outside_the_installation_or_nowhere(installed, tmp_path):
    script = (
        "import numpy as np; from peerage.services.matching.solvers import paths, problem;"
        "one = np.ones(2, int); scores = np.eye(2, dtype='f4');"
        "print(paths.solve(problem.Problem(scores, one, 0 * one, one)).pairs)"
    )

    def solve():
        command = [*ISOLATED, "-B", "-c", script]
        return subprocess.check_output(command, cwd=tmp_path, env=installed, text=True)

    # Not even root can make a folder where there is a file.
    (tmp_path / "site/peerage/services/matching/solvers/__pycache__").touch()
    (tmp_path / "cache").touch()
    assert solve() == "[0 3]\n"
    (tmp_path / "cache").unlink()
    assert solve() == "[0 3]\n"
    assert list((tmp_path / "cache/peerage/compiled").rglob("paths._fill*.nbc"))


def test_help_imports_nothing_heavy():
    script = "import sys, peerage.cli; print({'numpy', 'sqlalchemy', 'fastapi'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_compose_file_is_valid_and_has_no_default_secret():
    command = [programs.require("docker-compose"), "--env-file", os.devnull, "config"]
    bare = {"PATH": os.environ["PATH"]}
    secrets = dict.fromkeys(("POSTGRES_PASSWORD", "RABBITMQ_PASSWORD"), "secret")
    assert subprocess.run(command, cwd=CHECKOUT, env=bare, capture_output=True).returncode != 0
    services = yaml.safe_load(subprocess.check_output(command, cwd=CHECKOUT, env=bare | secrets))
    services = services["services"]
    assert [services[name]["command"][:2] for name in ("gateway", *WORKERS)] == [
        ["service", n] for n in ("gateway", *WORKERS)
    ]
    assert [name for name, service in services.items() if "ports" in service] == ["gateway"]


def test_the_lock_pins_every_dependency_and_names_no_index():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    wanted = chain(project["dependencies"], *project["optional-dependencies"].values())
    lines = (CHECKOUT / "requirements.lock").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    assert all(str(pin.specifier).startswith("==") and not pin.url for pin in pins)
    for each in (Requirement(line) for line in wanted if not line.startswith("peerage")):
        own = [pin for pin in pins if pin.name == canonicalize_name(each.name)]
        assert own, each
        assert all(str(pin.specifier)[2:] in each.specifier for pin in own), each


def test_a_conference_runs_without_the_calls_that_windows_lacks(tmp_path):
    """Each of our processes is told that it is on Windows, and has those calls taken away."""
    (tmp_path / "sitecustomize.py").write_text(
        "import os, signal, types\n"
        "from peerage.shared import operating_system as ours\n"
        "ours.sys = types.SimpleNamespace(platform='win32')\n"
        "del os.nice, os.getuid, signal.SIGKILL, signal.SIGALRM, signal.setitimer\n"
    )
    path = os.pathsep.join([str(tmp_path), str(CHECKOUT / "src")])
    demo = [sys.executable, "-m", "peerage", "demo", "--papers", "5", "--out", "out"]
    environment = os.environ | {"PYTHONPATH": path}
    done = subprocess.run(demo, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "sitecustomize" not in done.stderr
