"""The key under which two messages are taken for one question. It is stored, so it never changes."""

import hashlib
import re
import unicodedata

_FLAG = re.compile("-[A-Za-z]")


def wording_key(question: str) -> str:
    """A hash that ignores spacing, case and a sentence's punctuation. It tells C++ from C#, and -v from -V."""
    chunks = unicodedata.normalize("NFKC", question).replace("’", "'").strip().rstrip(" .!?。؟").split()
    bare = (chunk.lstrip("¿¡\"'`(").rstrip(".,;:!?\"'`)") or chunk for chunk in chunks)
    text = " ".join(chunk if _FLAG.fullmatch(chunk) else chunk.casefold() for chunk in bare) or question
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
