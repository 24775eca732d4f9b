import pytest

from tests.support import commands


@pytest.fixture
def command(request, deployment, tmp_path):
    """Runs a stage command with `tmp_path / "out"` as its --out.

    It runs alone on the embedded deployment, and with --server on the distributed one.
    """
    server, settings = [], {}
    if deployment == "embedded":
        request.getfixturevalue("warm_server")
    else:
        stack = request.getfixturevalue(deployment)
        server, settings = ["--server", stack.url], {"api_key": stack.new_key()}

    def command(*arguments, status=0, run=commands.peerage):
        result = run(*arguments, "--out", tmp_path / "out", *server, **settings)
        assert result.returncode == status, result.stderr
        return result

    return command
