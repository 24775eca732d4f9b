"""Runs the `peerage` command in the test's own process, which saves its imports.

`stacks.peerage` runs the same command as a real process.
"""

import io
import os
import signal
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from unittest import mock

import pytest

from peerage import cli
from tests.support.stacks import environment


def peerage(*arguments, stdin="", **settings):
    """Returns the command's exit status and output, as `subprocess.run` would."""
    command, stdout, stderr = ["peerage", *map(str, arguments)], io.StringIO(), io.StringIO()
    on_sigterm = signal.getsignal(signal.SIGTERM)
    try:
        with (
            mock.patch.dict(os.environ, environment(**settings), clear=True),
            mock.patch.multiple(sys, argv=command, stdin=io.StringIO(stdin)),
            mock.patch.object(cli, "gc"),  # Its tuning is for a process that is about to end.
            redirect_stdout(stdout),
            redirect_stderr(stderr),
            pytest.raises(SystemExit) as ended,
        ):
            cli.main()
    finally:
        signal.signal(signal.SIGTERM, on_sigterm)
    status = ended.value.code or 0
    return subprocess.CompletedProcess(command, status, stdout.getvalue(), stderr.getvalue())
