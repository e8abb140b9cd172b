"""Which columns of which tables a claim may be about."""

from dataclasses import dataclass

from quoth.checks.figures.claims import Claim, Near, is_content
from quoth.checks.figures.numbers import MONEY
from quoth.checks.figures.scope import knows
from quoth.checks.figures.tables import Column, Facts, Table
from quoth.checks.figures.words import CUES, SYNONYMS, has, key_words, stem

WEIGHT = dict(zip(Near, (16, 8, 4, 2, 1, 0.8, 0.5), strict=True))
NAMED = WEIGHT[Near.SEGMENT] * 0.6
_QUALIFIERS = {stem(word) for word in ("previous", "prev", "prior", "last", "current", "this")}


@dataclass(frozen=True)
class Field:
    table: Table
    column: Column
    score: float


def weights(claim: Claim) -> dict[str, float]:
    """Each stem around a figure, and its synonyms, by nearness."""
    found: dict[str, float] = {}
    for n, (near, word) in enumerate(claim.words):
        weight = WEIGHT[near] * (1 - min(n, 40) / 400 if near == Near.EARLIER else 1)
        if word.lower in CUES["stop"] and word.lower not in ("this", "now"):
            continue
        if near > Near.SEGMENT and has([word.lower], "mean", "most", "least", "up", "down", "recent"):
            continue
        for other in SYNONYMS.get(word.stem, (word.stem,)):
            found[other] = max(found.get(other, 0), weight if other == word.stem else weight * 0.7)
    if claim.baseline:
        found |= dict.fromkeys(SYNONYMS[stem("previous")], WEIGHT[Near.SEGMENT] / 2)
    return found


def score(claim: Claim, column: Column, said: dict[str, float]) -> float:
    total = sum(said.get(term, 0) for term in column.terms)
    if column.period:
        dated = [(near, m.period.compare(column.period)) for near, m in claim.mentions if m.period]
        dated = [(near, order) for near, order in dated if order is not None]
        total += WEIGHT[dated[0][0]] * (1 if dated[0][1] == 0 else -1) if dated else 0
    unsaid = column.terms - said.keys() - {stem("current"), "this"}
    # "Revenue" alone is not "previous revenue" or "revenue target".
    return total - 0.3 * bool(unsaid) - 0.3 * bool(unsaid & _QUALIFIERS) if total > 0 else total


def _suits(claim: Claim, column: Column) -> bool:
    unit = claim.number.unit
    if claim.relative:
        return True
    if column.counts:
        return unit is None or (unit.family == "time" and unit.size >= 8.64e7)
    if set(column.words[-2:]) <= CUES["paging"] | {"total", "current", "meta", "pagination"} and has(
        column.words, "paging"
    ):
        return column.words[-1] == "size" and "page" not in column.words or claim.says("paging")
    if unit == MONEY and not column.unit and has(column.words[-1:], "counted"):
        return False
    return not (unit and column.unit and unit.family != column.unit.family)


def _is_blank(table: Table, column: Column) -> bool:
    """A column such as "total" or "value", which takes its meaning from its table."""
    return not column.counts and (table.kind == "map" or not (column.terms or column.period))


def _best(fields: list[Field]) -> list[Field]:
    top = max((field.score for field in fields), default=0)
    return [field for field in fields if field.score >= top - 0.15 and field.score > 0]


def _other_measure(claim: Claim, column: Column, said: dict[str, float]) -> bool:
    """Whether the figure's noun and the column are both well-known measures, and not the same one."""
    known = [word for word in claim.noun if word.stem in SYNONYMS and is_content(word)]
    return bool(known and column.terms and column.terms <= SYNONYMS.keys() and not column.terms & said.keys())


