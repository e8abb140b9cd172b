"""MDX as Markdown: imports, exports, comments and components go; what they show stays."""

import re
from typing import Any

from quoth.markup import commonmark as md
from quoth.markup.examples import MISSING_CODE, MISSING_TEXT
from quoth.sources.markdown.dialect import Dialect, indent, outside_code
from quoth.sources.markdown.inline import attribute
from quoth.sources.page_reader import GENERATED
from quoth.sources.yaml_values import front_matter

_WRAPPED = re.compile(r"^(`{3,})mdx-code-block[ \t]*\n((?:(?!```mdx-code-block).)*?)^\1[ \t]*$", re.S | re.M)
_IMPORT = re.compile(r"""^import +(\w+) +from +["']([^"'\n]+)["']""", re.M)
_TOKEN = re.compile(
    r"""(?P<keep>\\.|``(?:[^`\n]|`(?!`)){1,999}+``|`[^`\n]*+`)
    | (?P<module>^(?:import(?=[ ]+(?:["'{*]|[\w$]+(?:,|[ ]from[ ])))
        |export[ ]+(?=const|let|var|function|default|class|async|[{*])))
    | (?P<comment>\{/\*(?![ ]*\#\S+[ ]*\*/\}[ ]*$)(?:(?!\{/\*).)*?\*/\})
    | (?P<text>\{(?:'[^'\n]*'|"[^"\n]*"|frontMatter\.\w+)\})
    | (?P<tag></?(?:[A-Z][\w.]*+(?=[\s/>])|>)|<[a-z]\w*+(?=\s[^<>{]*+\{))""",
    re.X | re.S | re.M,
)
_IN_TAG = re.compile(r""""[^"]{0,2000}"|'[^'\n]*'|`[^`]*`|[{}<>]""")
_IN_MODULE = re.compile(r""""[^"\n]*"|'[^'\n]*'|[{}()\[\]]|\n[ \t]*\n""")
_ONLY_CHILD = re.compile(r"\s*+\{\s*+(\w+)\s*+\}\s*+</([\w.]+)>")
_RAW = re.compile(r"raw-loader|\?raw$")
_EXAMPLE = re.compile("Code|Example|Snippet|Demo|Playground|Sandbox")
_LONGEST_TAG = 20_000
_CALLOUTS = frozenset({"Note", "Tip", "Info", "Warning", "Danger", "Caution", "Admonition", "Callout", "Aside"})


class Mdx(Dialect):
    indented_code = False
    components = True

    def expand(self, text: str, meta: dict[str, Any]) -> str:
        text = _WRAPPED.sub(r"\2", text)
        imports = dict(_IMPORT.findall(text))
        return outside_code(text, lambda prose: self._prose(prose, imports, meta))

    def _prose(self, text: str, imports: dict[str, str], meta: dict[str, Any]) -> str:
        out, place = [], 0
        while match := _TOKEN.search(text, place):
            out.append(text[place : match.start()])
            place = match.end()
            if match["keep"]:
                out.append(match[0])
            elif match["module"]:
                place = _module_end(text, place)
            elif match["text"]:
                out.append(str(meta.get(match[0][13:-1], "")) if match[0][1] == "f" else match[0][2:-2])
            elif match["tag"]:
                end = place if match[0].endswith(">") else _tag_end(text, place)
                if not end:
                    out.append(match[0])
                    continue
                line = text[max(match.start() - 200, 0) : match.start()].rpartition("\n")[2]
                margin = line[: len(line) - len(line.lstrip())]
                shown, place = self._component(match[0][1:], text, place, end, imports)
                out.append(f"\n\n{indent(shown, margin)}\n\n{margin}" if shown.endswith("\n") else shown)
        return "".join(out) + text[place:]

    def _component(self, name: str, text: str, start: int, end: int, imports: dict[str, str]) -> tuple[str, int]:
        """What a tag shows, and where reading goes on. Blocks end in a line break."""
        attributes = text[start:end]
        if name[0].islower():
            return "<" + name + re.sub(r"\s[\w-]+=\{.*\}", "", attributes, flags=re.S), end
        if name in ("Link", "/Link"):
            href = attribute(attributes, "to") or attribute(attributes, "href")
            return f'<a href="{href}">' if name == "Link" else "</a>", end
        if _shows_code(name, text, end, imports) and (close := text.find(f"</{name}>", end, end + _LONGEST_TAG)) > 0:
            body = text[end:close].strip()
            source = imports.get(body.strip("{} "), "").rpartition("!")[2].removesuffix("?raw")
            body = self._import(source, False) if source else _written_code(body)
            return md.fence(body, attribute(attributes, "language")) + "\n", close + len(f"</{name}>")
        if imports.get(name, "").endswith((".md", ".mdx")):
            return self._import(imports[name], True) + "\n", end
        label = attribute(attributes, "label") or attribute(attributes, "title")
        if name == "TabItem":
            label = label or attribute(attributes, "value")
        elif name in _CALLOUTS:
            label = label or (attribute(attributes, "type") or name).capitalize()
        elif attributes.endswith("/>") and name in imports and not imports[name].startswith("@theme"):
            self.page.notice(GENERATED, f"<{name} />")
        if attributes.endswith("/>") and _stands_alone(text, start - len(name) - 1, end):
            return (MISSING_CODE if _EXAMPLE.search(name) else MISSING_TEXT) + "\n", end
        if label and not attributes.endswith("/>"):
            return md.bold(label) + "\n", end
        return "\n" if name == "/TabItem" or name[1:] in _CALLOUTS else "", end

    def _import(self, path: str, is_page: bool) -> str:
        folder = self.page.site.home if path.startswith("@site/") else self.page.folder

        def expand(text: str) -> str:
            meta, body = front_matter(text)
            return self.expand(body, meta)

        return self.page.include(path.removeprefix("@site/"), [folder], expand if is_page else str) or MISSING_TEXT


def _shows_code(name: str, text: str, end: int, imports: dict[str, str]) -> bool:
    """Whether a component is the theme's code block, or any other that holds only the text of an imported file."""
    child = _ONLY_CHILD.match(text, end)
    return name == "CodeBlock" or bool(child and child[2] == name and _RAW.search(imports.get(child[1], "")))


def _written_code(body: str) -> str:
    """The code between a code block's tags. An expression has no value before a build."""
    return MISSING_CODE if re.fullmatch(r"\{\s*[\w.]+\s*\}", body) else re.sub(r"^\{\s*`|`\s*\}$", "", body)


def _stands_alone(text: str, start: int, end: int) -> bool:
    before, after = text[max(start - 200, 0) : start].rpartition("\n")[2], text[end : end + 200].partition("\n")[0]
    return not before.strip() and not after.strip()


def _tag_end(text: str, start: int) -> int:
    depth = 0
    for match in _IN_TAG.finditer(text, start, start + _LONGEST_TAG):
        depth += (match[0] == "{") - (match[0] == "}")
        if match[0] in ("<", ">") and depth <= 0:
            return match.end() if match[0] == ">" else 0
        if depth > 20:
            break
    return 0


def _module_end(text: str, start: int) -> int:
    """Where an import or export ends: at the first blank line outside its brackets."""
    depth = 0
    for match in _IN_MODULE.finditer(text, start):
        depth += (match[0] in "{([") - (match[0] in "})]")
        if match[0][0] == "\n" and depth <= 0:
            return match.start()
    return len(text)
