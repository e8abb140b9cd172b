"""Compares a block of code with the docs: whether it is theirs, and which of its names they lack."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from quoth.markup.statements import code_blocks, lines

_PROMPT = re.compile(r"^\s*(?:\$|>>>|PS>) ")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//)\s.*")
_PLACEHOLDER = re.compile(r"(?i)(?<![a-z])(?:your|my|example|sample|foo|bar)(?![a-z])|^(?:my|your)")
_SLOT = re.compile(r"<[\w -]+>")
_STRING = re.compile(r"""(?<!\w)[fbr]?(?:"[^"\n]*"|'[^'\n]*')""")
_FLAG = re.compile(r"(?<![\w-])--[A-Za-z][\w-]*")
_VARIABLE = re.compile(r"(?<![\w$<{-])([A-Z][A-Z\d]*(?:_[A-Z\d]+)+)=")
_KEY = re.compile(r"""^[ \t-]*["']?([A-Za-z_][\w.-]*)["']?[ \t]*[:=][ \t]*[^\s{\[|>]""", re.MULTILINE)
_IMPORT = re.compile(r"^\s*from ([\w.]+) import \(?([\w, ]+)", re.MULTILINE)
_CALL = re.compile(r"(?<![\w])(\w+)\(|(\()|(\))|(?<![\w.])(\w+)=(?!=)")
_DEFINED = re.compile(r"\b(?:def|class|function|const|let|var|as|for) +(\w+)|^\s*(\w+) *(?::[^=\n]+)?= ", re.MULTILINE)
_NAME = re.compile(r"(?<![\w-])-{0,2}[A-Za-z_]\w*(?:-\w+)*")
_SENTENCE = re.compile(r"^[^\W\d_]+,? \w+ .*[.!。]$", re.MULTILINE)
_METHOD = re.compile(r"\.([A-Za-z_]\w*)\(")
_HEADER = re.compile(r"""(?:-H|--header) ["']([\w-]+):""")
_ASSIGNED = re.compile(r"(?:^|[{,])[ \t]*([A-Za-z_][\w-]*) = ", re.MULTILINE)
_JSON_KEY = re.compile(r'"([A-Za-z_][\w-]*)": ?[^\s{]')
_SUBCOMMAND = re.compile(r"^([\w-]+) ([a-z][a-z-]+)(?!\S)", re.MULTILINE)
_BUILT_IN = frozenset({"Content-Type", "Accept", *dir(str), *dir(list), *dir(dict)})
_SHELLS = frozenset({"", "sh", "bash", "shell", "console", "zsh"})
_SETTINGS = frozenset({"yaml", "yml", "toml", "ini", "cfg", "conf", "properties"})


def names_in(text: str) -> set[str]:
    """Every word, flag and name, and the parts of those that hyphens join. Underscores at the ends may be emphasis."""
    whole = {form for name in _NAME.findall(text) for form in (name, name.strip("_"))}
    return whole | {part for name in whole if name[:1] != "-" for part in name.split("-")}


def is_placeholder(name: str) -> bool:
    """Whether a name says that it stands for the reader's own."""
    return bool(_PLACEHOLDER.search(name))


@dataclass(frozen=True)
class AnswerCode:
    """A block of code in an answer."""

    text: str
    language: str = ""

    @property
    def bare(self) -> str:
        """Without prompts and comments, and with continued lines joined."""
        return "\n".join(_COMMENT.sub("", line) for line in _commands(self.text))

    @property
    def comments(self) -> str:
        return " ".join(_COMMENT.findall(self.text))

    @property
    def sentences(self) -> list[str]:
        """The lines that are prose, although they stand in a block of code."""
        found = _SENTENCE.findall(self.text) if self.language in ("", "text", "txt", "markdown", "md") else []
        return [line for line in found if not line[0].islower()]

    def copied_from(self, passages: Sequence[str]) -> int | None:
        """The passage that has these lines in a row, but for prompts, dropped comments and the margin."""
        for number, passage in enumerate(passages):
            for block in [*code_blocks(passage), *(span for line in lines(passage) for span in line.code)]:
                if any(_is_run(_commands(self.text), _commands(have)) for have in (block, AnswerCode(block).bare)):
                    return number
        return None

    def invented(self, known: set[str]) -> list[str]:
        """The flags, variables, keys, arguments and imports that are not `known`, and can't be the reader's own."""
        found = dict.fromkeys(self._interface(known))
        return [name for name in found if name not in known and not is_placeholder(name)]

    def unfamiliar(self, known: set[str]) -> list[str]:
        """The keys, methods, headers and subcommands that are not `known`. They may be invented, or the reader's."""
        code = _SLOT.sub("x", self.bare)
        unquoted = _STRING.sub('""', code)
        found = [*_METHOD.findall(unquoted), *_HEADER.findall(code), *_VARIABLE.findall(code)]
        if self.language in _SETTINGS or not self.language:
            found += _ASSIGNED.findall(unquoted)
        if self.language in _SHELLS | {"json", "http"}:
            found += _JSON_KEY.findall(code)
        if self.language in _SHELLS:
            found += [name for program, name in _SUBCOMMAND.findall(unquoted) if program in known]
        is_program = self.language not in _SETTINGS | _SHELLS
        own = {name for match in _DEFINED.findall(unquoted) for name in match} if is_program else set()
        return [name for name in sorted(set(found) - known - own - _BUILT_IN) if not is_placeholder(name)]

    def _interface(self, known: set[str]) -> Iterator[str]:
        """The names that the documented product would have to understand."""
        code = _SLOT.sub("x", self.bare)
        if self.language in _SETTINGS:
            yield from (part for key in _KEY.findall(code) for part in key.split("."))
        yield from (name for name in _VARIABLE.findall(code) if _has_family(name, known))
        code = _STRING.sub('""', code)
        for command in re.split(r"[\n|;]|&&", code):
            program = next((word for word in command.split() if "=" not in word and word != "sudo"), "")
            if program in known or program.startswith("--"):
                yield from _FLAG.findall(command)
        for module, imported in _IMPORT.findall(code):
            if set(module.split(".")) <= known and not module.startswith("."):
                yield from (name.split()[0] for name in imported.split(",") if name.strip())
        own = {name for match in _DEFINED.findall(code) for name in match}
        callers: list[str] = []
        for called, opened, closed, argument in _CALL.findall(code):
            if called or opened:
                callers.append(called)
            elif closed:
                del callers[-1:]
            elif callers and callers[-1] in known and callers[-1] not in own and argument not in own:
                yield argument


def _has_family(variable: str, known: set[str]) -> bool:
    """Whether the docs have a variable with the same first word, which is then the product's prefix."""
    prefix = variable.partition("_")[0]
    return any(name.startswith(f"{prefix}_") or name == prefix.capitalize() for name in known)


def _commands(code: str) -> list[str]:
    joined = re.sub(r" ?\\\n\s*", " ", code.replace("\r\n", "\n"))
    return [_PROMPT.sub("", line).rstrip() for line in joined.split("\n") if line.strip()]


def _is_run(wanted: Sequence[str], have: Sequence[str]) -> bool:
    starts = (at for at, line in enumerate(have) if wanted and line.strip() == wanted[0].strip())
    return any(_at_margin(have[at : at + len(wanted)]) == _at_margin(wanted) for at in starts)


def _at_margin(code: Sequence[str]) -> list[tuple[int, list[str]]]:
    indents = [len(line) - len(line.lstrip()) for line in code]
    return [(indent - indents[0], line.split()) for indent, line in zip(indents, code, strict=True)]
