"""The tokeniser of prose: words, quotations and marks, each with its place in the text."""

import re
from functools import cache
from typing import Literal, NamedTuple

UNSPACED = "\u0e00-\u0eff\u3040-\u9fff"
"""The scripts that put no spaces between words, as the inside of a character class."""
_QUOTED = r"""(?<!\w)(?:"[^"\n]{1,200}"|“[^”\n]{1,200}”|`[^`\n]{1,200}`|['‘][^'’\n]{1,200}['’])(?!\w)"""
_SENTENCE_ENDS = frozenset({".", "?", "!", "...", "。", "？", "！"})
_NAME_BREAK = re.compile(r"[\W_]+|(?<=[a-z0-9])(?=[A-Z])")


class Token(NamedTuple):
    text: str
    """A word without its clitic, a quotation without its quotation marks, or a mark."""
    kind: Literal["word", "quoted", "code", "mark"]
    start: int
    end: int
    clitic: str
    """What follows a word's apostrophe: the s of "Ada's", the t of "isn't"."""
    opens_sentence: bool

    @property
    def folded(self) -> str:
        """In lower case and without the apostrophe, so that "Isn't" and "isnt" are one word."""
        return f"{self.text}{self.clitic}".lower()

    @property
    def is_capitalised(self) -> bool:
        """Whether it has a capital that grammar doesn't call for."""
        return self.kind == "word" and self.text[0].isupper() and self.text != "I" and not self.opens_sentence

    @property
    def is_id(self) -> bool:
        """Whether it is shaped like #12, BA0001 or acme/site."""
        return self.kind == "word" and bool(re.search(r"[\d/#@]", self.text))


@cache
def _pattern(split_unspaced: bool) -> re.Pattern[str]:
    letter = rf"[^\W{UNSPACED}]" if split_unspaced else r"\w"
    return re.compile(
        rf"""(?P<quoted>{_QUOTED})
        |(?P<word>(?:(?<!\w)[\#@/])?{letter}+(?:(?:[-./@:+]|://|::){letter}+)*|[{UNSPACED}])(?:['’](?P<clitic>\w+))?
        |(?P<mark>```|\.\.\.|[?.!,:;"\n。？！\U0001f300-\U0001faff])""",
        re.VERBOSE,
    )


def tokenize(text: str, *, split_unspaced: bool = True) -> list[Token]:
    """The tokens of a message. A path, address or hyphenated word is one; so is each letter of an unspaced script.

    Without `split_unspaced` a run of such letters stays whole, as a name must.
    """
    tokens, opens = [], True
    for match in _pattern(split_unspaced).finditer(text):
        if quoted := match["quoted"]:
            token = Token(quoted[1:-1], "code" if quoted[0] == "`" else "quoted", *match.span(), "", opens)
        elif word := match["word"]:
            token = Token(word, "word", *match.span(), match["clitic"] or "", opens)
        else:
            token = Token(match[0], "mark", *match.span(), "", opens)
        tokens.append(token)
        opens = token.kind == "mark" and (token.text in _SENTENCE_ENDS or opens)
    return tokens


def name_words(name: str) -> list[str]:
    """The words of an identifier such as `createdAt` or `created_at`, in lower case."""
    return [word.lower() for word in _NAME_BREAK.split(name) if word]
