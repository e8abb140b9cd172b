"""The test docs, partly rehearsed, with questions that must never be offered among the good ones."""

import json
import shutil

import quoth
from quoth.search.location import open_index

SHARED = "Where do I find help with Larder?"
LOOKS_DEPENDENT = "And how long does that take?"
IN_LONG_CODE = "How do I flash the firmware block?"
NEVER_OFFERED = [
    *(SHARED, LOOKS_DEPENDENT, IN_LONG_CODE, "restore backup command", "can a backup be undone?", "How are you?"),
    *("Is my password hunter2hunter2! strong, if my password is hunter2hunter2!?", "What is it?"),
    "What do the docs say about Plans and billing?",
]
UNREHEARSED = "guides/suppliers.md"
OVENS = "\n\n".join(
    [
        "# Ovens\n\n## Firmware\n\n```\n" + "flash firmware block\n" * 200 + "```",
        "## Trays\n\nLook at the light first.\n\n```\n" + "polish tray\n" * 300 + "```",
        "## C++\n\nLink the oven library with the flag that your compiler takes for shared libraries.",
        "## C#\n\nAdd the oven package to your project, and then import its namespace.",
    ]
)
MORE = {
    "Restore a backup": [question for question in NEVER_OFFERED if question != IN_LONG_CODE],
    "Cancel a subscription": [SHARED, "Wie kann ich mein Abonnement kündigen?"],
    "Firmware": [IN_LONG_CODE],
    "Trays": ["How do I polish a tray?"],
}


def rehearsed_index(docs, folder, **options):
    """Builds the index in `folder`, and gives its path."""
    own, out = folder / "docs", folder / "index"
    shutil.copytree(docs, own)
    (own / "ovens.md").write_text(OVENS)
    quoth.build_index(own, out=out, vectors=False)
    lines = []
    for section in open_index(str(out)).sections():
        name = section.heading or section.title
        usual = [f"Where is {name} explained for {section.title}?", f"Which steps does {name} need in {section.title}?"]
        questions = [*MORE.get(name, []), *([] if name == "Firmware" else usual)]
        lines += (
            [] if section.page == UNREHEARSED else [{"page": section.page, "url": section.url, "questions": questions}]
        )
    (own / "quoth.questions.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    quoth.build_index(own, out=out, **{"vectors": False} | options)
    return out
