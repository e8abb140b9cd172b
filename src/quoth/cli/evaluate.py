"""`quoth calibrate`, `eval`, `tune` and `bench`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from quoth.cli.options import ConfigOption, IndexOption, JsonOption
from quoth.cli.terminal import notice, printable, progress_bars
from quoth.config import Settings, load_settings
from quoth.core.errors import QuothError, UsageError
from quoth.evaluate import tables
from quoth.evaluate.calibrate import calibrate
from quoth.evaluate.cases import EXAMPLE, Case, default_file, read_cases
from quoth.evaluate.comparison import compare
from quoth.evaluate.findings import some
from quoth.evaluate.metrics import METRICS, PRECISION, RATE, Metric, by_kind, summary
from quoth.evaluate.misses import misses
from quoth.evaluate.report import render
from quoth.evaluate.saving import file_of, save, stored
from quoth.evaluate.thresholds import Goal
from quoth.evaluate.trials import Trial, TrialRunner
from quoth.evaluate.tune import Tuning, tune
from quoth.search.index import Index
from quoth.search.location import open_index

CasesArgument = Annotated[Path | None, Argument(help="By default quoth.cases.jsonl, beside quoth.toml.")]
SplitOption = Annotated[str | None, Option(metavar="NAME", help='Use only the cases with this "split".')]
StaticOption = Annotated[bool, Option("--static", help="Measure the static build: word search, and no chat model.")]
DryRunOption = Annotated[bool, Option("--dry-run", help="Report, and write nothing.")]
NoModelOption = Annotated[bool, Option("--no-model", help="Leave the chat model out, if one is set.")]
DRY = "Nothing was written."


def run_calibrate(
    cases: CasesArgument = None,
    index: IndexOption = None,
    precision: Annotated[float, Option(help="The share of quotes that must be right.")] = 0.92,
    wrong_declines: Annotated[float, Option(help="The share of answerable questions that may be declined.")] = 0.03,
    split: SplitOption = None,
    static: StaticOption = False,
    dry_run: DryRunOption = False,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Set the quote and decline thresholds, from your cases or else from the docs alone."""
    _within("--precision", precision, 0.5, 0.999)
    _within("--wrong-declines", wrong_declines, 0, 0.5)
    settings = load_settings(config, index=index)
    path = cases or default_file(settings)
    labelled = read_cases(path, split, notice) if cases or split or path.exists() else []
    examiner, kept = TrialRunner(settings, static=static), stored(settings, "calibration")
    _warn(_doubts(examiner.index, labelled))
    with progress_bars() as progress:
        result = calibrate(examiner, labelled, Goal(precision, wrong_declines), progress)
    entry, was = result.entry(examiner), examiner.thresholds
    if result.method == "headings" and _rests_on_cases(examiner) and examiner.profile in kept:
        saved = f"{DRY} The calibration in use rests on cases. Name them, or delete {file_of(settings, 'calibration')}."
    else:
        saved = DRY if dry_run else save(settings, examiner.index, "calibration", kept | {examiner.profile: entry})
    for key in ("quote", "decline"):
        if getattr(settings.gate, key) is not None:
            notice(f"gate.{key} is set, and wins over the calibrated value. Unset it to use that.")
    found = {key: entry[key] for key in ("method", "precision", "quote", "decline")} | {"profile": examiner.profile}
    left_out = {name: share.to_dict() for name, share in result.left_out.items()}
    conclusions = list(result.conclusions())
    _show(
        as_json and found | {"left_out": left_out, "proven": result.shown, "notes": [*result.account, *conclusions]},
        f"Thresholds ({examiner.profile}): quote {entry['quote']:g} (was {was.quote:g}), "
        f"decline {entry['decline']:g} (was {was.decline:g}).",
        "\n".join(result.account),
        tables.as_text(result.rows()) if left_out else "",
        "\n".join(conclusions),
    )
    notice(saved)


def _rests_on_cases(examiner: TrialRunner) -> bool:
    calibrations = examiner.index.manifest.calibration
    return examiner.thresholds.calibrated and calibrations[examiner.profile].get("method") == "cases"


