"""`quoth calibrate`, `eval`, `tune` and `bench`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from quoth.cli.options import ConfigOption, IndexOption, JsonOption, QuestionsOption
from quoth.cli.terminal import notice, printable, progress_bars
from quoth.config import Settings, load_settings
from quoth.core.errors import QuothError, UsageError
from quoth.core.listing import first_few
from quoth.evaluate import tables
from quoth.evaluate.calibrate import calibrate
from quoth.evaluate.cases import EXAMPLE, Case, default_file, read_cases
from quoth.evaluate.comparison import compare, comparison_rows
from quoth.evaluate.failures import failed_cases
from quoth.evaluate.headline import headline
from quoth.evaluate.metrics import METRICS, PRECISION, RATE, Metric, answer_on_screen, by_kind, summary
from quoth.evaluate.rehearsed import MODEL_LABELLED, model_labelled_cases, rehearsed_cases
from quoth.evaluate.report import render
from quoth.evaluate.runner import CaseResult, CaseRunner
from quoth.evaluate.thresholds import Goal
from quoth.evaluate.tune import Tuning, tune
from quoth.search.fitted import fitted_file, read_fitted, save_fitted
from quoth.search.index import Index
from quoth.search.location import open_index
from quoth.search.questions import configured_questions, questions_path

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
    questions: QuestionsOption = None,
    static: StaticOption = False,
    dry_run: DryRunOption = False,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Set the quote and decline thresholds, from your cases, else from model-labelled questions or the docs."""
    _within("--precision", precision, 0.5, 0.999)
    _within("--wrong-declines", wrong_declines, 0, 0.5)
    settings = load_settings(config, index=index, questions=questions)
    path = cases or default_file(settings)
    labelled = read_cases(path, split, notice) if cases or split or path.exists() else []
    # Thresholds are for questions that nobody has mended, so the dashboard's are asked as they were before.
    runner, kept = CaseRunner(settings, static=static, mends=False), read_fitted(settings, "calibration")
    notice(*_case_warnings(runner.index, labelled))
    goal = Goal(precision, wrong_declines)
    with progress_bars() as progress:
        result = calibrate(runner, labelled, goal, progress, partial(_model_labelled, runner))
    entry, was = result.entry(runner), runner.thresholds
    if result.is_weaker_than(_method(runner)) and runner.profile in kept:
        file = fitted_file(settings, "calibration")
        basis = "cases" if _method(runner) == "cases" else f"{MODEL_LABELLED} questions"
        saved = f"{DRY} The calibration in use rests on {basis}. Name them, or delete {file}."
    else:
        saved = DRY if dry_run else save_fitted(settings, runner.index, "calibration", kept | {runner.profile: entry})
    for key in ("quote", "decline"):
        if getattr(settings.gate, key) is not None:
            notice(f"gate.{key} is set, and wins over the calibrated value. Unset it to use that.")
    found = {key: value for key, value in entry.items() if key != "basis"} | {"profile": runner.profile}
    left_out = {name: share.to_dict() for name, share in result.left_out.items()}
    conclusions = list(result.conclusions())
    _show(
        as_json and found | {"left_out": left_out, "proven": result.proven, "notes": [*result.notes, *conclusions]},
        f"Thresholds ({runner.profile}): quote {entry['quote']:g} (was {was.quote:g}), "
        f"decline {entry['decline']:g} (was {was.decline:g}).",
        "\n".join(result.notes),
        tables.as_text(result.rows()) if left_out else "",
        "\n".join(conclusions),
    )
    notice(saved)


def _method(runner: CaseRunner) -> object:
    """What the thresholds in use were fitted to. None if they are provisional."""
    return runner.index.manifest.calibration[runner.profile].get("method") if runner.thresholds.calibrated else None


def _model_labelled(runner: CaseRunner) -> list[Case]:
    return model_labelled_cases(runner.index, list(configured_questions(runner.settings).values()), notice)


