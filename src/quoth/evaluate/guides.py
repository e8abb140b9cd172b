"""The checks of the guides, for `quoth lint`."""

from collections.abc import Iterator
from pathlib import Path

from quoth.conversation.guides.loading import load_guides, locate, parse_guide
from quoth.conversation.guides.schema import Ending
from quoth.conversation.guides.validation import faults, warnings
from quoth.core.errors import UsageError
from quoth.evaluate.findings import Finding, Level, Project


def check_guides(project: Project) -> Iterator[Finding]:
    settings = project.settings
    found = [finding for entry in settings.guides for finding in _of_file(locate(entry, settings.home), project)]
    yield from found
    if all(level is not Level.FAULT for level, _ in found):
        load_guides(settings)  # It refuses two guides of one name.


def _of_file(path: Path, project: Project) -> Iterator[Finding]:
    try:
        guide = parse_guide(path)
    except UsageError as error:
        yield Level.FAULT, str(error)
        return
    broken = faults(guide)
    calls = [fault for ending in guide.endings if ending.operation for fault in _of_call(ending, project)]
    yield from ((Level.FAULT, f"{path}: {fault}") for fault in broken + calls)
    yield from ((Level.WARNING, f"{path}: {warning}") for warning in (() if broken else warnings(guide)))


def _of_call(ending: Ending, project: Project) -> Iterator[str]:
    from quoth.api.catalog import Catalog
    from quoth.api.client.arguments import settable

    where = f'The ending "{ending.id}"'
    catalog = Catalog(project.settings) if project.settings.apis else None
    if not (catalog and (operation := catalog.find(ending.operation))):
        yield f"{where} calls {ending.operation}, which no API has. Write it as GET /path, or give its id."
    elif not catalog.can_call(operation):
        yield f"{where} calls {ending.operation}, which Quoth may not. Name an allowed read of an API with a base_url."
    else:
        fields = settable(operation, catalog.access[operation.api].api)
        for name in sorted(set(ending.arguments) - set(fields)):
            yield f"{where} gives {name}, which {ending.operation} doesn't take. Use one of: {', '.join(fields)}."
        for name in [name for name, field in fields.items() if field.required and name not in ending.arguments]:
            yield f"{where} gives no {name}, which {ending.operation} needs. Add it to the arguments."
