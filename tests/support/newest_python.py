"""Installs the built wheel on the newest Python, without the lock, as a new user would.

It then runs the solvers' tests and the demo there.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.programs import CHECKOUT, PEERS

VERSION = "3.14"  # OR-Tools and ONNX Runtime have no wheels for a later one.
_FOR_TESTS = "pytest", "pytest-asyncio", "pytest-timeout", "pytest-xdist", "hypothesis", "pyyaml"


def interpreter():
    """The one on PATH, or else conda-forge's."""
    if found := shutil.which(f"python{VERSION}"):
        return found
    prefix = PEERS / f"python{VERSION}"
    if not (prefix / "bin/python").exists():
        conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
        if conda is None:
            sys.exit(f"Put python{VERSION} on PATH, or micromamba, which then installs it.")
        options = "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge"
        subprocess.run([conda, "create", *options, f"python={VERSION}"], check=True)
    return prefix / "bin/python"


def main(scratch):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*command):
        subprocess.run(command, cwd=CHECKOUT, env=environment, check=True)

    python = scratch / "venv/bin/python"
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", scratch)
    run(interpreter(), "-m", "venv", scratch / "venv")
    # Most modules of the dependencies are never imported, so they need no bytecode.
    install = "install", "--quiet", "--no-compile"
    run(python, "-m", "pip", *install, *scratch.glob("*.whl"), *_FOR_TESTS, "psutil")
    run(python, "-m", "peerage", "demo", "--out", scratch / "demo")
    solvers = "tests/services/matching/solvers"
    workers = "--numprocesses", "2", "--dist", "loadgroup", "--no-loadscope-reorder"
    run(python, "-m", "pytest", *workers, solvers)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
