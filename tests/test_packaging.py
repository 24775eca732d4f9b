import os
import subprocess
import sys
import sysconfig
import zipfile

import pytest
import yaml

from peerage.launcher import SERVICES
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
    assert [services[name]["command"][:2] for name in SERVICES] == [
        ["service", n] for n in SERVICES
    ]
    assert [name for name, service in services.items() if "ports" in service] == ["gateway"]
