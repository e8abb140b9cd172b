import time

import pytest
from support.timing import allowed

from quoth.checks.literals import unfounded
from quoth.markup.html import to_html
from quoth.markup.rebuild import RebuildRules, rebuild, strip_links

PASSAGE = """Run `tool sync --force-all -v` in the GitHub app. It sends 10,000 rows, or 1.5 MB, in three tries at 02:00.
Set max\\_rows in `config.toml` to -1, call `sync_now`, and choose **Save all**. Version 3.10 runs in eu-west-1."""


@pytest.mark.parametrize(
    "prose",
    [
        "It sends 10000 rows (1.5MB) in 3 tries at 2:00, e.g. to read/write [1].",
        "Choose \"save all,\" and don't touch the GitHub-based app's max_rows or `sync_now()`.",
        "Es sendet 10.000 Zeilen und ist mit 1,5 MB nicht sehr groß, z.B. in der Backup-Datei.",
        "Отправляет 10 000 строк.",
        "在config.toml中设置max_rows。",
        "7. Use `--force-all` on 3.10\n8. Set it to -1",
        "> Version 3.10 runs … eu-west-1.",
    ],
)
def test_a_literal_may_be_written_in_another_form(prose):
    assert unfounded(prose, [PASSAGE]) == []


@pytest.mark.parametrize(
    "literal",
    ["--force", "-V", "3.1", "15", "-3", "10,001", "eu-west-3", "config.yaml", "max_row_s", "X-Sync", "/sync", "DEBUG"],
)
def test_a_near_miss_is_found(literal):
    assert literal in unfounded(f"It is {literal} for you.", [PASSAGE])


def test_a_block_quotation_is_a_quotation():
    assert unfounded("> It never fails.", [PASSAGE]) == ["It never fails"]


@pytest.mark.parametrize(
    "markdown",
    [
        "Some **bold**, *slanted*, ~~struck~~ and `` a`b `` max_rows.  \nNext line.",
        "1. One\n\n   ```sh\n   a\n\n   b\n   ```\n2. Two\n\n   - Inner",
        "### Title\n\n> Said\n> \n> twice",
        "| A | B |\n| --- | --- |\n| `a\\|b` | c\\|d |",
        "1\\. No list, and 1.5 stays",
    ],
)
def test_stripping_keeps_the_layout(markdown):
    assert strip_links(markdown) == markdown


def test_bare_addresses_become_code_and_citations_are_spelled_one_way():
    assert strip_links("See www.e.example, <https://e.example> or a@e.example.") == (
        "See `www.e.example`, `https://e.example` or `a@e.example`."
    )
    assert rebuild("So [1-3] and `a[9]` [9].", RebuildRules(cite={1: 2, 3: 1}.get)) == "So [2][1] and `a[9]`."
    assert rebuild("So [[9]7].", RebuildRules(cite={}.get)) == "So (7)."


def test_what_a_dropped_link_leaves_opens_no_code_block():
    assert "<pre>" not in to_html(strip_links("~~[](x)~~ Claim"))


@pytest.mark.parametrize("unit", ["[", "*a ", "> ", "a.", "1,", "“", "'a ", "`a` ", "http://", "a@", "[1]"])
def test_the_longest_draft_is_handled_quickly(unit):
    started = time.process_time()
    unfounded(rebuild(unit * (20_000 // len(unit)), RebuildRules(cite=int)), [PASSAGE])
    assert time.process_time() - started < allowed(10)