def run_eval(
    cases: CasesArgument = None,
    index: IndexOption = None,
    split: SplitOption = None,
    model_labelled: Annotated[
        bool, Option("--model-labelled", help="Use the held-out and unanswered questions of the questions file.")
    ] = False,
    questions: QuestionsOption = None,
    static: StaticOption = False,
    report: Annotated[Path | None, Option(metavar="FILE", help="Write an HTML report with every miss.")] = None,
    min_precision: Annotated[float | None, Option(help="Exit 1 below this quote precision, such as 0.9.")] = None,
    min_rate: Annotated[float | None, Option(help="Exit 1 below this quote rate, such as 0.3.")] = None,
    no_model: NoModelOption = False,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Measure answers on screen, quotes, declines and retrieval on your cases."""
    _within("--min-precision", min_precision, 0, 1)
    _within("--min-rate", min_rate, 0, 1)
    if report and (report.suffix.lower() not in (".html", ".htm") or report.is_dir()):
        raise UsageError(f"--report {report} isn't an HTML file's name. Pass one, such as report.html.")
    model_labelled = model_labelled or questions is not None
    if model_labelled and (cases or split):
        raise UsageError("--model-labelled and --questions take the place of your cases. Pass no cases or --split.")
    settings = load_settings(config, index=index, questions=questions)
    source = questions_path(settings) if model_labelled else (cases or default_file(settings))
    labelled = [] if model_labelled else _require_cases(settings, cases, split)
    runner = CaseRunner(settings, static=static, with_model=not no_model)
    notes = list(_case_warnings(runner.index, labelled))
    if model_labelled:
        labelled = _require_model_labelled(runner, source)
        notes.append(f"These {len(labelled):,} cases are {MODEL_LABELLED}, and easier than people's questions.")
    if mended := sum(bool(runner.lookup.mends.exact(case.question)) for case in labelled):
        notes.append(f"{mended:,} of {len(labelled):,} cases were mended in the dashboard, and flatter the figures.")
    if _method(runner) == (MODEL_LABELLED if model_labelled else "cases"):
        notes.append("The thresholds were fitted to cases. On those same cases, these figures flatter.")
    notice(*notes)
    with progress_bars() as progress:
        results = runner.run(labelled, progress)
    lead = headline(results)
    _show(
        as_json and _evaluation(runner, results) | {"model_labelled": model_labelled},
        f"{lead.figure}{f' ({MODEL_LABELLED})' if model_labelled else ''}\n{lead.basis}",
        tables.as_text(tables.metric_rows(results)),
        tables.as_text(tables.kind_rows(results)),
        tables.totals(results, runner.thresholds),
    )
    if report:
        report.parent.mkdir(parents=True, exist_ok=True)
        page = render(runner, results, str(source), notes)
        report.write_text(page, encoding="utf-8", errors="replace")
        notice(f"Wrote {report}.")
    if short := [*_below(PRECISION, results, min_precision), *_below(RATE, results, min_rate)]:
        raise QuothError(f"{' '.join(short)} {f'See {report}' if report else 'Pass --report FILE'} for the misses.")


def _evaluation(runner: CaseRunner, results: Sequence[CaseResult]) -> dict[str, Any]:
    return summary(results) | {
        "calibrated": runner.thresholds.calibrated,
        "rehearsed": [case.name for case in rehearsed_cases(runner.index, [result.case for result in results])],
        "intervals": {name: metric.share(results).to_dict() for name, metric in METRICS.items() if metric.binary},
        "kinds": {kind: summary(group) for kind, group in by_kind(results).items()},
        "misses": [
            {
                "id": each.result.case.name,
                "fault": each.fault,
                "why": each.why,
                "on_screen": answer_on_screen(each.result),
            }
            for each in failed_cases(results)
        ],
    }


def _below(metric: Metric, results: Sequence[CaseResult], least: float | None) -> Iterator[str]:
    value = metric.share(results).value
    if least and value is None:
        yield f"{metric.label} can't be measured: no case counts towards it."
    elif least and value is not None and value < least:
        yield f"{metric.label} is {value:.4g}, below {least:g}."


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
    labelled, opened = _require_cases(settings, cases, split), open_index(settings.index)
    notice(*_case_warnings(opened, labelled))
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
        notice(save_fitted(settings, opened, "tuning", opened.manifest.tuning | result.change))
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
    labelled = _require_cases(sides[0], cases, split)
    first, second = (CaseRunner(side, with_model=not no_model) for side in sides)
    notice(*dict.fromkeys([*_case_warnings(first.index, labelled), *_case_warnings(second.index, labelled)]))
    with progress_bars() as progress:
        result = compare(first, second, labelled, progress)
    _show(
        as_json and asdict(result),
        "\n".join(
            f"{name}: {side.settings.index} ({side.profile}), {tables.describe(side.thresholds)}"
            for name, side in (("A", first), ("B", second))
        ),
        tables.as_text(comparison_rows(result)),
        f"{len(result.changed):,} of {len(labelled):,} cases ended otherwise. {first_few(result.changed, 10)}".strip(),
    )


def _within(flag: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:
        raise UsageError(f"{flag} {value:g} is out of range. Pass a share from {low:g} to {high:g}.")


def _require_cases(settings: Settings, cases: Path | None, split: str | None) -> list[Case]:
    path = cases or default_file(settings)
    if labelled := read_cases(path, split, notice):
        return labelled
    raise QuothError(f"{path} has no cases. Write one a line, like {EXAMPLE}.")


def _require_model_labelled(runner: CaseRunner, path: Path) -> list[Case]:
    if labelled := _model_labelled(runner):
        return labelled
    raise QuothError(
        f'{path} has no "held_out" or "unanswered" questions on lines that the index holds. '
        "Run `quoth rehearse`, then `quoth index`."
    )


def _case_warnings(index: Index, cases: Sequence[Case]) -> Iterator[str]:
    if lost := [case.name for case in cases if case.lost_its_pages(index)]:
        yield (
            f"The index has none of the pages of {first_few(lost)}, so eval counts them as misses, and "
            "calibrate leaves them out. Run `quoth lint`."
        )
    if bare := [case.name for case in cases if case.expect == "answer" and not case.pages]:
        yield f"No pages are listed for {first_few(bare)}, so their quotes are not judged."
    if known := [case.name for case in rehearsed_cases(index, cases)]:
        yield (
            f"The index has rehearsed the very question of {len(known):,} of {len(cases):,} cases: {first_few(known)}. "
            "They flatter the figures, so calibrate leaves them out. Reword or remove them."
        )


def _show(fields: dict[str, Any] | bool, *paragraphs: str) -> None:
    print(json.dumps(fields) if fields else printable("\n\n".join(filter(None, paragraphs))), flush=True)
