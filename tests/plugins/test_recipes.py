"""The manual's recipes, run as they are written.

Docusaurus and VitePress are large. To test them too: npm ci --prefix tests/plugins/generators
"""

import os
import subprocess
from pathlib import Path

from plugins.sites import BACKUPS, HOME, SETTINGS, assert_a_quote_lands, recipe, write
from support.cli import quoth
from support.needs import missing, program

from quoth.markup.html import to_html

MODULES = Path(__file__).parent / "generators/node_modules"
QUIET = {"NO_UPDATE_NOTIFIER": "1", "npm_config_offline": "true", "DOCUSAURUS_NO_PERSISTENT_CACHE": "true"}


def follow(commands, page):
    Path("quoth.toml").write_text(SETTINGS)
    *building, export = map(str.split, commands.splitlines())
    for name, *arguments in building:
        if not MODULES.exists():
            missing("run npm ci --prefix tests/plugins/generators")
        Path("node_modules").symlink_to(MODULES)
        ended = subprocess.run([program(name), *arguments], env=os.environ | QUIET, capture_output=True, text=True)
        assert ended.returncode == 0, ended.stdout + ended.stderr
    assert quoth(*export[1:]).status == 0
    assert_a_quote_lands(page, export[-1])


def test_plain_html(page):
    tag, commands = recipe("Plain HTML")
    backups = to_html(BACKUPS).replace("<h2>Restore", '<h2 id="restore">Restore')
    bodies = {"index": to_html(HOME), "guides/backups": backups}
    write({f"public/{name}.html": f"<!doctype html>{tag}<main>{body}</main>" for name, body in bodies.items()})
    follow(commands, page)


def test_vitepress(page):
    line, commands = recipe("VitePress")
    config = f'export default {{ base: "/docs/", {line} }}'
    write({"package.json": "{}", ".vitepress/config.mjs": config, "index.md": HOME, "guides/backups.md": BACKUPS})
    follow(commands, page)


def test_docusaurus(page):
    """Its scripts are not minified, which is slow and changes no page."""
    line, commands = recipe("Docusaurus")
    config = f"""export default {{
        title: "Larder", url: "https://example.com", baseUrl: "/docs/", {line}
        presets: [["classic", {{ docs: {{ routeBasePath: "/" }}, blog: false, pages: false }}]],
        plugins: [() => ({{ name: "quick", configureWebpack: () => ({{ optimization: {{ minimize: false }} }}) }})],
    }}"""
    write(
        {"package.json": "{}", "docusaurus.config.js": config, "docs/index.md": HOME, "docs/guides/backups.md": BACKUPS}
    )
    follow(commands, page)
