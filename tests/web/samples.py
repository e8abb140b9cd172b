"""An answer of each outcome."""

from web.stage import answer, pointed, quoted, source

from quoth.answers.written.citations import cited_html
from quoth.core.answer import CheckResult, Citation

CODE = 'def restore(day: str) -> List<Backup>:\n    if day:\n\t\treturn run("larder restore --day <day> && echo done")'
TABLE = "| Plan | Kitchens | Price a month |\n| --- | --- | --- |\n| Bistro | 1 | $29 |\n| Brasserie | 5 | $99 |"
PASSAGES = [source("Stop the service and run `larder restore`."), source("The last 30 are kept.", heading="Retention")]
CITED = "Stop the service, then run `larder restore` [1]. You can go back **30 days** [2]."

ANSWERS = {
    "quoted": quoted(
        f"To restore a backup, name the `day`:\n\n```python\n{CODE}\n```\n\n{TABLE}",
        notices=["Part of “Restore” is quoted. The link has the rest."],
    ),
    "written": answer(
        "written",
        CITED,
        html=cited_html(CITED, PASSAGES),
        sources=PASSAGES,
        partial=True,
        checks=[
            CheckResult("citations", True),
            CheckResult("links", True),
            CheckResult("claims", True),
            CheckResult("rewrite", True),
        ],
    ),
    "fetched": answer(
        "fetched",
        f"You have two plans to choose from:\n\n{TABLE}",
        sources=[Citation("", "", "GET /plans?active=true", "", "")],
        checks=[CheckResult("figures", True)],
    ),
    "pointed": pointed(),
    "declined": answer(
        "declined",
        "The docs don't seem to cover that.",
        suggestions=[f"What do the docs say about {title}?" for title in ("Backups", "API keys", "Plans and billing")],
    ),
    "greeted": answer("greeted", "Hello! Ask me anything about the docs."),
    "blocked": answer("blocked", "That looks like a credential, so I didn't read or keep your message."),
    "asked": answer("asked", "Which kitchen do you mean?", choices=["Harbour", "Old Town"], state="signed"),
}
