"""quoth.questions.jsonl while it is being rehearsed: its lines by section, and the saving of them."""

import os
import shutil
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from quoth.config import Settings
from quoth.core.errors import QuothError
from quoth.language.wording import wording_key
from quoth.rehearse.docs import FOLDER, Docs
from quoth.rehearse.edits import SectionQuestions, additions, joined, renewed, without_mends
from quoth.search.placement import anchor, text_digest
from quoth.search.question_history import place_remembered
from quoth.search.question_notices import left_out
from quoth.search.questions import QuestionsLine, numbered_questions, read_questions


@contextmanager
def locked(settings: Settings) -> Iterator[None]:
    """Keeps a second `quoth rehearse` out of the project. The system frees the lock however the process ends."""
    (settings.home / FOLDER).mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(settings.home / FOLDER / ".lock").acquire(timeout=0)
    except Timeout:
        raise QuothError("Another `quoth rehearse` is running here. Wait for it to end.") from None
    with held:
        yield


class QuestionsLedger:
    """The file's lines. Each gets its section's address of today, and a digest if it had none."""

    def __init__(self, path: Path, docs: Docs) -> None:
        self.path, self.docs = path, docs
        self.dropped: list[str] = []
        """The owner's questions that this run has set aside."""
        self._sharing = Counter((section.page, anchor(section.url)) for section in docs.sections)
        self._saved: bytes
        self._current: dict[int, list[QuestionsLine]]
        self._stale: dict[int, list[QuestionsLine]]
        self._lost: list[QuestionsLine]
        self._load()

    def current(self, number: int) -> Sequence[QuestionsLine]:
        return self._current.get(number, ())

    def stale(self, number: int) -> Sequence[QuestionsLine]:
        return self._stale.get(number, ())

    def record(self, drafts: Mapping[int, tuple[SectionQuestions, Sequence[str]]]) -> None:
        """Saves each section's new questions, and the languages that they were asked for in."""
        if self._on_disk() != self._saved:  # The owner has edited the file meanwhile.
            self._load()
        for number, (draft, languages) in drafts.items():
            stamp, lines = self._stamp(number), list(self.current(number))
            for stale in self._stale.pop(number, ()):
                lines.append(renewed(stale, draft).model_copy(update=stamp))
                self.dropped += lines[-1].dropped[len(stale.dropped) :]
            added = QuestionsLine(**stamp, **additions(lines, draft), languages=list(languages))
            self._current[number] = joined([*lines, added])
        self.save()

    def record_mends(self, mends: Mapping[str, Collection[int]], known: Collection[str]) -> tuple[int, int]:
        """Saves each question with its sections, and takes the `known` wordings out of all other sections' lines.

        Only what came from the dashboard is taken out, and what the owner deleted stays out. Returns how many
        questions were added and removed.
        """
        wanted = {(wording_key(question), number) for question, numbers in mends.items() for number in numbers}
        before = self._count()

        def pruned(lines: Sequence[QuestionsLine], number: int | None) -> list[QuestionsLine]:
            def is_undone(wording: str) -> bool:
                was_dropped = any(wording in map(wording_key, line.dropped) for line in lines)
                return wording in known and (was_dropped or (wording, number) not in wanted)

            left = ((line, without_mends(line, is_undone)) for line in lines)
            return [new for old, new in left if new == old or not _is_blank(new)]

        self._current = {number: pruned(lines, number) for number, lines in self._current.items()}
        self._stale = {number: pruned(lines, None) for number, lines in self._stale.items()}
        self._lost = pruned(self._lost, None)
        kept = self._count()
        for question, numbers in mends.items():
            for number in numbers:
                lines, wording = self.current(number), wording_key(question)
                if not any(wording in (*line.mended, *map(wording_key, line.questions)) for line in lines):
                    added = QuestionsLine(**self._stamp(number), questions=[question], mended=[wording])
                    self._current[number] = joined([*lines, added])
        self.save()
        return self._count() - kept, before - kept

    def _count(self) -> int:
        every = (*self._current.values(), *self._stale.values(), self._lost)
        return sum(len(line.questions) for lines in every for line in lines)

    def save(self) -> None:
        """Replaces the file in one step, with its lines in the docs' order."""
        placed = [(number, line) for part in (self._current, self._stale) for number in part for line in part[number]]
        placed += [(len(self.docs.sections), line) for line in self._lost]
        placed.sort(key=lambda each: (each[1].page, each[0]))
        content = "".join(f"{line.as_json()}\n" for _, line in placed).encode()
        if content != self._saved:
            _replace(self.path.resolve(), content)
            self._saved = content

    def notices(self) -> Iterator[str]:
        for question in self.dropped:
            yield f'Your question "{question}" is under "dropped" now: its section changed, and may not answer it.'
        if self._lost:
            numbered = numbered_questions(self.path)
            placed = place_remembered(list(numbered.values()), self.docs.sections, self.docs.history)
            lost = {number: each for number, each in zip(numbered, placed, strict=True) if each.section is None}
            yield from left_out(self.path, lost, list(lost.values()))

    def _load(self) -> None:
        self._saved = self._on_disk()
        current: dict[int, list[QuestionsLine]] = defaultdict(list)
        self._stale, self._lost = defaultdict(list), []
        for each in place_remembered(read_questions(self.path), self.docs.sections, self.docs.history):
            line = each.line
            if each.section is None:
                self._lost.append(line)
            elif each.current or _is_emptied(line):
                current[each.section].append(line.model_copy(update=self._stamp(each.section)))
            else:
                self._stale[each.section].append(line)
        self._current = {number: joined(lines) for number, lines in current.items()}

    def _on_disk(self) -> bytes:
        return self.path.read_bytes() if self.path.is_file() else b""

    def _stamp(self, number: int) -> dict[str, Any]:
        section = self.docs.sections[number]
        heading = section.heading if self._sharing[section.page, anchor(section.url)] > 1 else None
        return {"page": section.page, "url": section.url, "heading": heading, "digest": text_digest(section.text)}


def _is_blank(line: QuestionsLine) -> bool:
    return not any(line.model_dump(exclude={"page", "url", "heading", "digest"}).values())


def _is_emptied(line: QuestionsLine) -> bool:
    """Whether the owner has deleted all of a line's questions, and so wants none for its section."""
    return bool(line.written) and not (line.questions or line.held_out or line.unanswered)


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.writing")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise QuothError(f"Can't write {path}: {error.strerror}. It is as it was. Mend that, and run again.") from None
    finally:
        draft.unlink(missing_ok=True)
