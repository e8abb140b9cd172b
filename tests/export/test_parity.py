"""The browser's engine gives the answers that Python's `--no-vectors` path gives."""

import asyncio
import random
import re
import shutil
from collections import Counter
from html import unescape

import pytest
from export.engine import Exported, shared_corpus
from support.needs import ROOT

import quoth
from quoth.assistant import Assistant
from quoth.config import Settings, load_settings
from quoth.core.request import parse_request
from quoth.language.detection import is_english
from quoth.language.terms import stem, terms
from quoth.markup.html import to_html
from quoth.understand.intent import read_intent

ASK_KEYS = ("question", "history", "scope", "selection")
ODD = [
    *("hello", "thanks!", "x" * 4001, "constructor __proto__ toString", "???", "Как восстановить backup?", "恢复备份"),
    *("How do I restoer a bakup?", "What do the docs say about Backups?", "What do the docs say about Nothing?"),
    *("Why does my backup fail?", "Write a script that rotates keys", "max_rows maxRows v1.12", "Größe café ﬁle 😀"),
    *("snapshots", "what does it COST", "my password is hunter2hunter2!", "the weather in Paris"),
]
SCOPES = [
    *(["guides"], ["./account/keys.md", "reference/"], ["nowhere"], ["lang:de"], ["version:"]),
    *(["url:/guides/*"], ["url:https://example.com/guides/backups.md?x#y"], ["url:/*"]),
]
LONG_PAGE = "\n\n".join(
    [
        "# Ovens 🔥\n\n## Models 😀\n\nEach oven 😀 has a row:",
        "| Oven | Trays |\n| --- | --- |\n"
        + "\n".join(f"| 😀 kiln{n} with a door | {n} trays of bread |" for n in range(90)),
        "## Cleaning",
        " ".join(f"Wipe 😀 the shelf{n} with a **damp** cloth." for n in range(70)),
        "\n".join(f"1. Rinse rack{n}:\n\n   ```sh\n   rinse --rack {n}\n   ```\n" for n in range(40)),
        "## Descale\n\nUnplug it first.",
        *(f"Step {n} takes a while, so go and do something else until the light is green." for n in range(40)),
        "To descale by hand, descale the tray and then descale the door.",
        "## Firmware\n\n```\n" + "flash firmware block\n" * 200 + "```",
    ]
)


def markup(html):
    """Without what the widget drops: link titles, and space around tags."""
    return re.sub(r"\s*(<[^>]+>)\s*", r"\1", " ".join(unescape(re.sub(r' title="[^"]*"', "", html)).split()))


def essence(answer):
    def places(key, *more):
        return [[place[name] for name in ("page", "url", "title", "heading", *more)] for place in answer.get(key, [])]

    same = {key: answer.get(key) or None for key in ("outcome", "reason", "text", "suggestions", "choices", "notices")}
    same["marks"] = [("<mark>" in each["html"], bool(each["context_html"])) for each in answer.get("sources", [])]
    confidence = pytest.approx(answer.get("confidence", 0), abs=2e-4)
    return same | {
        "sources": places("sources", "quote", "match", "above"),
        "retrieved": places("retrieved"),
        "confidence": confidence,
    }


def assert_parity(exported, asks):
    """Some quotes are turned down and some suggestions followed. Returns how often each outcome came."""
    assistant = Assistant(exported.index, exported.settings, lexical=True)

    async def in_python(asks):
        return [(await assistant.respond(parse_request(ask))).to_dict() for ask in asks]

    def following(ask, answer):
        if answer["outcome"] == "quoted":
            return [ask | {"escalate": True}]
        return [{"question": question} for question in answer["suggestions"][-1:]]

    python = asyncio.run(in_python(asks))
    more = [each for ask, answer in zip(asks, python, strict=True) for each in following(ask, answer)][::2]
    asks, python = [*asks, *more], python + asyncio.run(in_python(more))
    browser = exported.ask(asks)
    for ask, theirs, ours in zip(asks, python, browser, strict=False):
        assert essence(ours) == essence(theirs) | {"confidence": theirs["confidence"]}, ask
    return Counter(answer["outcome"] for answer in browser)


def own_questions(index):
    rng, sections = random.Random(0), list(index.sections())
    questions = [*ODD, *(f"How do I use {section.heading or section.title}?" for section in sections)]
    for words in (section.text.split() for section in sections for _ in range(3)):
        start = rng.randrange(len(words))
        questions.append(" ".join(words[start : start + rng.randint(1, 8)]))
    questions += [f"{name}{n}" for name in ("kiln", "wipe shelf", "rinse rack") for n in (0, 17, 39)]
    asks = [{"question": question} for question in questions]
    for question in ("And how long does that take?", "more", "How do I restore a backup?"):
        earlier = [[{"role": "user", "content": text} for text in rng.sample(questions[3:15], n)] for n in (1, 2, 4)]
        asks += [{"question": question, "history": history} for history in earlier]
        asks += [{"question": question, "selection": text} for text in ("API key", "backup " * 400)]
    return asks + [{"question": question, "scope": scope} for scope in SCOPES for question in rng.sample(questions, 6)]


