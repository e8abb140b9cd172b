import pytest

from quoth.markup.rebuild import RebuildRules, rebuild


@pytest.mark.parametrize(
    ("draft", "passage", "rebuilt"),
    [
        ("Read argv[2], rows[0][1] or f(x)[7] [2].", "", "Read `argv[2]`, `rows[0][1]` or `f(x)[7]` [1]."),
        ("Read sys.argv[2] each night[2].", "Use `argv[1]`.", "Read `sys.argv[2]` each night[1]."),
        ("It runs each night[2][1].", "Each night[^1].", "It runs each night[1][2]."),
    ],
)
def test_a_subscript_is_no_citation(draft, passage, rebuilt):
    assert rebuild(draft, RebuildRules(cite={2: 1, 1: 2}.get).given(draft, [passage])) == rebuilt
