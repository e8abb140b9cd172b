"""Small real sites, and a reader's way through one."""

import re
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect
from support.needs import ROOT
from support.nginx import nginx
from web.stage import Reader

SETTINGS = "[gate]\nquote = 0\ndecline = 0\n"
FILLER = "".join(f"Kitchens number {n} has a shelf of its own.\n\n" for n in range(40))
HOME = "# Larder\n\nLarder keeps track of what is in your kitchens.\n"
BACKUPS = f"""# Backups

{FILLER}
## Restore a backup

To restore a backup, stop the service and name the day:

```sh
larder restore --day 2024-03-01
```

## Shelves

{FILLER}"""


def recipe(heading):
    """The blocks of code under a heading of the manual."""
    text = (ROOT / "docs/static.md").read_text(encoding="utf-8")
    return re.findall(r"```\w+\n(.*?)```", re.search(rf"(?ms)^#+ {heading}\n(.*?)^##", text)[1], re.DOTALL)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def build(*arguments):
    """With an empty environment. Gives the log."""
    ended = subprocess.run([sys.executable, "-m", *arguments], env={}, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout + ended.stderr


def assert_a_quote_lands(page, site, start=""):
    with nginx(f"location /docs/ {{ alias {Path(site).resolve()}/; }}") as url:
        reader = Reader(page).open(f"{url}/docs/{start}")
        reader.field.press_sequentially("s/f")
        expect(reader.field).to_have_value("s/f")
        turn = reader.ask("How do I restore a backup?")
        expect(turn.locator("blockquote pre").first).to_contain_text("larder restore --day 2024-03-01")
        turn.get_by_role("link", name="Backups › Restore a backup").click()
        expect(page.locator("h2", has_text="Restore a backup")).to_be_in_viewport()
        expect(reader.last.locator("blockquote").first).to_be_visible()
        expect(page.locator("quoth-launcher")).to_have_count(1)
        reader.button("New conversation").click()
        page.get_by_role("combobox", name="Search in").select_option("This page")
        expect(reader.ask("Which shelf do kitchens have?").get_by_role("link").first).to_contain_text("Backups")
