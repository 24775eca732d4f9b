import pytest

from tests.support.stacks import peerage


@pytest.fixture(params=["alone", "with --server"])
def command(request, tmp_path):
    """Runs a stage command with `tmp_path / "out"` as its --out."""
    server, settings = [], {}
    if request.param != "alone":
        stack = request.getfixturevalue("distributed")
        server, settings = ["--server", stack.url], {"api_key": stack.new_key()}

    def command(*arguments, status=0):
        result = peerage(*arguments, "--out", tmp_path / "out", *server, **settings)
        assert result.returncode == status, result.stderr
        return result

    return command
