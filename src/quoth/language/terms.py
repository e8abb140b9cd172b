"""Text to the terms that lexical search matches."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, pairwise
from threading import Lock

from Stemmer import Stemmer

from quoth.core.resources import load_json

STOPWORDS = frozenset(load_json("terms.json")["stopwords"])
OTHER_FUNCTION_WORDS = frozenset(load_json("terms.json")["other_function_words"])
LONGEST_TERM = 60
FOREIGN_STEM = 6
"""Words with letters outside ASCII match by this many first letters, which drops most languages' endings."""

_PLAIN_LETTERS = str.maketrans(load_json("terms.json")["plain_letters"])
_SPELLED_LETTERS = str.maketrans(load_json("terms.json")["spelled_letters"])
_HAN = "\u3400-\u9fff"
_UNSPACED = f"\u0e00-\u0e7f\u3040-\u30fa\u30fc-\u30ff{_HAN}\uac00-\ud7af"
_SYLLABLE = re.compile(f"[{_HAN}\uac00-\ud7af]")
_LONE_HAN = re.compile(f"(?<![{_HAN}])[{_HAN}](?![{_HAN}])")
_SYMBOL_NAME = re.compile(r"(?<![A-Za-z0-9])(?:[A-Za-z](?:\+\+|#(?![A-Za-z]))|\.(?:NET|Net|net)(?![A-Za-z]))")
_FLAG = re.compile(r"(?:^|(?<=[(\[`'\"|,/]))-[A-Za-z](?![A-Za-z0-9_-])")
_VERSION = re.compile(r"[vV]?([0-9]+(?:\.[0-9]+)+)(?:\.[xX])?")
_HEX = re.compile(r"0[xX][0-9A-Fa-f]+|[0-9][0-9A-Fa-f]{7}")
NUMBERED = re.compile(r"([A-Za-z]+)([0-9]+(?:\.[0-9]+)*)")
"""A name that runs into a number, such as HTTP404."""
_LETTERS = rf"[^\W_{_UNSPACED}]+"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|{_LETTERS}(?:[._-]{{1,2}}{_LETTERS})*")
_PART_BREAK = re.compile(r"[._-]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_PLAIN_WORD = re.compile(r"""[("']*([A-Za-z][a-z]*)[.,:;!?)"']*""")
_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")
_stemmer, _stemmer_lock = Stemmer("english", 0), Lock()


def words(text: str) -> list[str]:
    """Runs of letters and digits, in lower case."""
    return _WORD.findall(text.lower())


def stem(word: str) -> str:
    if not word.isascii():
        return word[:FOREIGN_STEM]
    return _remembered_stem(word) if len(word) <= LONGEST_TERM else english_stem(word)


def english_stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))


_remembered_stem = lru_cache(maxsize=1 << 15)(english_stem)


def fold(text: str) -> str:
    """The text without accents, full-width forms, and Latin letters that an English keyboard lacks."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).translate(_PLAIN_LETTERS)


def name_parts(name: str) -> list[str]:
    """The words of a camelCase, snake_case, dotted or hyphenated name."""
    return _PART_BREAK.split(name)


def whole_term(name: str) -> str:
    """The one term for a whole name, in which max_age, maxAge and max-age meet."""
    return stem("".join(name_parts(name)).lower())


def terms(text: str) -> list[str]:
    """Stems without stopwords. An identifier gives itself and its parts; unspaced scripts give pairs of letters."""
    chunks = text.split()
    split = _remembered if max(map(len, chunks), default=0) <= LONGEST_TERM else chunk_terms
    return list(chain.from_iterable(map(split, chunks)))


def extra_terms(text: str) -> list[str]:
    """The further terms that find a text of the docs: pieces of its names and numbers, and other spellings."""
    return list(chain.from_iterable(map(_chunk_extras, text.split())))


def chunk_terms(chunk: str) -> tuple[str, ...]:
    return _remembered(chunk) if len(chunk) <= LONGEST_TERM else _split(chunk)


def _spell_symbols(name: re.Match[str]) -> str:
    """C++, C# and .NET as people write them where symbols won't do: cpp, csharp and dotnet."""
    return f" {name[0].lower().replace('+', 'p').replace('#', 'sharp').replace('.', 'dot')} "


def _tokens(chunk: str) -> Iterator[re.Match[str]]:
    return _TOKEN.finditer(_SYMBOL_NAME.sub(_spell_symbols, fold(chunk)))


def _releases(version: str) -> list[str]:
    """A version and the series that it belongs to: 2.10.3, 2.10 and 2."""
    numbers = version.split(".")[:LONGEST_TERM]
    return [".".join(numbers[:count]) for count in range(len(numbers), 0, -1)]


def _split(chunk: str) -> tuple[str, ...]:
    if chunk.isascii() and chunk.isalpha() and chunk.islower():
        return () if chunk in STOPWORDS or len(chunk) > LONGEST_TERM else (stem(chunk),)
    if len(chunk) <= LONGEST_TERM and (word := _PLAIN_WORD.fullmatch(chunk)):
        return _remembered(word[1].lower())
    found: list[str] = _FLAG.findall(chunk)
    for token in _tokens(chunk):
        if run := token[1]:
            found += [run[start : start + 2] for start in range(len(run) - 1)]
            # Between kana, one Chinese character is a word.
            found += _LONE_HAN.findall(run) if len(run) > 1 else [run]
        elif version := _VERSION.fullmatch(token[0]):
            found += _releases(version[1])[:-1]
        elif _HEX.fullmatch(token[0]):
            found.append(token[0].lower())
        else:
            parts = [part.lower() for part in name_parts(token[0])]
            if len(parts) > 1:
                # Numbers keep their marks, so that 1-12 isn't 11-2.
                found.append(token[0].lower() if token[0][0].isdigit() else stem("".join(parts)))
            found += [stem(part) for part in parts if part not in STOPWORDS]
    return tuple(term for term in found if len(term) <= LONGEST_TERM)


_remembered = lru_cache(maxsize=1 << 17)(_split)


def _chunk_extras(chunk: str) -> tuple[str, ...]:
    if chunk.isascii() and chunk.isalpha() and chunk.islower():
        return ()
    return _remembered_extras(chunk) if len(chunk) <= LONGEST_TERM else _extras(chunk)


def _extras(chunk: str) -> tuple[str, ...]:
    if (word := _PLAIN_WORD.fullmatch(chunk)) and not word[1].isupper():
        return ()
    found: list[str] = []
    for token in _tokens(chunk):
        found += _SYLLABLE.findall(token[1]) if token[1] else _pieces(token[0])
    if not chunk.isascii() and (spelled := unicodedata.normalize("NFC", chunk).translate(_SPELLED_LETTERS)) != chunk:
        found += chunk_terms(spelled)
    own = set(chunk_terms(chunk))
    return tuple(term for term in dict.fromkeys(found) if term not in own and len(term) <= LONGEST_TERM)


_remembered_extras = lru_cache(maxsize=1 << 17)(_extras)


def _pieces(token: str) -> Iterator[str]:
    if is_stopword_name(token):
        yield token.lower()
    if _HEX.fullmatch(token):
        yield token.lower().removeprefix("0x")
        return
    for version in _VERSION.findall(token):
        yield from _releases(version)
    if token.endswith(".NET"):
        yield "dotnet"
    parts = name_parts(token)
    for numbered in filter(None, map(NUMBERED.fullmatch, parts)):
        name, number = numbered[1].lower(), numbered[2]
        yield from [stem(name)] if len(name) > 2 and name not in STOPWORDS else []
        yield from [number] if len(name) > 2 or len(number) > 2 or name == "v" else []
        yield stem(name + number)
    if len(parts) > 2 and not token[0].isdigit():
        yield from (stem((first + second).lower()) for first, second in pairwise(parts))
        yield from (whole_term(name) for name in token.split(".") if len(name_parts(name)) > 2)


def is_stopword_name(word: str) -> bool:
    """Whether a stopword is written as a name is, like SQL's IN or the language D."""
    return word.isupper() and word not in ("A", "I") and word.lower() in STOPWORDS
