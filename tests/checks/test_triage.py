import pytest

from quoth.checks.claims import triage

PASSAGES = [
    "# Projects\n\nDeleted projects cannot be restored. Exports run nightly. They take 20 minutes.\n\n"
    "_Added in v3.5.0_\n\nPass `--mode <fast|safe>`, or set `ARC_MODE`.\n\n"
    "Not supported:\n\n- Nested projects\n\n```console\n$ arc export --mode safe  # slow\nDone\n```",
    "# Client\n\n```python\nfrom arc import Client\n\nclient = Client(timeout=5)\n```\n\n```yaml\nretries: 3\n```",
    "# Version 1.2\n\nThe default mode is fast.",
    "Удалённые проекты нельзя восстановить.",
]


def statuses(answer, question=""):
    return [verdict.status for verdict in triage(answer, PASSAGES, question=question)]


@pytest.mark.parametrize(
    "answer",
    [
        "Deleted projects can't be **restored** [1].",
        "## Summary\n\nExports run nightly. They take 20 minutes.",
        "Not supported:\n\n- Nested projects",
        "```sh\narc export \\\n  --mode safe\n```",
        "Удалённые проекты нельзя восстановить [4].",
    ],
)
def test_the_passages_own_words_are_close(answer):
    assert set(statuses(answer)) == {"close"}


@pytest.mark.parametrize(
    "answer",
    [
        "## Deleted projects can be restored",
        "## Restorable",
        "Deleted projects cannot be restored. They take 20 minutes.",
        "Supported:\n\n- Nested projects",
        "The default mode is fast.",
        "Yes. Deleted projects cannot be restored.",
        "The docs don't say that exports run nightly.",
        "Удалённые проекты можно восстановить.",
        "Since `v3.5.0`, you can pass `--mode fast`.",
        "For example, wait 45 minutes.",
        "```sh\narc export --mode safe  # deletes the project\n```",
        "```sh\nARC_MODE=fast arc export reports/ | jq --raw-output .id\n```",
        "```python\nfrom arc import Client\n\nbilling = Client(timeout=30)\n```",
    ],
)
def test_anything_else_is_left_open(answer):
    assert statuses(answer)[-1] == "open"


@pytest.mark.parametrize(
    ("answer", "name"),
    [
        ("Exports take 25 minutes.", "25"),
        ("Экспорт занимает 25 минут.", "25"),
        ("## Use `--turbo`", "--turbo"),
        ("| Setting | Use |\n| - | - |\n| `ARC_SPEED` | The mode |", "ARC_SPEED"),
        ("```sh\narc export --turbo\n```", "--turbo"),
        ("```sh\nexport ARC_SPEED=1\n```", "ARC_SPEED"),
        ("```yaml\nmax_retries: 3\n```", "max_retries"),
        ("```python\nClient(deadline=5)\n```", "deadline"),
        ("```python\nfrom arc import Session\n```", "Session"),
    ],
)
def test_an_invented_name_or_figure_is_wrong_unless_the_reader_gave_it(answer, name):
    (verdict,) = triage(answer, PASSAGES)
    assert (verdict.status, verdict.why) == ("wrong", f'"{name}" is not in the passages')
    assert statuses(answer, question=f"What about {name} here?") == ["open"]


def test_a_claim_comes_with_what_it_needs_to_be_read_alone():
    answer = "To undo it, run:\n\n```\narc export\n```\n\nModes:\n\n| Mode | Safe |\n| - | - |\n| fast | No [1] |"
    texts = [verdict.text for verdict in triage(answer, PASSAGES)]
    assert texts == ["To undo it, run:\narc export", "arc export", "Modes:", "Modes: Mode: fast, Safe: No"]
