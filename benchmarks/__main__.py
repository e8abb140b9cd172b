"""Measures Quoth and its peers in one run, on Linux with Node.js: `python -m benchmarks DATA`.

DATA holds a folder for each corpus, with its cases.jsonl, and its docs as corpus.tar.xz or in docs-root/.
"""

import argparse
import json
import random
import statistics
import time
from collections.abc import Iterable
from pathlib import Path

from benchmarks.corpus import Corpus, as_lines, in_context
from benchmarks.processes import PEERS, WORK, Run, installed_mb, python, run
from benchmarks.shown import build_pagefind, excerpts_answer, keywords, markdown_answers, passages_markdown
from quoth.evaluate.metrics import can_be_seen
from quoth.search.index import Index

EMBEDDED = 1000
COLD_STARTS = 3
STACK_INDEX = WORK / "index" / "stack"
PASSAGES = WORK / "passages.json"


def show(corpus: str, measure: str, ours: float, theirs: float | None = None) -> None:
    compared = f"{theirs:.4g} | {theirs / ours:.3g}" if theirs else " | "
    print(f"| {corpus} | {measure} | {ours:.4g} | {compared} |", flush=True)


def show_share(corpus: str, measure: str, hits: Iterable[bool], *, is_peer: bool = False) -> None:
    found = list(hits)
    share = f"{sum(found)} of {len(found)}, {sum(found) / len(found):.0%}"
    print(f"| {corpus} | {measure} | {f' | {share}' if is_peer else f'{share} | '} | |", flush=True)


def stack(*arguments: object, stdin: str = "") -> Run:
    return run(python("stack"), PEERS / "stack.py", *arguments, stdin=stdin)


def compare_turns(forms: dict[str, Corpus]) -> Run:
    """Builds and warm turns, of each form of one corpus against the stack. Returns the unrehearsed build.

    The stack is given Quoth's passages, so it is spared reading and cutting the docs. It reads 20 of them whatever the
    question, so it is asked only the cases whose answer is marked. Quoth is timed on all.
    """
    corpus, builds = forms["unrehearsed"], {form: each.build() for form, each in forms.items()}
    name, index, marked = corpus.name, Index(corpus.index), list(filter(can_be_seen, corpus.cases))
    PASSAGES.write_text(json.dumps(corpus.passages()), encoding="utf-8")
    their_build = stack("build", PASSAGES, STACK_INDEX)
    theirs = stack("ask", STACK_INDEX, stdin=as_lines(map(in_context, marked)))
    for form, each in forms.items():
        ours = each.ask(each.cases)
        show(name, f"full build, {form}, s", builds[form].seconds, their_build.seconds)
        show(name, f"warm turn, {form}, median ms", ours.median_ms, theirs.median_ms)
        texts = (answer["text"] for case, answer in zip(each.cases, ours.answers, strict=True) if can_be_seen(case))
        show_share(name, f"on screen, {form}", map(markdown_answers, marked, texts))
    their_texts = (passages_markdown(index, answer["passages"]) for answer in theirs.answers)
    show_share(name, "on screen, the stack", map(markdown_answers, marked, their_texts), is_peer=True)
    return builds["unrehearsed"]


def measure_pagefind(corpus: Corpus) -> None:
    """Pagefind is made for keywords, so it is also given each question without its stopwords."""
    (bundle, built), marked = build_pagefind(Index(corpus.index)), list(filter(can_be_seen, corpus.cases))
    print(f"| {corpus.name} | Pagefind's build, s | | {built.seconds:.3g} | |")
    for form, typed in (("questions", str), ("keywords", keywords)):
        found = run("node", PEERS / "pagefind.mjs", bundle, stdin=as_lines(typed(case.question) for case in marked))
        excerpts = [answer["html"] for answer in found.answers]
        print(f"| {corpus.name} | Pagefind's search, {form}, median ms | | {found.median_ms:.3g} | |")
        show_share(corpus.name, f"any result, Pagefind, {form}", map(bool, excerpts), is_peer=True)
        show_share(corpus.name, f"on screen, Pagefind, {form}", map(excerpts_answer, marked, excerpts), is_peer=True)


def compare_cold_starts(corpus: Corpus) -> None:
    questions = [case.question for case in corpus.cases[:COLD_STARTS]]
    cold = [(corpus.ask_one(each), stack("ask", STACK_INDEX, stdin=as_lines([each]))) for each in questions]
    medians = (statistics.median(pair[side].seconds for pair in cold) for side in (0, 1))
    show(corpus.name, "cold ask, median s", *medians)


def compare_embedding(corpus: Corpus) -> None:
    passages = corpus.passages()
    PASSAGES.write_text(json.dumps(random.Random(0).sample(passages, min(EMBEDDED, len(passages)))), encoding="utf-8")
    seconds = (run(python(peer), PEERS / "embed.py", peer, PASSAGES).output for peer in ("quoth", "fastembed"))
    show(corpus.name, f"embedding {EMBEDDED} passages against fastembed, s", *map(float, seconds))


def measure_rebuild(corpus: Corpus, built: Run) -> None:
    with corpus.pages[len(corpus.pages) // 2].open("a", encoding="utf-8") as page:
        page.write(f"\nThis page was edited at {time.time()}.\n")
    show(corpus.name, "rebuild after one edit, % of a full build", 100 * corpus.rebuild().seconds / built.seconds)


def scale(large: Corpus, small: Corpus, small_build: Run) -> None:
    built, cases, name = large.build(), small.cases, f"{large.name} / {small.name}"
    show(name, "text", large.text_mb / small.text_mb)
    show(name, "build time", built.seconds / small_build.seconds)
    show(name, "build CPU time", built.cpu_seconds / small_build.cpu_seconds)
    show(name, "build peak memory", built.peak_mb / small_build.peak_mb)
    show(name, "warm turn", large.ask(cases).median_ms / small.ask(cases).median_ms)


def download_models() -> None:
    """So that none is downloaded or converted on the clock."""
    stack("download")
    (page := WORK / "page.md").write_text("# Install\n\nRun the installer.\n", encoding="utf-8")
    run(python("quoth"), "-m", "quoth", "index", page, "--out", WORK / "index" / "page")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpora", nargs="+", default=["fastapi", "aws"])
    parser.add_argument("--rehearsed", type=Path, help="A folder with NAME.questions.jsonl for some of the corpora.")
    parser.add_argument("--brief", action="store_true", help="Leave out cold starts, rebuilds and serving.")
    parser.add_argument("--fastembed", action="store_true", help="Also compare embedding with fastembed.")
    parser.add_argument("--large", help="A corpus to compare with the last of the others, such as aws-full.")
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    print("| Corpus | Measure | Quoth | Peer | Peer / Quoth |\n| --- | --- | ---: | ---: | ---: |")
    show("", "install, MB", installed_mb("quoth"), installed_mb("stack"))
    download_models()
    for name in arguments.corpora:
        forms = {"unrehearsed": (corpus := Corpus(data / name))}
        if arguments.rehearsed and (questions := arguments.rehearsed.resolve() / f"{name}.questions.jsonl").is_file():
            forms["rehearsed"] = Corpus(data / name, questions)
        built = compare_turns(forms)
        measure_pagefind(corpus)
        if not arguments.brief:
            for form, each in forms.items():
                for measure, figure in each.serve().items():
                    show(name, f"serving, {form}, {measure}", figure)
            compare_cold_starts(corpus)
            measure_rebuild(corpus, built)
        if arguments.fastembed:
            compare_embedding(corpus)
    if arguments.large:
        scale(Corpus(data / arguments.large), corpus, built)


if __name__ == "__main__":
    main()
