"""Finds the names in an English draft that stand in neither the data nor the question."""

import calendar
import re
from collections.abc import Iterator, Sequence

from quoth.language.detection import is_english
from quoth.language.meanings import is_common
from quoth.language.sentences import sentences
from quoth.language.terms import STOPWORDS, fold, stem
from quoth.language.tokens import name_words
from quoth.markup.statements import lines, prose

_WORD = re.compile(r"[^\W\d_]{2,}")
_ACTS = re.compile(r"['’]s\b| (?:is|was|has|had)\b| (?:\w+ed|spent|made|took|wrote) (?:the\b|\W?[□\d])")
_NOBODY = re.compile(r"(?:no|every|some|any)(?:ne|one|body|thing)|(?:n?ei|o)ther|one|each")
_CALENDAR = " ".join([*calendar.month_name, *calendar.month_abbr, *calendar.day_name, "API UTC ID today yesterday"])


def unknown_names(markdown: str, known: Sequence[str]) -> Iterator[str]:
    """The capitalised words that `known` lacks.

    Where any word takes a capital, as at the start of a sentence, a common word counts only if it is the subject.
    """
    found = list(lines(markdown))
    if not is_english(" ".join(line.text for line in found)):
        return
    text = " ".join([*known, _CALENDAR])
    stems = {stem(fold(word).lower()) for word in (*_WORD.findall(text), *name_words(text))}
    for line in found:
        for sentence in (each for cell in line.cells for each in sentences(prose(cell))):
            for word in _WORD.finditer(sentence):
                plain = fold(word[0]).lower()
                if not word[0][0].isupper() or stem(plain) in stems or plain in STOPWORDS or _NOBODY.fullmatch(plain):
                    continue
                opens = line.place == "heading" or not re.search(r"\w[^:]*$", sentence[: word.start()])
                if not opens or not is_common(stem(plain)) or _ACTS.match(sentence, word.end()):
                    yield word[0]
