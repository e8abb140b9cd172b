import pytest

from quoth.checks.spans import SpanFinder

PASSAGE = """# Projects

Deleted projects **cannot** be
restored. See [the guide](guide.md) to use `--dry-run` first. _Added in v3.5.0_. It isn't safe on max\\_rows &gt; 5.

Default: 30

| Name | Meaning |
| --- | --- |
| `a` | Lists all |

- Stop the service
- Copy the folder

```sh
$ acme login
acme sync
```

删除的项目无法恢复。
"""
FINDER = SpanFinder(["Another passage ends here", PASSAGE])


@pytest.mark.parametrize(
    "span",
    [
        "Deleted projects cannot be restored.",
        "Deleted  projects **cannot** be\r\nrestored",
        "See the guide to use --dry-run first.",
        "See [the guide](guide.md) to use",
        "See [the guide] to use",
        "Added in v3.5.0",
        "It isn’t safe on max_rows > 5",
        "Default: 30",
        "| `a` | Lists all |",
        "Stop the service\nCopy the folder",
        "- Stop the service - Copy the folder",
        "acme sync",
        "```sh\n$ acme login\n```",
        "项目无法恢复",
    ],
)
def test_a_span_may_differ_in_whitespace_and_markup(span):
    assert FINDER.has(span) and FINDER.is_substantial(span)


@pytest.mark.parametrize(
    "span",
    [
        *["Deleted projects can", "Deleted projects can be restored", "Deleted projects ... be restored"],
        *["to use --dry", "to use -dry-run", "Added in v3.5", "Default: 3", "on max_rows < 5", "ends here Projects"],
        *["", " ", "***", "."],
    ],
)
def test_a_changed_cut_or_joined_span_is_not_found(span):
    assert not FINDER.has(span)


@pytest.mark.parametrize("span", ["Projects", "# Projects", "be restored", "`--dry-run`", "acme", "恢复"])
def test_a_word_or_two_is_no_span(span):
    assert FINDER.has(span) and not FINDER.is_substantial(span)
