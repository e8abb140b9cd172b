"""What a Sphinx page takes from the rest of its project, and what its roles show."""

import posixpath
import re
from dataclasses import dataclass, field
from typing import Literal

from quoth.sources.page_reader import PageReader

_LABEL = re.compile(r"\s*\.\. _`?([^:`]+)`?:\s*|\(([^()\s]+)\)=\s*")
_RULE = re.compile(r"([!-/:-@\[-_{-~])\1{2,}\s*")
_TOCTREE = re.compile(
    r"^( *)\.\. toctree::.*\n((?:\1 .*\n|\n)*+)|^[`:]{3,}\{toctree\}.*\n((?:(?!```|:::).*\n)*+)", re.M
)
_PROSE_ROLES = {
    "term", "abbr", "dfn", "guilabel", "menuselection", "sub", "sup", "subscript", "superscript", "download", "manpage",
}  # fmt: skip


@dataclass(frozen=True)
class Shown:
    text: str
    kind: Literal["text", "code"] = "text"
    url: str = ""


@dataclass(frozen=True)
class CrossReferences:
    prolog: str = ""
    epilog: str = ""
    default_role: str = ""
    substitutions: dict[str, str] = field(default_factory=dict)
    external: dict[str, tuple[str, ...]] = field(default_factory=dict)
    documents: dict[str, tuple[str, str]] = field(default_factory=dict)
    labels: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Each of the last two gives a file and a title."""

    def role(self, page: PageReader, name: str, content: str) -> Shown:
        content = " ".join(content.split())
        name = name.rpartition(":")[2].lower()
        title, target = "", content
        if content.endswith(">") and " <" in content and name not in ("code", "samp", "math", "literal"):
            title, _, target = content[:-1].rpartition(" <")
        if name in ("ref", "doc", "numref", "any") and (found := self.find(page, target, name == "doc")):
            return Shown(title or found.text, url=found.url)
        if forms := self.external.get(name):
            url = forms[0].replace("%s", target)
            return Shown(title or (forms[1].replace("%s", target) if forms[1:] else url), url=page.link(url))
        if name in ("pep", "rfc"):
            return Shown(title or f"{name.upper()} {target.partition('#')[0]}")
        if name in _PROSE_ROLES or name in ("ref", "doc", "numref"):
            return Shown((title or target).replace("-->", "‣"))
        short = target.rpartition(".")[2] if re.fullmatch(r"~[\w.]+", target) else target.removeprefix("!")
        if name in ("func", "meth", "class", "attr", "exc", "data", "mod", "obj"):
            short = short.lstrip(".~") + ("()" if name in ("func", "meth") and not short.endswith(")") else "")
        return Shown(title or short, "code")

    def find(self, page: PageReader, target: str, is_document: bool = False) -> Shown | None:
        from docutils.nodes import make_id

        if not is_document and (label := self.labels.get(target.lower())):
            anchor = make_id(target)
            return Shown(label[1] or target, url=page.site.url(label[0]) + (f"#{anchor}" if anchor else ""))
        name = posixpath.normpath(posixpath.join("/", posixpath.dirname(page.path), target)).lstrip("/")
        document = self.documents.get(name) or self.documents.get(name.removesuffix(".md").removesuffix(".rst"))
        return Shown(document[1] or target, url=page.site.url(document[0])) if document else None


def scan(text: str) -> tuple[str, dict[str, str], list[str]]:
    """A file's title, its labels with their headings, and the entries of its toctrees, without a full parse."""
    title, waiting = "", []
    labels: dict[str, str] = {}
    lines = text.split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if label := _LABEL.fullmatch(line):
            waiting.append((label[1] or label[2]).lower())
        elif line.strip() and not _RULE.fullmatch(line):
            is_heading = re.match("#+ ", line) or (_RULE.fullmatch(following) and len(following) >= len(line))
            heading = re.sub(r"^#+ |:[\w:]{1,30}:(?=`)|[`*]", "", line).strip() if is_heading else ""
            title = title or heading
            labels |= dict.fromkeys(waiting, heading)
            waiting = []
    entries = (
        line.strip() for tree in _TOCTREE.finditer(text + "\n") for line in (tree[2] or tree[3] or "").split("\n")
    )
    targets = (entry[:-1].rpartition("<")[2] if entry.endswith(">") else entry for entry in entries)
    listed = [t for t in targets if t and not re.search(r"[:*?\[]|^(self|genindex|modindex|search|---)$", t)]
    return title, labels | dict.fromkeys(waiting, ""), listed
