"""The export as a step of someone else's build, which it must never break.

It runs in a process of its own, so not even a crash or a hang in a native library reaches the generator.
"""

import json
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from quoth.export.folder import leave_out

MOST_SECONDS = 1800
WORKER = ("-P", "-m", "quoth.plugins.worker")


def export_guarded(
    site: Path,
    out: Path,
    home: Path,
    index: Path,
    names: Mapping[str, str],
    withheld: Sequence[str] = (),
    docs: str = "",
) -> str:
    """Exports, and returns text for the build's log. `home` may hold quoth.toml; `withheld` files are left out.

    `docs` is the folder of the sources, which the rehearsed questions may have been written from.
    """
    job = {"site": site, "out": out, "home": home, "index": index, "names": names, "withheld": withheld, "docs": docs}
    try:
        request = json.dumps(job, default=str).encode()
        ended = subprocess.run([sys.executable, *WORKER], input=request, capture_output=True, timeout=MOST_SECONDS)
        if not ended.returncode:
            return ended.stdout.decode(errors="replace").strip()
        why = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"status {ended.returncode}"
    except Exception as error:  # noqa: BLE001 - no fault of ours may stop the build.
        why = str(error)
    with suppress(Exception):
        leave_out(out)
    return f"Quoth: the site is built without the widget.\n  - {why}"
