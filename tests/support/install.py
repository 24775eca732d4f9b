"""Installs the programs that the tests need and the machine lacks, where that is safe."""

import os
import shutil
import subprocess
import sys

from tests.support.programs import AXE, PEERS, PREFIX, find

# For each program, its package on conda-forge and in Debian.
_PACKAGES = {
    "initdb": ("postgresql", "postgresql"),
    "rabbitmq-server": ("rabbitmq-server", "rabbitmq-server"),
    "docker-compose": ("docker-compose", None),
    "weed": ("seaweedfs", None),
    "chromium": (None, "chromium"),
    "chromium-headless-shell": (None, "chromium-headless-shell"),
}
_OPTIONAL = {"chromium-headless-shell"}  # Without it the tests use Chromium itself.


# Other people's clients. Each pins older libraries than ours, so it has a Python of its own.
_PEERS = {"sword-python": "sword2", "generator-python": "openapi-python-client"}


def missing(source):
    return [names[source] for name, names in _PACKAGES.items() if names[source] and not find(name)]


def from_conda_forge():
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda and (packages := missing(0)):
        verb = "install" if (PREFIX / "conda-meta").is_dir() else "create"
        options = ["--yes", "--quiet", "--prefix", PREFIX, "--override-channels"]
        subprocess.run([conda, verb, *options, "-c", "conda-forge", *packages], check=False)


def from_debian():
    if shutil.which("apt-get") and os.geteuid() == 0 and (packages := missing(1)):
        # At run level 1 the packages do not start servers of their own.
        environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive", "RUNLEVEL": "1"}
        # One at a time, so that a package which this release lacks holds up no other.
        installs = (["install", "--no-install-recommends", package] for package in packages)
        for command in (["update"], *installs):
            subprocess.run(["apt-get", "-qq", "--yes", *command], env=environment, check=False)


def peer_environments():
    for program, package in _PEERS.items():
        if not find(program) and (python := shutil.which("python3.11")):
            folder = PEERS / program
            subprocess.run([python, "-m", "venv", folder], check=False)
            installed = subprocess.run([folder / "bin/pip", "install", "-q", package], check=False)
            if installed.returncode == 0:
                (folder / "bin" / program).symlink_to("python")


def from_npm():
    """Installs axe-core, the accessibility checker that the browser tests run in each page."""
    if not AXE.exists() and (npm := shutil.which("npm")):
        options = ["--silent", "--ignore-scripts", "--prefix", AXE.parents[2]]
        subprocess.run([npm, "install", *options, "axe-core@4"], check=False)


if __name__ == "__main__":
    from_conda_forge()
    from_debian()
    peer_environments()
    from_npm()
    needed = [name for name in (*_PACKAGES, *_PEERS) if name not in _OPTIONAL]
    if lacking := [name for name in needed if not find(name)]:
        rule = "!" * 79
        print(
            f"{rule}\nNOT INSTALLED: {', '.join(lacking)}. The tests that need them will be "
            f"SKIPPED.\nPut micromamba on PATH, and `make test` installs them in {PREFIX}.\n{rule}",
            file=sys.stderr,
        )
