"""A fence's code as the published page shows it, without what only instructs the site's renderer."""

import html
import re

_COMMENT = r"(?://|#|--|;|/\*|\{/\*|<!--)"
_COMMENT_END = r"(?: *(?:\*/\}?|-->))?"
_HIGHLIGHT = r"(?:highlight|error)-(?:next-line|start|end)"
_ANNOTATION = r"\(\d{1,3}\)!"
_MARKER_LINE = re.compile(rf"^[ \t]*+{_COMMENT} *+(?:{_HIGHLIGHT}|{_ANNOTATION}){_COMMENT_END} *$\n?", re.M)
_MARKER = re.compile(
    rf" ?(?://|#|<!--) \[!code [^\]\n]{{1,40}}\](?: -->)?| {{1,9}}{_COMMENT} ?{_ANNOTATION}{_COMMENT_END} *$", re.M
)
# Termynal plays a console session, with HTML for its colours and an arrow for a progress bar.
_COLOURED = re.compile(r"<(?:font color|span style)=")
_COLOUR = re.compile(r"</?(?:font|span|b|u|i)\b[^<>]*>")
_PROGRESS = re.compile(r"^[ \t]*+---> 100% *$\n{0,2}", re.M)


def shown_code(code: str, language: str) -> str:
    code = _MARKER.sub("", _MARKER_LINE.sub("", code))
    if language != "console":
        return code
    return _PROGRESS.sub("", html.unescape(_COLOUR.sub("", code)) if _COLOURED.search(code) else code)