def _admit(claim: Claim, fields: list[Field], facts: Facts, said: dict[str, float]) -> list[Field]:
    best = _best([field for field in fields if not field.column.counts])
    top = best[0].score if best else 0
    labelled = {word for _, mention in claim.mentions for word in mention.key}
    unknown = [
        near
        for near, word in claim.words
        if near <= Near.SEGMENT and is_content(word) and word.stem not in labelled | facts.terms
        if not any(m.period and m.text.find(word.text) >= 0 for _, m in claim.mentions)
        if not SYNONYMS.get(word.stem, frozenset()) & facts.terms
    ]
    by_noun = any(word.stem in field.column.terms for field in best for word in claim.noun[-2:])
    by_noun = (
        by_noun
        or top >= WEIGHT[Near.NOUN] * 0.65
        and any(SYNONYMS.get(word.stem, frozenset()) & field.column.terms for field in best for word in claim.noun)
    )
    nouns = {other for word in claim.noun for other in SYNONYMS.get(word.stem, (word.stem,))}
    counting = not claim.number.unit and any(nouns & field.table.about for field in fields if field.column.counts)
    unnamed = top < NAMED and (bool(unknown) or top < WEIGHT[Near.TITLE] * 0.6) and not counting

    def admitted(field: Field) -> bool:
        table, column = field.table, field.column
        about = max((said.get(term, 0) for term in table.about), default=0)
        if column.counts:
            free = not by_noun and (bool(claim.noun) or top < NAMED or claim.trail[:1] in (("of",), ("out",)))
            return free or bool(nouns & table.about) or (about >= WEIGHT[Near.CLAUSE] and not claim.noun)
        if _is_blank(table, column):
            own = [m for near, m in claim.mentions if near <= Near.SEGMENT]
            if table.kind == "map" and any(knows(d, m) for d in table.dimensions if d.name == "key" for m in own):
                return top < NAMED or any(m.period or set(m.key) & f.column.terms for m in own for f in best)
            return field in best or top < NAMED or about >= NAMED or _asked_for(table, best)
        free = (unnamed or (Near.NOUN in unknown and not by_noun and not counting)) and field.score <= 0
        return field in best or (free and field.score == 0 and not _other_measure(claim, column, said))

    return sorted(filter(admitted, fields), key=lambda field: -field.score)


def _asked_for(table: Table, best: list[Field]) -> bool:
    """Whether the table's labels name the field, as a calculation's request or a list of metrics does."""
    terms = {term for field in best for term in field.column.terms}
    return any(terms.intersection(key) for d in table.dimensions if len(d.index) < 50 for key in d.index)


def _covered(claim: Claim, field: Field) -> frozenset[object]:
    """The names and periods of the claim that this field accounts for."""
    table, column = field.table, field.column
    return frozenset(
        mention.key or mention.period
        for near, mention in claim.mentions
        if near <= Near.SEGMENT or (near <= Near.TITLE and not _overridden(claim, field, near))
        if any(knows(dimension, mention) for dimension in table.dimensions)
        or (column.period if mention.period else set(mention.key) <= table.about.union(map(stem, column.words)))
    )


def _overridden(claim: Claim, field: Field, near: Near) -> bool:
    own = any(
        at <= Near.SEGMENT and mention.key and not set(mention.key) <= field.table.about
        for at, mention in claim.mentions
    )
    return own or claim.says("total") or claim.lead[:1] == ("of",)


def _is_about_another(claim: Claim, table: Table) -> bool:
    """Whether the text names a stranger, and never the one thing that the table describes."""
    names = [d for d in table.dimensions if len(d.labels) == 1 and has(key_words(d.name)[-1:], "identity")]
    asked = [d for d in table.dimensions if d.asked and d.name[-1].isdigit()]
    names += asked[1:-1] if table.kind == "list" and len(asked) > 2 else []
    return bool(claim.stranger and names and not any(knows(d, m) for d in names for _, m in claim.mentions))


def fields_of(claim: Claim, facts: Facts) -> list[Field]:
    said = weights(claim)
    fields = [
        Field(table, column, score(claim, column, said))
        for table in facts.tables
        if not _is_about_another(claim, table)
        for column in table.columns
        if _suits(claim, column)
    ]
    if claim.relative:
        ratios = [field for field in fields if field.column.ratio]
        named = [field for field in _best(ratios) if field.score >= NAMED]
        others = _admit(claim, [field for field in fields if not field.column.ratio], facts, said)
        stated = named and all(field.score < named[0].score for field in others)
        found = (named or _best(ratios) or ratios) + [f for f in others if not stated or f.table.kind == "map"]
    else:
        found = _admit(claim, fields, facts, said)
    # A failed or empty response may have been for any field.
    found += [f for f in fields if not f.table.rows and f not in found]
    covered = [_covered(claim, field) for field in found]
    rivals = {names for names, f in zip(covered, found, strict=True) if not f.column.counts or _may_count(claim, f)}
    return [field for field, names in zip(found, covered, strict=True) if not any(names < other for other in rivals)]


def _may_count(claim: Claim, field: Field) -> bool:
    return not field.table.rows or not field.table.about or any(w.stem in field.table.about for _, w in claim.words)
