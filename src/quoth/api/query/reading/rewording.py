"""Reads a question as it stands or, where words are left over, through their paraphrases."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import islice

from quoth.api.query.reading.ledger import Doubt
from quoth.api.query.reading.paraphrases import Paraphrase, paraphrases
from quoth.api.query.reading.reader import MAX_WORDS, Reading, read_words
from quoth.api.query.reading.subject import Subject
from quoth.api.query.reading.words import QuestionWord, split

MOST_READINGS = 32
MOST_WORDS_READ = 20 * MOST_READINGS
"""In all readings together. A long question that could be put in many ways is read only as it stands."""


def read_query(
    question: str,
    subject: Subject,
    used: Collection[int] = (),
    settled: Mapping[str, str] | None = None,
    today: date | None = None,
) -> Reading:
    """Reads all of a question but the words at the places `used`, which gave the operation's required values.

    `settled` has what the reader chose for doubtful words.
    """
    words, settled, today = split(question), settled or {}, today or date.today()
    plain = read_words(words, subject, used, settled, today)
    if plain.is_whole or len(words) > MAX_WORDS:
        return plain
    options = [each for each in _options(words, plain, subject) if set(used).isdisjoint(each.span)]
    options = [each for each in options if settled.get(each.said, each.label) == each.label]
    places = sorted({at for each in options for at in each.span if at in plain.unplaced or each.is_noun})
    choices = list(islice(filter(None, _choices(places, options)), MOST_READINGS))
    if len(choices) * len(words) > MOST_WORDS_READ:
        return plain
    readings = [_read_with(each, words, subject, used, settled, today) for each in choices]
    best = min([plain, *readings], key=_rank)
    rivals = [each for each in readings if _rank(each) == _rank(best) and _result(each) != _result(best)]
    if best is plain:
        return plain
    # Only the rows can tell that a word is not one of their values.
    best = replace(best, needs_data=not subject.has_data)
    return replace(best, doubts=[*best.doubts, _doubt(best, rivals)]) if rivals else best


def _options(words: Sequence[QuestionWord], plain: Reading, subject: Subject) -> list[Paraphrase]:
    """The paraphrases of what is left over and, if nothing names the rows, those that would."""
    found = paraphrases(words, plain.unplaced, subject)
    others = frozenset() if plain.names_rows else frozenset(range(len(words))) - plain.unplaced
    return list(dict.fromkeys([*found, *(each for each in paraphrases(words, others, subject) if each.is_noun)]))


def _choices(places: Sequence[int], options: Sequence[Paraphrase]) -> Iterator[tuple[Paraphrase, ...]]:
    """Each set of paraphrases that don't overlap. Those that leave no place as it is come first."""
    if not places:
        yield ()
        return
    for option in (each for each in options if places[0] in each.span):
        apart = [each for each in options if set(each.span).isdisjoint(option.span)]
        yield from ((option, *rest) for rest in _choices([at for at in places if at not in option.span], apart))
    yield from _choices(places[1:], [each for each in options if places[0] not in each.span])


def _read_with(
    chosen: Sequence[Paraphrase],
    words: Sequence[QuestionWord],
    subject: Subject,
    used: Collection[int],
    settled: Mapping[str, str],
    today: date,
) -> Reading:
    """Reads the question with the chosen paraphrases in place of their words."""
    placed = [[(word, at in used)] for at, word in enumerate(words)]
    for each in chosen:
        for at in each.span:
            placed[at] = [(word, False) for word in each.words] if at == each.span.start else []
    pairs = [pair for run in placed for pair in run]
    meant = {each.said: each.meant for each in chosen if each.meant and not each.is_noun}
    spoken_for = [at for at, (_, is_used) in enumerate(pairs) if is_used]
    reading = read_words([word for word, _ in pairs], subject, spoken_for, {**settled, **meant}, today)
    return replace(reading, paraphrases=chosen)


def _rank(reading: Reading) -> tuple[int, ...]:
    """Best is what leaves least over, and then what names the rows, narrows most and takes light words lightly."""
    guessed = sum(bool(each.meant) for each in reading.paraphrases)
    denied = sum(each.is_denied or ": not " in each.meant for each in reading.paraphrases)
    faults = 2 * len(reading.left_over) + len(reading.doubts) + 2 * (not reading.names_subject)
    return faults, not reading.names_rows, -len(reading.query.conditions), guessed, denied


def _result(reading: Reading) -> tuple[object, ...]:
    """The parts of a reading that decide what its answer is."""
    query = reading.query
    return set(query.conditions), query.order, query.limit, query.group_by, query.aggregate


def _doubt(best: Reading, rivals: Sequence[Reading]) -> Doubt:
    """The first words that equally good readings take in different ways."""
    others = [each for reading in rivals for each in reading.paraphrases if each not in best.paraphrases]
    own = next((each for each in best.paraphrases if each not in rivals[0].paraphrases), best.paraphrases[0])
    labels = [each.label for each in (own, *others) if each.said == own.said and each.meant]
    return Doubt(own.said, list(dict.fromkeys(labels)), is_value=any(": " in label for label in labels))
