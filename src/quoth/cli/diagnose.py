"""`quoth lint` and `quoth doctor`."""

import json
import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from quoth.cli.options import ConfigOption, IndexOption, JsonOption
from quoth.cli.terminal import printable
from quoth.evaluate.diagnostics import doctor, lint
from quoth.evaluate.diagnostics.project import Check, Level, Project, run_checks
from quoth.export.proxy import contract


def run_lint(
    cases: Annotated[Path | None, Argument(help="By default quoth.cases.jsonl, if there is one.")] = None,
    index: IndexOption = None,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Check the cases and settings against the index. Exits 1 on a fault."""
    project = Project(config, index, cases)
    _report(lint.CHECKS, project, as_json, f"Checked {len(project.cases):,} cases and the settings. ")


def run_doctor(
    index: IndexOption = None,
    site: Annotated[Path | None, Option(metavar="FOLDER", help="The built site, to check every link in.")] = None,
    proxy: Annotated[bool, Option("--proxy", help="Print the static build's proxy contract, for nginx.")] = False,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Check the settings, index, models, calibration, provider and links. Exits 1 on a fault."""
    if proxy:
        print(contract(Project(config).settings), end="")
        return
    # The provider's failure is a diagnostic, and would otherwise be printed twice.
    log = logging.getLogger("quoth.llm")
    log.disabled = True
    try:
        _report(doctor.CHECKS, Project(config, index, site=site), as_json)
    finally:
        log.disabled = False


def _report(checks: Sequence[Check], project: Project, as_json: bool, lead: str = "") -> None:
    findings = []
    for check, level, message in run_checks(checks, project):
        findings.append({"check": check, "level": level, "message": message})
        if not as_json:
            print(printable(f"{level:8} {check:12} {' '.join(message.split())}"), flush=True)
    count = Counter(diagnostic["level"] for diagnostic in findings)
    closing = f"{lead}Faults: {count[Level.FAULT]:,}. Warnings: {count[Level.WARNING]:,}."
    print(json.dumps({"findings": findings}) if as_json else closing)
    if count[Level.FAULT]:
        raise Exit(1)
