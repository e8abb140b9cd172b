import gzip
import json
import re
import subprocess

import pytest
from support.needs import ROOT, missing, program

from quoth.config import load_settings
from quoth.core.errors import UsageError
from quoth.core.strings import shipped
from quoth.web import bundle, widget_config

LAZY = ("/about.js", "/commands.js", "/meanwhile.js", "/viewer.js")


def test_the_widget_opens_with_under_30_kb_as_a_server_sends_it():
    sizes = {name: len(gzip.compress(content)) for name, content in bundle().items()}
    later = sum(size for name, size in sizes.items() if name.endswith(LAZY))
    assert sum(sizes.values()) - later <= 30_000
    assert later <= 3_200
    assert sizes["quoth.js"] <= 3_500


def test_all_but_the_entries_is_in_one_folder_that_the_owners_settings_leave_alone():
    plain = bundle()
    worded = bundle(load_settings(strings={"widget": {"launcher": "Frag </script> die Doku"}}))
    [folder] = {name.partition("/")[0] for name in plain.keys() - {"quoth.js", "index.html"}}
    assert re.fullmatch("widget-[0-9a-f]{12}", folder)
    assert all(f"./{folder}/".encode() in plain[name] for name in ("quoth.js", "index.html"))
    assert [name for name in plain if plain[name] != worded[name]] == ["quoth.js"]


def test_the_config_has_the_owners_settings_and_words():
    settings = load_settings(widget={"title": "Larder", "starters": [" Why? "]}, strings={"widget": {"send": "Los"}})
    assert json.loads(json.dumps(widget_config(settings))) == {
        "title": "Larder",
        "starters": ["Why?"],
        "docs_url": "",
        "theme": "auto",
        "strings": {"send": "Los"},
    }


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"strings": {"widget": {"sned": "Los"}}}, "strings.widget.sned"),
        ({"strings": {"widget": {"citation": "Quelle {nummer}"}}}, "{nummer}"),
        ({"widget": {"theme": "blue"}}, "widget.theme"),
        ({"widget": {"docs_url": "docs.example.com"}}, "such as https://"),
    ],
)
def test_a_wrong_setting_is_named(given, named):
    with pytest.raises(UsageError, match=re.escape(named)):
        widget_config(load_settings(**given))


def test_every_string_that_the_code_names_is_shipped():
    code = "".join(content.decode() for name, content in bundle().items() if name.endswith(".js"))
    named = set(re.findall(r'\b(?:say|tell|again|copyButton|failure)\("(\w+)"', code))
    assert len(named) > 40
    assert named - shipped()["widget"].keys() == set()


def test_the_modules_pass_the_type_checker():
    if not (ROOT / "node_modules/typescript").exists():
        missing("typescript is not installed: run npm ci")
    checked = subprocess.run([program("npx"), "--no", "tsc"], cwd=ROOT, capture_output=True, text=True)
    assert (checked.returncode, checked.stdout) == (0, "")
