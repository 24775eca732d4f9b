"""An earlier version of peerage, as the baseline of a benchmark."""

import subprocess
import sys

from tests.support.programs import CHECKOUT

RELEASE = "5013f79"


def checked_out(revision, folder):
    """Unpacks a commit of this repository, and returns the folder to import peerage from."""
    folder.mkdir(parents=True)
    archive = subprocess.run(
        ["git", "archive", revision], cwd=CHECKOUT, capture_output=True, check=True
    )
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
    return folder / "src"
