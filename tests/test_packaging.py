import os
import subprocess
import sys
import sysconfig
import zipfile

import yaml

from peerage.launcher import SERVICES
from tests.support import programs
from tests.support.programs import CHECKOUT


def test_the_wheel_has_one_top_level_package_and_runs_the_demo(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        tops = {name.split("/")[0] for name in wheel.namelist()}
        wheel.extractall(tmp_path / "site")
    assert {top for top in tops if not top.endswith(".dist-info")} == {"peerage"}
    # Without `site`, the checkout's editable install is out of sight.
    path = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    demo = [sys.executable, "-S", "-m", "peerage", "demo", "--papers", "5", "--out", "out"]
    env = os.environ | {"PYTHONPATH": path}
    subprocess.run(demo, cwd=tmp_path, env=env, check=True, capture_output=True)
    assert (tmp_path / "out/report.html").exists()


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
