"""What Copy takes from a code block."""

import re

from playwright.sync_api import expect
from web.stage import Reader, quoted

SAME = None
BLOCKS = [
    ("console", "$ pip install larder\n\n---> 100%\n// Then\n$ larder up\nStarted", "pip install larder\nlarder up"),
    ("bash", "# First\n(venv) $ make\nok\nme@box:~/app$ ls\na b", "make\nls"),
    ("", "$ curl x \\\n  -d 1 \\\n  > out\ndone", "curl x \\\n  -d 1 \\\n  > out"),
    ("console", "$ run \\\n> --fast &&\n> stop\nbye", "run \\\n--fast &&\nstop"),
    ("console", "$ npm test\n> app@1 test\n> jest", "npm test"),
    ("sh", "$ cat <<'EOF' > a\n$ it's\n\n> b\nEOF\nout\n$ ls", "cat <<'EOF' > a\n$ it's\n\n> b\nEOF\nls"),
    ("console", "$ cat <<EOF\n> a\n> EOF\na", "cat <<EOF\na\nEOF"),
    ("console", "$ curl -d '{\n  \"a\": 1\n}' x\n{}", "curl -d '{\n  \"a\": 1\n}' x"),
    ("console", "$ for f in *; do\n  echo $f\ndone\na\nb", "for f in *; do\n  echo $f\ndone"),
    ("console", "$ ls # it's here\na\n$ echo it's\nb", "ls # it's here\necho it's"),
    ("console", "$ echo it's\nb\n$ echo it's\nc", "echo it's\necho it's"),
    ("zsh", "% brew install larder\nDone", "brew install larder"),
    ("powershell", "PS C:\\> dir C:\\\na\nPS> run `\n  -Fast\nok", "dir C:\\\nrun `\n  -Fast"),
    ("pycon", ">>> for a in b:\n...     print(a)\n1\n...\n>>> c\n2", "for a in b:\n    print(a)\n\nc"),
    ("python", ">>> f(1,\n...   2)\n3", "f(1,\n  2)"),
    ("yaml", "a: 1 # (1)!\n# (2)!\nb: 2  # why (3)", "a: 1\nb: 2  # why (3)"),
    ("js", "a(); // (1)!\nb(); /* (2)! */", "a();\nb();"),
    ("python", 'def f():\n    """\n    >>> f()\n    1\n    """', SAME),
    ("bash", "# Install\nmake  \n\ncat <<EOF\n$ 5\nEOF", SAME),
    ("bash", "$HOME/bin/run\n$(which x)", SAME),
    ("tex", "% A comment\n$ x $", SAME),
    ("", "% A comment\n\\section{A}", SAME),
    ("console", "Started on port 80", SAME),
]


def test_a_session_gives_its_commands_and_other_code_is_copied_exactly(stage, tabs):
    reader = Reader(tabs.open(permissions=["clipboard-read", "clipboard-write"]))
    stage.answers.append(quoted("\n\n".join(f"```{language}\n{code}\n```" for language, code, _ in BLOCKS)))
    turn = reader.open(stage.url).ask()
    copied = []
    for button in reader.button("Copy code").all():
        button.dispatch_event("click")
        expect(button.locator("path")).to_have_attribute("d", re.compile("^M5 13"))  # The tick.
        copied.append(reader.clipboard())
    assert copied == [wanted or code for _, code, wanted in BLOCKS]
    assert turn.locator("pre").all_text_contents() == [f"{code}\n" for _, code, _ in BLOCKS]
