"""Measures check_claims and same_question on the model-labelled cases in claims/ and rewordings/.

    python training/measure_judgements.py [--no-encoders] [--misses]

In an answer, {true|false} marks the one word that its corruption changes. An answer of kind "true" or "false"
is whole. Tune on development.jsonl only.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from quoth.answers.cache.equivalence import same_question
from quoth.checks.claims import check_claims

HERE = Path(__file__).parent
CHOICE = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")


def _lines(path: str) -> list[dict]:
    return [json.loads(line) for line in (HERE / path).read_text(encoding="utf-8").splitlines()]


def claim_cases(name: str) -> Iterator[tuple[str, str, list[str], bool]]:
    """Kind, answer, passages and label. Each passage comes with two unrelated ones, as retrieval would bring."""
    groups = _lines(f"claims/{name}.jsonl")
    for number, group in enumerate(groups):
        passages = [groups[number - back]["passage"] for back in range(3)]
        for answer in group["answers"]:
            kind, text = answer["kind"], answer["text"]
            if CHOICE.search(text):
                yield "original", CHOICE.sub(r"\1", text), passages, True
                yield kind, CHOICE.sub(r"\2", text), passages, False
            else:
                yield kind, text, passages, kind == "true"


def question_cases(name: str) -> Iterator[tuple[str, str, str, bool]]:
    """Kind, earlier question, new question and label."""
    for group in _lines(f"rewordings/{name}.jsonl"):
        yield from (("rewording", group["earlier"], new, True) for new in group["same"])
        yield from ((new["kind"], group["earlier"], new["text"], False) for new in group["different"])


def _report(title: str, results: list[tuple[str, str, bool, bool]], misses: bool) -> None:
    total = Counter(key for kind, _, label, _ in results for key in (kind, label))
    right = Counter(key for kind, _, label, said in results if said == label for key in (kind, label))
    print(f"{title}: passed {right[True]}/{total[True]}, caught {right[False]}/{total[False]}")
    print("  " + ", ".join(f"{kind} {right[kind]}/{total[kind]}" for kind in total if isinstance(kind, str)))
    for kind, case, label, said in results:
        if misses and said != label:
            print(f"    {kind}: {case}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-encoders", dest="encoders", action="store_false")
    parser.add_argument("--misses", action="store_true", help="list the development cases that went wrong")
    options = parser.parse_args()
    for name in ("development", "held_out"):
        results = [
            (kind, answer, label, check_claims(answer, passages, encoders=options.encoders).supported)
            for kind, answer, passages, label in claim_cases(name)
        ]
        _report(f"claims, {name}", results, options.misses and name == "development")
    results = [
        (kind, f"{earlier} / {new}", label, same_question(earlier, new, encoders=options.encoders))
        for kind, earlier, new, label in question_cases("development")
    ]
    _report("rewordings, development", results, options.misses)


if __name__ == "__main__":
    main()
