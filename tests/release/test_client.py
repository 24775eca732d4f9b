import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import stacks
from tests.support.programs import CHECKOUT

RELEASE = "5013f79"


def test_the_released_client_understands_todays_replies(embedded, tmp_path):
    source = subprocess.run(["git", "archive", RELEASE], cwd=CHECKOUT, capture_output=True)
    if source.returncode:
        pytest.skip(f"this checkout's history lacks the release, {RELEASE}")
    (release := tmp_path / "release").mkdir()
    subprocess.run(["tar", "-x"], cwd=release, input=source.stdout, check=True)
    script = Path(__file__).with_name("released_program.py")
    done = subprocess.run(
        [sys.executable, "-P", script, embedded.url, embedded.new_key()],
        cwd=tmp_path,
        env=stacks.environment(release / "src"),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(str(release))