@pytest.mark.parametrize(
    "given",
    [
        {},
        {
            "gate": {"quote": 0, "decline": 0.05, "margin": 0.3, "follow_up": 0},
            "retrieval": {"depth": 4, "page_weight": 2, "context_weight": 0.3},
            "synonyms": {"Snapshots": "backups", "c++": "install"},
            "pins": [
                {"question": "What does it cost?", "section": "account/plans.md"},
                {"question": "x", "section": "y"},
            ],
            "strings": {"answer": {"quote_from": "Aus {link}:"}},
        },
    ],
    ids=["defaults", "the owner's settings"],
)
def test_on_the_test_docs(docs, tmp_path, given):
    shutil.copytree(docs, tmp_path / "docs")
    (tmp_path / "docs/ovens (big).md").write_text(LONG_PAGE, encoding="utf-8")
    releases = "".join(f"## 0.{n}\n\n### Added\n\nA glaze timer for shelf {n} of the kiln.\n\n" for n in (41, 40))
    (tmp_path / "docs/releases.md").write_text(f"# Release Notes\n\n{releases}", encoding="utf-8")
    quoth.build_index(tmp_path / "docs", out=tmp_path / "index", vectors=False)
    exported = Exported(tmp_path / "index", load_settings(**given), tmp_path)
    outcomes = assert_parity(exported, own_questions(exported.index))
    assert outcomes.keys() >= {"quoted", "pointed", "declined", "greeted", "blocked"}
    assert "Release Notes › 0.41 › Added" in exported.ask([{"question": "glaze timer for shelf 41"}])[0]["text"]


@pytest.mark.parametrize("name", ["fastapi", "harborline"])
def test_on_real_docs_and_questions(name, tmp_path):
    index, cases = shared_corpus(name, tmp_path)
    exported = Exported(index, Settings(), tmp_path)
    asks = [{key: case[key] for key in ASK_KEYS if case.get(key)} for case in cases if case.get("question")]
    assert assert_parity(exported, asks)["quoted"] > 5

    texts = [section.text for section in exported.index.sections()]
    rendered = exported.each("async (text) => (await use('engine/html')).toHtml(text)", texts)
    unlike = [text for text, html in zip(texts, rendered, strict=True) if markup(html) != markup(to_html(text))]
    assert len(unlike) <= len(texts) // 200, unlike[:3]


def test_terms_language_and_intent(exported):
    paths = [*sorted((ROOT / "training/intents").glob("*.txt")), ROOT / "training/languages/other.txt"]
    texts = ODD + [line for path in paths for line in path.read_text("utf-8").splitlines()]
    found = exported.each(
        "(text) => [engine.terms(text), engine.isEnglish(text), engine.intent(text, true).kind]", texts
    )
    expected = [[terms(text), is_english(text), read_intent(text, True).kind] for text in texts]
    assert [(text, js, py) for text, js, py in zip(texts, found, expected, strict=True) if js != py] == []


def test_stems(exported):
    prose = " ".join(path.read_text("utf-8") for path in sorted((ROOT / "training/cases").glob("*.jsonl")))
    roots = sorted(set(re.findall("[a-z0-9]+", prose.lower())))
    special = "sky ski news dy vy proc exc even out inn past univers emerg organ inter add egg off ay yy"
    listed = "s es ies ied ed eed eedly ing ingly y ly e ll ational ative ogist ogy ness ement ion ize ful"
    endings = listed.split()
    rng = random.Random(0)
    words = [root + ending for root in special.split() for ending in endings]
    words += roots + [root + "".join(rng.sample(endings, rng.randint(1, 2))) for root in roots for _ in range(4)]
    [found] = exported.each("async (words) => words.map((await use('engine/terms')).stem)", [words])
    assert [(word, js) for word, js in zip(words, found, strict=True) if js != stem(word)] == []


MARKDOWN = [
    "<script>alert(1)</script> <b>x</b> a & b &amp; &copy; &#35; List<T>",
    "[a](javascript:alert(1)) [b](<a b> 'title') [c](x\\_y(1)?a=1&amp;b=2) ![alt](/p.png) <https://a.b/c> <a@b.c>",
    "*a* **b** ***c*** _d_ snake_case_word 2 * 3 * 4 **a *b* c** *a**b**c* ~~gone~~ **`code`** \\*not\\* [*a](b)*",
    "`` a`b `` `unclosed\n\nhard  \nbreak\\\nhere\n   soft",
    "- a\n  - b\n\n    c\n- d\nlazy\n\n3) x\n4) y\n\n* * *\n\n-\n  empty start\n+ other",
    "1. Run:\n\n   ```sh title=x\n   a <b>\n\n     c\n   ```\n2. Done",
    "~~~~\n```\n~~~~\n\n    indented\n\n    code\n\n```\nopen\n",
    "> quote\nlazy\n> > deep\n>\n> - item\n\n# Head #\nSetext\n---\ntext\n2. not a list",
    "Above\n| a | b |\n| :-- | --: |\n| `x\\|y` | 1 | extra |\n| short |\n\na | b\n--- | ---",
]


def test_markdown_is_rendered_alike_and_odd_input_is_quick(exported):
    found = exported.each("async (text) => (await use('engine/html')).toHtml(text)", MARKDOWN)
    assert list(map(markup, found)) == [markup(to_html(text)) for text in MARKDOWN]
    heaps = [
        piece * (20_000 // len(piece)) for piece in ("> ", "- ", "[", "*a ", "[a](", "`a``", "*_", "[![", "1. x\n")
    ]
    heaps += ["[" * 3000 + "a" + "](b)" * 3000, "*a _b " * 1500 + "c_ d* " * 1500]
    assert all(exported.each("async (text) => (await use('engine/html')).toHtml(text).length", heaps))
