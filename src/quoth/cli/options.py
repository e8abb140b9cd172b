"""The flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

DocsArgument = Annotated[list[str] | None, Argument(help="Build or refresh the index from these docs first.")]
IndexOption = Annotated[str | None, Option("--index", metavar="DIR", help="The index. By default .quoth/index.")]
ConfigOption = Annotated[Path | None, Option("--config", metavar="FILE", help="Settings. By default quoth.toml.")]
QuestionsOption = Annotated[
    Path | None, Option("--questions", metavar="FILE", help="Rehearsed questions. By default quoth.questions.jsonl.")
]
NoVectorsOption = Annotated[bool, Option("--no-vectors", help="Index for word search alone, which needs no model.")]
HeaderEnvOption = Annotated[
    str, Option("--header-env", metavar="NAME", help="The variable that holds a private site's header.")
]
JsonOption = Annotated[bool, Option("--json", help="Print JSON.")]
