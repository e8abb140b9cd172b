"""How to add the libraries of an extra, in the words of the tool that installed Quoth."""

import shlex
import sys
from pathlib import Path

LIBRARIES = {
    "discord": ["discord.py>=2.7"],
    "mcp": ["mcp>=2.4"],
    "pdf": ["pypdfium2>=5.16"],
    "postgres": ["psycopg[binary]>=3.3"],
    "slack": ["aiohttp>=3.14", "slack-bolt>=1.31"],
}


def how_to_add(extra: str) -> str:
    """What to run to get an extra. It names the libraries: `quoth[...]` could fetch a stranger's package from PyPI."""
    from importlib.metadata import distribution

    libraries = [shlex.quote(library) for library in LIBRARIES[extra]]
    listed = " ".join(libraries)
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return f"`pipx inject quoth {listed}`"
    if (distribution("quoth").read_text("INSTALLER") or "").strip() == "uv":
        options = " ".join(f"--with {library}" for library in libraries)
        return f"`uv pip install {listed}`, or `uvx` or `uv tool install` with `{options}`"
    return f"`pip install {listed}`"
