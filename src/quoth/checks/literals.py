"""Figures, flags, identifiers and quotations: what must be copied, and so can be checked in any language."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from quoth.checks.designations import BRACKETED, respelled
from quoth.language.detection import is_english
from quoth.language.words import read
from quoth.markup.statements import Line, lines

_FIGURE = re.compile(r"(?:(?<![^\s(=:])-)?\d+(?:[.,]\d+)*")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '](?=\d{3}(?!\d))")
_TOKEN = re.compile(r"(?:(?<![\w.])(?:--?|[/.$@~]|[~.]/))?\w+(?:(?:[-./@]|::?|://)\w+)*", re.ASCII)
_IDENTIFIER = re.compile(
    r"""^(?:--?|[/.$@~]+)[A-Za-z] | _ | ^X-[A-Z]  # a flag, path, variable or header
    | [A-Za-z]-?\d | [a-z][A-Z] | (?<![A-Za-z])[A-Z]{4}
    | [A-Za-z]{2}(?:[.@]|::|://)\w | \w[.@][A-Za-z]{2}  # not "e.g." """,
    re.VERBOSE,
)
_WHOLE = re.compile(r"^(?:[-/]|X-)|[\d_.@]|::")
_QUOTATION = re.compile(
    r'"([^"]+)"|[“„]([^“”„]+)[”“]|«([^«»]+)»|[「『]([^「」『』]+)[」』]|(?<!\w)[\'‘]([^\'‘’]+)[\'’](?!\w)'
)
_TYPOGRAPHY = str.maketrans("’‘“”−‐‑", "''\"\"---", "\u200c\u200d\u200e\u200f")


def unfounded(markdown: str, evidence: Sequence[str], *, figures: bool = True) -> list[str]:
    """The literals of the prose that stand nowhere in `evidence`, which is Markdown or plain text.

    Without `figures`, those are left to a check that can compute.
    """
    known = Literals(evidence)
    prose = list(lines(respelled(markdown, evidence)))
    english = is_english(" ".join(line.text for line in prose))
    missing = []
    for line in prose:
        missing += [code for code in line.code if not known.has_code(code)]
        missing += known.absent_names(line.text)
        missing += known.absent_figures(line.text, english=english) if figures else []
        missing += [quote for quote in _quotations(line) if not _stands(_normal(quote).casefold(), known.folded)]
    return list(dict.fromkeys(missing))


class Literals:
    """The names and numbers that some evidence has."""

    def __init__(self, evidence: Sequence[str]) -> None:
        parts = (part for text in evidence for part in (text, *(line.text for line in lines(text))))
        self.text = _normal(" \0 ".join(parts))
        self.folded = self.text.casefold()
        numbers = {form for found in _figures(self.text, english=is_english(self.text)) for form in found[1]}
        numbers |= {word.key for word in read(self.text) if word.kind == "number" and not word.text[-1].isdigit()}
        self._numbers = numbers | {number.lstrip("-") for number in numbers}

    def absent(self, text: str) -> list[str]:
        """The names and figures that it lacks, of a sentence whose only markup is inline code."""
        spans = (token for span in re.findall("`([^`]+)`", text) for token in _TOKEN.findall(span))
        coded = [token for token in spans if not token[0].isdigit() and not _stands(token, self.text)]
        bare = text.replace("`", "")
        return [*self.absent_names(bare), *self.absent_figures(bare, english=is_english(text)), *coded]

    def has_code(self, code: str) -> bool:
        """Whether it has the code, or the code is a flag and one of the choices listed after it."""
        code = _normal(code).removesuffix("()")
        if choice := re.fullmatch(r"(--?[\w-]+)[ =]([\w.-]+)", code):
            listed = re.findall(rf"(?<![\w-]){re.escape(choice[1])}[ =][<\[{{(]([^>\]}})]{{1,200}})", self.text)
            if any(choice[2] in re.split(r"[\\|, ]+", choices) for choices in listed):
                return True
        return _stands(code, self.text)

    def absent_names(self, text: str) -> list[str]:
        # Case tells -v from -V.
        return [
            name
            for name in _identifiers(_normal(text))
            if not (_stands(name, self.text) if name[0] == "-" else _stands(name.casefold(), self.folded, ending="s?"))
        ]

    def absent_figures(self, text: str, *, english: bool) -> list[str]:
        return [figure for figure, forms in _figures(_normal(text), english=english) if not forms <= self._numbers]


def _normal(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).split())
    return re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), text)


def _stands(literal: str, text: str, ending: str = "") -> bool:
    """Whether the text has the literal, and not as part of a longer name: --force is not in --force-all."""
    flag = literal.startswith("-")
    before = r"(?<![\w-])" if flag else r"(?<!\w)" if re.match(r"\w", literal, re.ASCII) else ""
    after = r"(?!-?\w)" if flag else r"(?!\w)" if re.match(r"\w", literal[-1:], re.ASCII) else ""
    return bool(re.search(f"{before}{re.escape(literal)}{ending}{after}", text, re.ASCII))


def _identifiers(text: str) -> Iterator[str]:
    yield from re.findall(rf"(?<![\w.]){BRACKETED}", text)
    for token in _TOKEN.findall(text):
        # "GitHub-based" holds a name; "eu-west-1" is one.
        parts = [token] if _WHOLE.search(token) else re.split("[-/:]", token)
        yield from (re.sub("(?<=[A-Z]{2})s$", "", part) for part in parts if _IDENTIFIER.search(part))


def _figures(text: str, *, english: bool) -> Iterator[tuple[str, set[str]]]:
    """Each figure as written, and the numbers in it. Other languages write 1,000.5 as 1.000,5 or 1 000,5."""
    for figure in _FIGURE.findall(text if english else _SPACED_THOUSANDS.sub("", text)):
        swapped = figure.translate(str.maketrans(".,", ",."))
        plain = figure
        if not english and not _GROUPED.fullmatch(figure):
            plain = swapped if _GROUPED.fullmatch(swapped) or re.fullmatch(r"-?\d+,\d+", figure) else figure
        numbers = [plain.replace(",", "")] if _GROUPED.fullmatch(plain) else plain.split(",")
        yield figure, {re.sub(r"^0+(?=\d)", "", number) for number in numbers}


def _quotations(line: Line) -> Iterator[str]:
    found = [line.text] if line.place == "quotation" else ["".join(match) for match in _QUOTATION.findall(line.text)]
    for quotation in found:
        yield from filter(None, (part.strip(' .,;:!?"“”。') for part in re.split(r"\.\.\.|…", quotation)))
