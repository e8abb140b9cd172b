import pytest
from support.fuzzing import TARGETS, Target, page_fault

from quoth.core.section import Page, Section

FINDINGS = [
    ("markdown", "\n\xa0```\n```\n<details"),
    ("mkdocs", '\n\xa0```\n```\n-8<- "b.inc"'),
    ("markdown", "![](i\u2028p)"),
    ("mkdocs.yml", "exclude_docs: '[z-a]'\ndocs_dir: ."),
]


@pytest.mark.parametrize(("name", "text"), FINDINGS)
def test_a_finding_stays_mended(name, text, tmp_path):
    assert Target(name, tmp_path).fault(text) == ""


@pytest.mark.parametrize("name", TARGETS)
def test_a_quick_run_finds_nothing(name, tmp_path):
    target = Target(name, tmp_path)
    assert target.read(target.sample).sections
    assert list(target.findings(seed=1, rounds=60 if target.plan else 20)) == []


def test_the_fuzzer_sees_a_fault():
    assert page_fault(Page("a.md", (Section("a.md", "", "", "", "![a](b)"),))) == "image in the text"