def run_eval(
    cases: CasesArgument = None,
    index: IndexOption = None,
    split: SplitOption = None,
    static: StaticOption = False,
    report: Annotated[Path | None, Option(metavar="FILE", help="Write an HTML report with every miss.")] = None,
    min_precision: Annotated[float | None, Option(help="Exit 1 below this quote precision, such as 0.9.")] = None,
    min_rate: Annotated[float | None, Option(help="Exit 1 below this quote rate, such as 0.3.")] = None,
    no_model: NoModelOption = False,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Measure quotes, declines and retrieval on your cases."""
    _within("--min-precision", min_precision, 0, 1)
    _within("--min-rate", min_rate, 0, 1)
    if report and (report.suffix.lower() not in (".html", ".htm") or report.is_dir()):
        raise UsageError(f"--report {report} isn't an HTML file's name. Pass one, such as report.html.")
    settings = load_settings(config, index=index)
    labelled = _needed(settings, cases, split)
    examiner = TrialRunner(settings, static=static, with_model=not no_model)
    notes = list(_doubts(examiner.index, labelled))
    if _rests_on_cases(examiner):
        notes.append("The thresholds were fitted to cases. On those same cases, these figures flatter.")
    _warn(notes)
    with progress_bars() as progress:
        trials = examiner.run(labelled, progress)
    _show(
        as_json and _evaluation(examiner, trials),
        tables.as_text(tables.figure_rows(trials)),
        tables.as_text(tables.kind_rows(trials)),
        tables.footing(trials, examiner.thresholds),
    )
    if report:
        report.parent.mkdir(parents=True, exist_ok=True)
        page = render(examiner, trials, str(cases or default_file(settings)), notes)
        report.write_text(page, encoding="utf-8", errors="replace")
        notice(f"Wrote {report}.")
    if short := [*_below(PRECISION, trials, min_precision), *_below(RATE, trials, min_rate)]:
        raise QuothError(f"{' '.join(short)} {f'See {report}' if report else 'Pass --report FILE'} for the misses.")


def _evaluation(examiner: TrialRunner, trials: Sequence[Trial]) -> dict[str, Any]:
    return summary(trials) | {
        "calibrated": examiner.thresholds.calibrated,
        "intervals": {name: figure.share(trials).to_dict() for name, figure in METRICS.items() if figure.binary},
        "kinds": {kind: summary(group) for kind, group in by_kind(trials).items()},
        "misses": [{"id": miss.trial.case.name, "fault": miss.fault, "why": miss.why} for miss in misses(trials)],
    }


def _below(figure: Metric, trials: Sequence[Trial], least: float | None) -> Iterator[str]:
    value = figure.share(trials).value
    if least and value is None:
        yield f"{figure.label} can't be measured: no case counts towards it."
    elif least and value is not None and value < least:
        yield f"{figure.label} is {value:.4g}, below {least:g}."


def run_tune(
    cases: CasesArgument = None,
    index: IndexOption = None,
    split: SplitOption = None,
    dry_run: DryRunOption = False,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Sweep the retrieval settings, and keep a change only if it holds on cases left out."""
    settings = load_settings(config, index=index)
    labelled, opened = _needed(settings, cases, split), open_index(settings.index)
    _warn(_doubts(opened, labelled))
    if fixed := sorted(settings.retrieval.model_fields_set):
        notice(f"Set under [retrieval], so not swept: {', '.join(fixed)}.")
    with progress_bars() as progress:
        result = tune(opened, settings, labelled, progress)
    rows = [["Setting", "Value", "MRR"]]
    for key, values in result.tried.items():
        now = result.current[key]
        rows += ([key, f"{v:g} (now)" if v == now else f"{v:g}", f"{values[v]:.3f}"] for v in sorted(values))
    heading = f"Mean reciprocal rank on {result.chosen_on:,} cases. Each setting is tried with the best of those above."
    _show(as_json and asdict(result) | {"kept": result.kept}, heading, tables.as_text(rows), _tuning_verdict(result))
    if result.kept and not dry_run:
        notice(save(settings, opened, "tuning", opened.manifest.tuning | result.change))
        notice("Scores have changed, so the thresholds are provisional. Next: `quoth calibrate`.")
    else:
        notice(DRY)


def _tuning_verdict(result: Tuning) -> str:
    if (found := result.held_out) is None:
        return "No setting did better than those in use."
    change = ", ".join(f"{key} = {value:g}" for key, value in result.change.items())
    return (
        f"With {change}, MRR on the {result.left_out:,} cases left out goes from {found.before:.3f} to "
        f"{found.after:.3f} (95% interval {found.low:+.3f} to {found.high:+.3f}). "
        + ("The gain holds." if result.kept else "That is no clear gain, so the settings stay.")
    )


def run_bench(
    cases: CasesArgument = None,
    index: IndexOption = None,
    against_index: Annotated[str | None, Option(metavar="DIR", help="B's index.")] = None,
    against_config: Annotated[Path | None, Option(metavar="FILE", help="B's settings.")] = None,
    split: SplitOption = None,
    no_model: NoModelOption = False,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Compare your index and settings (A) with others (B), on the same cases."""
    if not (against_index or against_config):
        raise UsageError("There is nothing to compare with. Pass --against-index, --against-config or both.")
    sides = load_settings(config, index=index), load_settings(against_config or config, index=against_index or index)
    labelled = _needed(sides[0], cases, split)
    first, second = (TrialRunner(side, with_model=not no_model) for side in sides)
    _warn(dict.fromkeys([*_doubts(first.index, labelled), *_doubts(second.index, labelled)]))
    with progress_bars() as progress:
        result = compare(first, second, labelled, progress)
    _show(
        as_json and asdict(result),
        "\n".join(
            f"{name}: {side.settings.index} ({side.profile}), quote {side.thresholds.quote:g}, "
            f"decline {side.thresholds.decline:g} ({'calibrated' if side.thresholds.calibrated else 'provisional'})"
            for name, side in (("A", first), ("B", second))
        ),
        tables.as_text(tables.comparison_rows(result)),
        f"{len(result.changed):,} of {len(labelled):,} cases ended otherwise. {some(result.changed, 10)}".strip(),
    )


def _within(flag: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:
        raise UsageError(f"{flag} {value:g} is out of range. Pass a share from {low:g} to {high:g}.")


def _needed(settings: Settings, cases: Path | None, split: str | None) -> list[Case]:
    path = cases or default_file(settings)
    if labelled := read_cases(path, split, notice):
        return labelled
    raise QuothError(f"{path} has no cases. Write one a line, like {EXAMPLE}.")


def _doubts(index: Index, cases: Sequence[Case]) -> Iterator[str]:
    answerable = [case for case in cases if case.expect == "answer"]
    if lost := [case.name for case in answerable if case.pages and not any(map(index.page_sections, case.pages))]:
        yield (
            f"The index has none of the pages of {some(lost)}, so eval counts them as misses, and "
            "calibrate leaves them out. Run `quoth lint`."
        )
    if bare := [case.name for case in answerable if not case.pages]:
        yield f"No pages are listed for {some(bare)}, so their quotes are not judged."


def _warn(notes: Iterable[str]) -> None:
    for note in notes:
        notice(note)


def _show(fields: dict[str, Any] | bool, *paragraphs: str) -> None:
    print(json.dumps(fields) if fields else printable("\n\n".join(filter(None, paragraphs))), flush=True)
