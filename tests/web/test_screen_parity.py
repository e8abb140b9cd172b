import json
import random
import re
import subprocess

from support.needs import ROOT, program
from understand.test_screen import DATA, HARMLESS, SECRETS, fill

from quoth.understand.screen import holds_credential, redact, social_kind

SCRIPT = """
import { readFileSync } from "node:fs";
const [module, data, texts] = JSON.parse(readFileSync(0, "utf8"));
const screen = (await import(module)).createScreen(data);
const judged = (text) => [screen.holdsCredential(text), screen.redact(text), screen.socialKind(text)];
console.log(JSON.stringify(texts.map(judged)));
"""
NOISE = [
    *" \n\t\r\"'=:.,;?)}-_/<İßé中😀👋\u00a0\u2028\u0301\u0085\x1f",
    "ＡＢ",
    "½",
    "Σ",
    ":D",
    "key",
    "password ",
    "7",
]


def mutated(text, rng):
    for _ in range(rng.randint(1, 3)):
        at = rng.randint(0, len(text))
        text = text[:at] + rng.choice(NOISE) + text[at + rng.randint(0, 2) :]
    return rng.choice([text, text, text.upper(), text.title()])


def test_the_browser_screens_and_redacts_as_python_does():
    rng, data = random.Random(0), json.loads(DATA.read_bytes())
    phrases = "|".join(data["social"].values()).split("|")
    texts = [re.sub("[⟦⟧]", "", fill(template, seed)) for template in SECRETS + HARMLESS for seed in range(10)]
    texts += [" ".join(rng.choices(texts, k=3)) for _ in range(300)]
    texts += phrases + [", ".join(rng.choices(phrases, k=3)) + "!" for _ in range(500)]
    texts += [mutated(text, rng) for text in texts for _ in range(3)]
    given = json.dumps([(ROOT / "src/quoth/web/widget/screen.js").as_uri(), data, texts]).encode()
    found = json.loads(subprocess.check_output([program("node"), "--input-type=module", "-e", SCRIPT], input=given))
    expected = [[holds_credential(text), redact(text), social_kind(text)] for text in texts]
    assert [(text, js, py) for text, js, py in zip(texts, found, expected, strict=True) if js != py] == []
    assert sum(held for held, _, _ in expected) > 1000
    assert sum(bool(kind) for _, _, kind in expected) > 500
