"""Runs an export's own JavaScript in Node, on the export's own files."""

import json
import subprocess
import tarfile

from support.needs import program, shared

import quoth
from quoth.export.site import export_index
from quoth.search.location import open_index

PRELUDE = """
import { readFileSync } from "node:fs";
const [folder, given] = JSON.parse(readFileSync(0, "utf8"));
const read = (name) => JSON.parse(readFileSync(new URL(name, folder), "utf8"));
const pointer = read("export.json");
const use = (name) => import(new URL(`${pointer.widget}/${name}.js`, folder));
const { limits, screen } = read(`${pointer.widget}/data.json`);
const guards = { limits, screen: (await use("screen")).createScreen(screen) };
const { openEngine, respond } = await use("engine/assistant");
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
        return json.loads(
            subprocess.check_output(command, input=json.dumps([f"{self.folder.as_uri()}/", given]).encode())
        )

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
