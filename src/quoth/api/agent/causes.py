"""Removes the causes that a draft gives, unless a field of the data gives them. Data seldom shows why."""

import re
from collections.abc import Callable, Iterable, Sequence

from quoth.api.query.rows import Row, stems
from quoth.language.sentences import sentence_spans

_CAUSE = re.compile(
    r"(?:\b(?:which|that|this) (?:is|was) )?(?:\b(?:likely|probably|possibly|perhaps|mainly|mostly|largely|partly) )?"
    r"\b(?:because(?: of)?|due to(?! (?:be|expire|renew|ship|arrive|start|end|close)\b)|owing to|thanks to"
    r"|as a result of|on the back of|in response to|(?:driven|caused|fuell?ed|explained|boosted|triggered|hurt) by"
    r"|attribut(?:able|ed) to|reflecting|suggesting|(?P<verb>caused|drove|led to|resulted (?:in|from)|reflects"
    r"|suggests|explains|stems from|the (?:\w+ )?(?:reason|cause) (?:is|was)))\b",
    re.IGNORECASE,
)
_EXPLAINS = re.compile(r"reason|cause|why|message|error|description|note|comment|body|detail|summary", re.IGNORECASE)
_FAILURE = re.compile(r"\b(?:request|call|API)\b.*\b(?:fail|error|status|limit|refus|answer|reach)", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[(;]|, (?:with|at)\b| (?:with|in|at|on|during) ")
_OPENING = re.compile(r" *(?:(?:[-*+]|\d+[.)]|#+|>) +)*")
_HANGING = re.compile(r"(?:^|\b(?:is|was|are|were|be|been))$", re.IGNORECASE)


def stated_reasons(rows: Iterable[Row]) -> list[set[str]]:
    texts = {value for row in rows for name, value in row.items() if isinstance(value, str) and _EXPLAINS.search(name)}
    return [stems(text[:1000]) for text in texts]


def remove_causes(
    markdown: str, rows: Sequence[Row], *, failed: bool, fill: Callable[[str], str]
) -> tuple[str, list[str]]:
    """The text without unfounded causes, and those causes. If a request `failed`, that may be given as one.

    `fill` gives a part of the text with the values of its references.
    """
    if not _CAUSE.search(markdown):
        return markdown, []
    reasons, removed = stated_reasons(rows), []

    def cut(text: str) -> str:
        for start, end in reversed(list(sentence_spans(text))):
            sentence = text[start:end]
            if not (cause := _CAUSE.search(sentence)) or (failed and _FAILURE.search(sentence)):
                continue
            given = stems(fill(sentence[cause.end() :]))
            named = stems(fill(_CLAUSE_END.split(sentence[cause.end() :].strip(" ,:"))[0]))
            if any(words and words <= reason for reason in reasons for words in (given, named)):
                continue
            kept = sentence[: cause.start()].rstrip(" ,;:(—–-")
            kept = "" if cause["verb"] or _HANGING.search(kept) or kept.count("**") % 2 else kept
            removed.append(sentence[len(kept) :].strip(" ,;"))
            text = f"{text[:start]}{kept}{'.' if kept else ''}{text[end:]}"
        return text.strip()

    kept_lines = []
    for line in markdown.split("\n"):
        opening = _OPENING.findall(line)[0]
        if not _CAUSE.search(line):
            kept_lines.append(line)
        elif line.startswith("| "):
            kept_lines.append(f"| {' | '.join(map(cut, line[2:-2].split(' | ')))} |")
        elif rest := cut(line[len(opening) :]):
            kept_lines.append(opening + rest)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept_lines)).strip(), removed
