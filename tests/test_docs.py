"""The docs name the whole public surface, and their links lead somewhere."""

import ast
import inspect
import json
import re
import tomllib
from dataclasses import fields
from functools import reduce
from importlib import import_module
from typing import get_args
from urllib.parse import unquote, urlsplit

import pytest
import typer
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from pydantic import BaseModel
from support.needs import ROOT

import quoth
from quoth.cli import COMMANDS
from quoth.config import Settings
from quoth.conversation.guides.ending import DONE
from quoth.conversation.state import VERSION
from quoth.core.answer import CheckResult, Citation, Retrieved
from quoth.core.resources import DATA
from quoth.evaluate.cases import Case
from quoth.evaluate.metrics import METRICS
from quoth.gate.verdict import Reason
from quoth.models.chat.messages import Failure
from quoth.search.storage import FORMAT
from quoth.store.migrations import STEPS
from quoth.understand.screen import Social

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
MARKDOWN = MarkdownIt().enable("table").use(anchors_plugin, max_level=6)


def section(page, heading):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.search(rf"(?ms)^#+ {heading}\n(.*?)(?=^#+ |\Z)", text)[1]


def code(text):
    return re.findall(r"`([^`\n]+)`", text)


def rows(page, heading):
    """The table rows that begin with code, as cells."""
    return [line.split("|")[1:-1] for line in section(page, heading).splitlines() if line.startswith("| `")]


def named(page, heading):
    return {name for row in rows(page, heading) for name in code(row[0])}


def defaults(model, prefix=""):
    for name, field in model.model_fields.items():
        kinds = (field.annotation, *get_args(field.annotation))
        if table := next((kind for kind in kinds if inspect.isclass(kind) and issubclass(kind, BaseModel)), None):
            yield from defaults(table, f"{name}.")
        elif field.is_required():
            yield prefix + name, "required"
        elif name != "home":
            yield prefix + name, "unset" if field.default in (None, "", (), {}) else f"`{json.dumps(field.default)}`"


def test_every_setting_is_listed_with_its_default():
    listed = {}
    for names, values, _ in rows("configuration.md", "Every setting"):
        names, values = code(names), values.strip().split(", ")
        listed |= zip(names, values * len(names) if len(values) == 1 else values, strict=True)
    assert listed == dict(defaults(Settings))


@pytest.mark.parametrize("page", ["start.md", "configuration.md", "api.md", "catalog.md", "gate.md", "widget.md"])
def test_the_examples_of_settings_are_valid(page):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    examples = [Settings(**tomllib.loads(block)) for block in re.findall(r"(?s)```toml\n(.*?)```", text)]
    assert examples and Settings() not in examples


def test_every_command_is_listed_with_its_flags():
    app = typer.Typer(add_completion=False)
    for name, module in COMMANDS.items():
        app.command(name)(getattr(import_module(f"quoth.cli.{module}"), f"run_{name}"))
    real = {
        name: {flag for each in command.params for flag in each.opts if flag.startswith("-")} - {"--config"}
        for name, command in typer.main.get_command(app).commands.items()
    }
    assert {code(row[0])[0].split()[0]: set(code(row[1])) for row in rows("reference.md", "Commands")} == real


def test_every_key_and_outcome_of_an_answer_is_listed():
    assert named("reference.md", "The answer object") == {field.name for field in fields(quoth.Answer)}
    assert named("reference.md", "Outcomes") == set(quoth.Outcome)
    told = {code(keys)[0]: set(code(holds)) for keys, holds in rows("reference.md", "The answer object")}
    for key, part in (("sources", Citation), ("retrieved", Retrieved), ("checks", CheckResult)):
        assert told[key] >= {field.name for field in fields(part)}


def literals(node):
    """The strings that an expression can come to."""
    match node:
        case ast.Constant(value=str(text)):
            return [text]
        case ast.BoolOp(values=parts) | ast.Call(func=ast.Name(id="str"), args=parts):
            return [text for part in parts for text in literals(part)]
        case ast.IfExp(body=first, orelse=second):
            return literals(first) + literals(second)
    return []


def reasons_in_the_source():
    """Strings that are passed as a parameter named `reason`, or that `why_blocked` returns."""
    nodes = [node for path in (ROOT / "src/quoth").rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    places = {"Withdrawn": 0}
    for function in (node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)):
        parameters = [each.arg for each in function.args.args if each.arg != "self"]
        if "reason" in parameters:
            places[function.name] = parameters.index("reason")
        if function.name == "why_blocked":
            yield from (t for node in ast.walk(function) if isinstance(node, ast.Return) for t in literals(node.value))
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        passed = [keyword.value for keyword in call.keywords if keyword.arg == "reason"]
        if (place := places.get(getattr(call.func, "attr", getattr(call.func, "id", "")))) is not None:
            passed += call.args[place : place + 1]
        yield from (text for value in passed for text in literals(value))


def test_every_reason_is_listed():
    calls = set(tomllib.loads((DATA / "strings/call.toml").read_text(encoding="utf-8")))
    never_a_reason = {"covered", "covered_of", "enough", "short"}
    passed_on = {DONE, "parameter", "guide", "boundary_set", "redirect_required"}
    real = {*Reason, *get_args(Social), *get_args(Failure), *calls, *passed_on, *reasons_in_the_source()}
    assert named("reference.md", "Reasons") == real - never_a_reason


def test_every_python_name_is_listed_with_its_signature():
    listed = named("reference.md", "Python")
    assert {re.match(r"\w+", entry)[0] for entry in listed} == set(quoth.__all__)
    for entry in (entry for entry in listed if "(" in entry):
        name = entry.partition("(")[0]
        parameters = inspect.signature(reduce(getattr, name.split("."), quoth)).parameters.values()
        public = [each.replace(annotation=each.empty) for each in parameters if each.name not in ("self", "purpose")]
        assert entry == f"{name}{inspect.Signature(public)}"


def test_the_versions_of_stored_formats_are_todays():
    text = section("reference.md", "Stored formats")
    assert f"| {FORMAT}, as `format`" in text and f"| {len(STEPS)}, in the table" in text and f"`{VERSION}`" in text


def test_every_key_of_a_case_and_every_figure_is_explained():
    assert set(code(section("calibration.md", "Cases"))) >= set(Case.model_fields) - {"line", "state"}
    assert set(code(section("calibration.md", "Evaluate"))) >= set(METRICS)


def dead_links(page):
    inline = (token for block in MARKDOWN.parse(page.read_text(encoding="utf-8")) for token in block.children or [])
    for link in filter(None, (token.attrs.get("href") or token.attrs.get("src") for token in inline)):
        parts = urlsplit(link)
        if parts.scheme or parts.netloc:
            continue
        target = page.parent / unquote(parts.path) if parts.path else page
        if not target.exists():
            yield link
        elif parts.fragment and target.suffix == ".md":
            anchors = {token.attrs.get("id") for token in MARKDOWN.parse(target.read_text(encoding="utf-8"))}
            yield from [link] * (unquote(parts.fragment) not in anchors)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_relative_link_is_dead(page):
    assert not list(dead_links(page))


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in readme] == []


def test_a_dead_page_image_or_anchor_is_noticed(tmp_path):
    (page := tmp_path / "a.md").write_text(
        "# The `top`, here\n\n[a](#the-top-here) [b](a.md#gone) ![c](c.png) `[d](d.md)`\n\n| e |\n| - |\n| [e](e.md) |"
    )
    assert list(dead_links(page)) == ["a.md#gone", "c.png", "e.md"]
