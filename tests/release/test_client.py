import subprocess
import sys

from tests.support import stacks


def test_the_released_client_understands_todays_replies(release, embedded, tmp_path):
    script = release.parents[1] / "released_program.py"
    environment = stacks.environment() | {"PYTHONPATH": str(release / "client.zip")}
    done = subprocess.run(
        [sys.executable, "-P", script, embedded.url, embedded.new_key()],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(str(release / "client.zip"))
