"""Runs the command line in this process, which is much quicker than starting one."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

from quoth.cli import main


@dataclass
class Run:
    status: int
    out: str
    err: str


def quoth(*arguments, stdin=""):
    out, err = io.StringIO(), io.StringIO()
    typed = io.TextIOWrapper(io.BytesIO(stdin if isinstance(stdin, bytes) else stdin.encode()), encoding="utf-8")
    with redirect_stdout(out), redirect_stderr(err), patch.object(sys, "stdin", typed):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as end:
            return Run(end.code or 0, out.getvalue(), err.getvalue())
    raise AssertionError("the command line did not exit")
