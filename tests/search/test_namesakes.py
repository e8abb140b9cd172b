from quoth.core.section import Section
from quoth.search.namesakes import told_apart


def above(title, *paths):
    sections = [Section("page.md", "", title, path[-1], "Text.", tuple(path[:-1])) for path in paths]
    return [section.above for section in told_apart(sections)]


def test_only_a_shared_heading_gets_the_one_above_it():
    found = above("Clients", [""], ["Sync"], ["Sync", "Usage"], ["Async", "Usage"], ["Async", "Limits"])
    assert found == ["", "", "Sync", "Async", ""]


def test_it_takes_as_many_headings_as_tell_it_apart():
    found = above("Setup", ["Linux", "pip", "Steps"], ["macOS", "pip", "Steps"], ["macOS", "brew", "Steps"])
    assert found == ["Linux › pip", "macOS › pip", "brew"]


def test_a_change_is_always_named_with_its_release():
    assert above("Release Notes", ["0.41.0", "Added"], ["0.40.0", "Fixed"]) == ["0.41.0", "0.40.0"]
