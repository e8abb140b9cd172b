"""`quoth init`."""

import json
from pathlib import Path
from string import Template
from typing import Annotated

from typer import Argument

from quoth.cli.terminal import notice, printable
from quoth.config import Settings, load_settings
from quoth.config.docs import site_address
from quoth.config.settings import FILE_NAME
from quoth.core.resources import DATA, load_toml
from quoth.evaluate import cases
from quoth.evaluate.headings import heading_probes
from quoth.search.build import with_sources
from quoth.sources import read_docs

USUAL_FOLDERS = ("docs", "doc", "website")
STARTER_HEADINGS = 5
SAMPLED_PAGES = 50
"""Of a site, to take the headings from."""


def run_init(
    docs: Annotated[str | None, Argument(help="Your docs' folder or address. By default docs, doc or website.")] = None,
) -> None:
    """Write a commented quoth.toml and starter cases in this folder. A file that exists is kept."""
    config = Path(FILE_NAME)
    configured = load_settings(config).sources if config.exists() and not docs else ()
    listed = tuple(each for each in configured if each.url or (each.path and not each.type and each.path.exists()))
    docs = docs or next((name for name in USUAL_FOLDERS if Path(name).is_dir()), None)
    sources = listed or with_sources(Settings(), [docs] if docs else []).sources
    samples = [each.model_copy(update={"max_pages": min(each.max_pages, SAMPLED_PAGES)}) for each in sources]
    pages = read_docs(samples).pages if sources else []
    probes = heading_probes((section for page in pages for section in page.sections), STARTER_HEADINGS)
    asked = [{"question": p.heading, "expect": "answer", "pages": [p.page], "kind": "heading"} for p in probes]
    asked += load_toml("evaluate/wording.toml")["starters"]
    starters = [case | {"labelled_by": cases.STARTER} for case in asked]
    path = json.dumps(site_address(docs) or Path(docs).as_posix() if docs else USUAL_FOLDERS[0], ensure_ascii=False)
    template = Template((DATA / "evaluate" / FILE_NAME).read_text(encoding="utf-8"))
    _write(config, template.substitute(key="url" if docs and site_address(docs) else "path", path=path))
    _write(Path(cases.FILE_NAME), "".join(json.dumps(case, ensure_ascii=False) + "\n" for case in starters))
    if not sources and not any(source.type for source in configured):
        notice(f"No docs were found here. Set path under [[sources]] in {FILE_NAME}.")
    print("Next: `quoth rehearse`, with a chat model or by your coding agent, and then `quoth index`.")


def _write(path: Path, text: str) -> None:
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        notice(f"Kept {path}, which exists.")
    else:
        print(printable(f"Wrote {path}."))
