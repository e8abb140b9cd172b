"""The command line. Results go to standard output; progress, notices and errors go to standard error."""

import ast
import io
import logging
import sys
from importlib import import_module
from importlib.resources import files
from typing import Annotated

import typer

from quoth.cli.help import PlainCommand, PlainGroup
from quoth.core.errors import QuothError, UsageError

COMMANDS = {
    "index": "index",
    "sections": "index",
    "rehearse": "rehearse",
    "ask": "ask",
    "guide": "guide",
    "serve": "serve",
    "mcp": "serve",
    "slack": "channels",
    "discord": "channels",
    "export": "export",
    "gaps": "gaps",
    "cases": "gaps",
    "init": "init",
    "lint": "diagnose",
    "doctor": "diagnose",
    "calibrate": "evaluate",
    "eval": "evaluate",
    "tune": "evaluate",
    "bench": "evaluate",
}
"""Each command is the function `run_NAME` in the module given here."""


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"quoth {version('quoth')}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Answers questions from a product's docs and HTTP API."""


def _description(command: str) -> str | None:
    """A command's docstring, read from its source, so that listing the commands imports none of them."""
    source = files(__name__).joinpath(f"{COMMANDS[command]}.py").read_text(encoding="utf-8")
    functions = {node.name: node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)}
    return ast.get_docstring(functions[f"run_{command}"])


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("quoth.sources.web.source").setLevel(logging.INFO)
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        cls=PlainGroup,
    )
    # Only the command that was asked for is imported, which keeps a cold start short.
    if (asked := next((each for each in arguments if not each.startswith("-")), "")) in COMMANDS:
        app.command(asked, cls=PlainCommand)(getattr(import_module(f"quoth.cli.{COMMANDS[asked]}"), f"run_{asked}"))
    else:
        for name in COMMANDS:
            app.command(name, help=_description(name))(lambda: None)
    try:
        app(arguments, prog_name="quoth")
    except (QuothError, OSError) as error:
        print(f"quoth: {' '.join(str(error).split())}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
