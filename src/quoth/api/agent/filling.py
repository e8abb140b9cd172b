"""Fills a draft's references in, as text, and says under it what each one is."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from quoth.api.agent.references import BadReference, ReferenceValue, Resolver
from quoth.core.strings import Strings
from quoth.markup.html import escape
from quoth.markup.rebuild import RebuildRules, rebuild, strip_links
from quoth.markup.statements import code_blocks, lines

NOTED_CELLS = 8
MASK = "□"
_REFERENCE = re.compile(r"(`?)\{\{([^{}\n]{0,400})\}\}\1( ?%)?")
_FIRST_SLOT = 0xF0000
_SLOT = re.compile("[\U000f0000-\U000ffffd]")
"""A private character stands for each reference, so that its value is never read as the model's Markdown."""


@dataclass(frozen=True)
class Template:
    """A draft with a slot in place of each reference."""

    markdown: str
    slots: dict[str, ReferenceValue]
    faults: list[str]

    def values(self, text: str | None = None) -> list[ReferenceValue]:
        """The values in a part of the draft, or in all of it."""
        return [self.slots[slot] for slot in _SLOT.findall(self.markdown if text is None else text)]

    def plain(self, text: str) -> str:
        """A part of the draft with its values, for code to read."""
        return _SLOT.sub(lambda slot: self.slots[slot[0]].text, text)

    def filled(self) -> str:
        return self._written(lambda value: value.text if value.is_table else _inert(value.text))

    def annotated(self) -> str:
        """With each value's meaning after it, for a judge."""
        return self._written(
            lambda value: (
                (f"{value.text}\n\n" if value.is_table else _inert(value.text)) + _inert(f" ⟦{value.meaning}⟧")
            )
        )

    def typed(self) -> str:
        """With only the figures that the model typed. Names stay, as they say what those figures are of."""
        return self._written(
            lambda value: "" if value.is_table else MASK if re.search(r"\d", value.text) else _inert(value.text)
        )

    def _written(self, write: Callable[[ReferenceValue], str]) -> str:
        def fill(slot: re.Match[str]) -> str:
            value = self.slots[slot[0]]
            return f"\n\n{write(value)}\n\n" if value.is_table else write(value)

        return strip_links(_SLOT.sub(fill, self.markdown))


def _inert(text: str) -> str:
    """Text with its punctuation as character references, which are never markup, wherever they stand."""
    text = " ".join(text.encode(errors="replace").decode().split())
    return re.sub(r"[!-/:-@\[-`{-~]", lambda mark: f"&#{ord(mark[0])};", text)


def read_template(text: str, resolver: Resolver) -> Template:
    """Resolves a draft's references. One that is unknown, incomplete or malformed is a fault."""
    strings, slots, faults = resolver.strings, dict[str, ReferenceValue](), list[str]()

    def slot(match: re.Match[str]) -> str:
        try:
            value = resolver.value(match[2])
        except BadReference as error:
            faults.append(f"{{{{{match[2]}}}}}: {error}")
            return MASK
        slots[mark := chr(_FIRST_SLOT + len(slots))] = value
        return mark + ("" if value.text.endswith("%") else match[3] or "")

    text = _REFERENCE.sub(slot, _SLOT.sub("", text))
    markdown = rebuild(text, RebuildRules(cite=lambda _: None))
    # The parser turns a character reference into its character, which would be a slot that no reference made.
    markdown = _SLOT.sub(lambda found: found[0] if found[0] in slots else "", markdown)
    if re.search(r"\{\{|\}\}|\{\d[^{}\s]*\}|[⟦⟧]", markdown):
        faults.append(strings("live.bad_form"))
    if _SLOT.search("".join([*code_blocks(markdown), *(code for line in lines(markdown) for code in line.code)])):
        faults.append(strings("live.bad_place"))
    return Template(markdown, slots, faults)


def notes(values: Iterable[ReferenceValue], strings: Strings) -> str:
    """A Markdown list of the queries behind some values, and of the arithmetic done on them."""
    queries: dict[str, dict[str, None]] = {}
    computed = []
    for value in values:
        for source in value.sources:
            cells = queries.setdefault(source.run.worded(strings) if source.run else source.meaning, {})
            cells |= {f"{source.cell}: {source.text[:80]}": None} if source.cell else {}
        computed += [f"{value.text} = {value.meaning}"] if value.operands else []
    items = [f"{query} {'; '.join(cells) if len(cells) <= NOTED_CELLS else ''}" for query, cells in queries.items()]
    listed = "\n".join(f"- {_inert(item)}" for item in dict.fromkeys([*items, *computed]))
    return strip_links(f"*{escape(strings('live.notes'))}*\n\n{listed}") if listed else ""
