"""The manual's plugin, installed by pip and used through the command line."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.needs import ROOT

from quoth import extend

PAGE = (ROOT / "docs/extending.md").read_text(encoding="utf-8")
MODULE, PROJECT, SETTINGS = re.findall(r"(?s)```(?:python|toml)\n(.*?)```", PAGE)
MODELS = """

from quoth.extend import Reply


class Promiser:
    def __init__(self, model, url, key):
        self.drafts = iter(["We guarantee that a key lasts 90 days [1].", "A key lasts 90 days [1]."])

    async def reply(self, request):
        return Reply(next(self.drafts))


class Letters:
    def __init__(self, model):
        self.letters = model

    def embed(self, texts, max_tokens, *, queries):
        return [[1 + text.count(letter) for letter in self.letters] for text in texts]

    def rerank(self, question, passages):
        return [1000.0 * ("Invoices" in passage) for passage in passages]
"""
GROUPS = {"providers": "Promiser", "embedders": "Letters", "rerankers": "Letters"}
ARTICLES = "id,title,body\nkeys,API keys,A key lasts 90 days.\nbills,Invoices,An invoice lists each key in use.\n"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    package, site = tmp_path_factory.mktemp("package"), tmp_path_factory.mktemp("site")
    (package / "quoth_help.py").write_text(MODULE + MODELS)
    more = "".join(f'entry-points."quoth.{group}".acme = "quoth_help:{name}"\n' for group, name in GROUPS.items())
    (package / "pyproject.toml").write_text(PROJECT + more)
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, "--target", site, package], check=True)

    def run(settings, *arguments):
        Path("articles.csv").write_text(ARTICLES)
        Path("quoth.toml").write_text(settings)
        command, environment = [sys.executable, "-m", "quoth", *arguments], os.environ | {"PYTHONPATH": str(site)}
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_the_example_is_short_and_the_page_names_all_that_is_public():
    assert len((MODULE + PROJECT).splitlines()) < 40
    assert [name for name in extend.__all__ if not re.search(rf"`{name}\b", PAGE)] == []


def test_a_plugins_source_is_answered_from_by_its_provider_under_its_check(run):
    settings = f'model = "acme:big"\n{SETTINGS}[gate]\nquote = 1\ndecline = 0\n'
    run(settings, "index", "--no-vectors")
    answer = json.loads(run(settings, "ask", "--json", "How long does a key last?"))
    assert (answer["text"], answer["model_calls"]) == ("A key lasts 90 days [1].", 2)
    assert answer["sources"][0]["url"] == "https://help.example.com/keys"
    checks = {check["name"]: check for check in answer["checks"]}
    assert checks["promises"]["passed"] and "Don't guarantee anything." in checks["rewrite"]["findings"]


def test_a_plugins_encoders_build_and_order_the_search(run):
    settings = f'{SETTINGS}[encoders]\nembedder = "acme:aeiou"\nreranker = "acme:any"\n'
    run(settings, "index")
    answer = json.loads(run(settings, "ask", "--json", "How long does a key last?"))
    assert [found["page"] for found in answer["retrieved"]] == ["bills", "keys"]
