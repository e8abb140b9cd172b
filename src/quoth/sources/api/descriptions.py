"""Tells a description's format, and reads it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from quoth.core.errors import QuothError, UsageError
from quoth.sources.api.files import DescriptionFiles
from quoth.sources.api.openapi import OpenApi
from quoth.sources.api.operation import MAX_OPERATIONS, Description
from quoth.sources.api.postman import read_postman
from quoth.sources.api.references import RefResolver, text
from quoth.sources.api.security import MAX_SCHEMES
from quoth.sources.api.stored import restore
from quoth.sources.files import Unreadable
from quoth.sources.yaml_values import table

if TYPE_CHECKING:
    from quoth.config.api import ApiSettings

MAX_NOTICES = 10


def read_descriptions(apis: "Sequence[ApiSettings]", stored: Sequence[str] = ()) -> list[Description]:
    """Reads each API's description, in order, unless the `stored` lines of an index hold it just as it is today.

    Files of one name, as openapi.json often is, are numbered.
    """
    given = [api.name for api in apis if api.name]
    if repeated := {name for name in given if given.count(name) > 1}:
        raise UsageError(f"Two APIs have the name {min(repeated)}. Give each of the [[apis]] its own.")
    found: list[Description] = []
    for api in apis:
        taken = {*given, *(each.name for each in found)}
        free = (name for name in (api.label, *(f"{api.label}-{n + 2}" for n in range(len(apis)))) if name not in taken)
        name = api.name or next(free)
        found.append(restore(stored, api.path, name) or read_description(api.path, name))
    return found


def read_description(path: Path, name: str = "api") -> Description:
    files = DescriptionFiles(path)
    try:
        root = table(files.load())
        root = table(root.get("collection")) or root
        references = RefResolver(files, root)
        if text(root.get("openapi")).startswith("3") or text(root.get("swagger")).startswith("2"):
            description = OpenApi(name, root, references).read()
        elif isinstance(root.get("item"), list):
            description = read_postman(name, root, references)
        else:
            raise Unreadable("it is not OpenAPI 3, Swagger 2.0 or a Postman collection 2; export it as one of those")
        broken = [
            f"$ref {' '.join(text(target)[:200].split())} was left out: {why}"
            for target, why in references.broken.items()
        ]
        broken += description.notices
        if description.schemes[MAX_SCHEMES:]:
            broken.append(f"only the first {MAX_SCHEMES} security schemes are described")
        if not description.operations:
            raise Unreadable(f"it has no operations; {broken[0] if broken else 'pass the file that holds the paths'}")
        if len(description.operations) > MAX_OPERATIONS:
            raise Unreadable(f"it has more than {MAX_OPERATIONS:,} operations; split it")
    except Unreadable as error:
        raise QuothError(f"Can't read the API description {path}: {error}.") from None
    if len(broken) > MAX_NOTICES:
        broken[MAX_NOTICES:] = [f"{len(broken) - MAX_NOTICES:,} more parts were left out"]
    operations = tuple(dict.fromkeys(description.operations))
    notices, schemes = tuple(f"{path.name}: {line}." for line in broken), description.schemes[:MAX_SCHEMES]
    return replace(description, operations=operations, notices=notices, schemes=schemes, files=files.digests)
