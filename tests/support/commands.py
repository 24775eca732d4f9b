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

from peerage import cli
from tests.support.stacks import environment


def peerage(*arguments, stdin="", **settings):
    """Returns the command's exit status and output, as `subprocess.run` would."""
    command, stdout, stderr = ["peerage", *map(str, arguments)], io.StringIO(), io.StringIO()
    handlers = {
        each: signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    }
    try:
        with (
            mock.patch.dict(os.environ, environment(**settings), clear=True),
            mock.patch.multiple(sys, argv=command, stdin=io.StringIO(stdin)),
            redirect_stdout(stdout),
            redirect_stderr(stderr),
        ):
            status = cli.run()
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
    return subprocess.CompletedProcess(command, status, stdout.getvalue(), stderr.getvalue())
