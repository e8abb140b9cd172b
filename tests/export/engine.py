"""Runs an export's own JavaScript in Node, on the export's own files."""

import json
import subprocess
import tarfile

from support.needs import ROOT, program, shared

import quoth
from quoth.export.site import export_index
from quoth.search.location import open_index

PRELUDE = """
import { readFileSync } from "node:fs";
const [folder, sources, given] = JSON.parse(readFileSync(0, "utf8"));
const read = (name) => JSON.parse(readFileSync(new URL(name, folder), "utf8"));
const pointer = read("export.json");
const exported = (name) => import(new URL(`${pointer.widget}/${name}.js`, folder));
// An export joins its modules, so one of them alone comes from the source.
const use = (name) => import(new URL(`${name}.js`, sources));
const { limits, screen } = read(`${pointer.widget}/data.json`);
const guards = { limits, screen: (await use("screen")).createScreen(screen) };
const { openEngine, respond } = await exported("engine/assistant");
const engine = await openEngine(async (name) => read(`${pointer.index}/${name}`));
const results = [];
for (const item of given) results.push(await (%s)(item));
console.log(JSON.stringify(results));
"""


class Exported:
    def __init__(self, index, settings, folder):
        self.index, self.settings, self.folder = open_index(str(index)), settings, folder / "quoth"
        export_index(self.index, settings, self.folder)
        (folder / "package.json").write_text('{"type": "module"}')

    def each(self, function, given):
        """What a JavaScript function, which sees the names in PRELUDE, gives for each item."""
        command = [program("node"), "--input-type=module", "-e", PRELUDE % function]
        folders = [f"{folder.as_uri()}/" for folder in (self.folder, ROOT / "src/quoth/web/widget")]
        return json.loads(subprocess.check_output(command, input=json.dumps([*folders, given]).encode()))

    def ask(self, asks):
        return self.each("(ask) => respond(engine, guards, { history: [], scope: [], ...ask })", asks)


def shared_corpus(name, folder):
    """The index and the cases of a corpus in the outside data."""
    source = shared(f"data/docs/{name}")
    with tarfile.open(source / "corpus.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    quoth.build_index(folder / name, out=folder / "index", vectors=False)
    lines = [line for path in sorted(source.glob("*.jsonl")) for line in path.read_text("utf-8").splitlines()]
    return folder / "index", [json.loads(line) for line in lines if line.strip()]
