"""Which columns of which tables a claim may be about."""

from dataclasses import dataclass
from itertools import pairwise

from quoth.checks.figures.claims import FigureClaim, Near, is_content
from quoth.checks.figures.flatten import KEY
from quoth.checks.figures.numbers import MONEY
from quoth.checks.figures.scope import knows
from quoth.checks.figures.tables import Column, Facts, FactTable
from quoth.checks.figures.words import CUES, MEASURES, OPPOSITES, SYNONYMS, has, key_words, stem, stems

WEIGHT = dict(zip(Near, (16, 8, 4, 2, 1, 0.8, 0.5), strict=True))
NAMED = WEIGHT[Near.SEGMENT] * 0.6
_PAGING = CUES["paging"] | {"total", "current", "meta", "pagination", "data", "info", "last", "count"}
_QUALIFIERS = {
    stem(word) for word in ("previous", "prev", "prior", "last", "old", "target", "budget", "forecast", "goal")
}


@dataclass(frozen=True, eq=False)
class FieldMatch:
    table: FactTable
    column: Column
    score: float


def weights(claim: FigureClaim) -> dict[str, float]:
    """Each stem around a figure, and its synonyms, by nearness."""
    found: dict[str, float] = {}
    divisors = {b for a, b in pairwise(claim.passage.words) if a.lower == "per"}
    dates = [m for m in claim.passage.mentions if m.period and " " in m.text]
    dated = {word for word in claim.passage.words if any(m.start <= word.start < m.end for m in dates)}
    for n, (place, word) in enumerate(item for item in claim.words if item[1] not in dated):
        near = max(place, Near.EARLIER) if word in divisors and not claim.relative else place
        weight = WEIGHT[near] * (1 - min(n, 40) / 400 if near == Near.EARLIER else 1)
        if word.lower in CUES["stop"] and word.lower not in ("this", "now"):
            found[word.stem] = max(found.get(word.stem, 0), weight * 0.2)
            continue
        if near > Near.SEGMENT and has([word.lower], "mean", "most", "least", "up", "down", "recent"):
            continue
        if near == Near.LATER and word.stem in _QUALIFIERS:
            continue
        for other in SYNONYMS.get(word.stem, (word.stem,)):
            found[other] = max(found.get(other, 0), weight if other == word.stem else weight * 0.7)
    if claim.baseline:
        found |= dict.fromkeys(SYNONYMS[stem("previous")], WEIGHT[Near.SEGMENT] / 2)
    return found


def score(claim: FigureClaim, column: Column, said: dict[str, float]) -> float:
    total = sum(said.get(term, 0) for term in column.terms)
    if column.period:
        dated = [(near, m.period.compare(column.period)) for near, m in claim.mentions if m.period]
        dated = [(near, order) for near, order in dated if order is not None]
        total += WEIGHT[dated[0][0]] * (1 if dated[0][1] == 0 else -1) if dated else 0
    unsaid = column.terms - said.keys() - {stem("current"), "this"}
    # "Revenue" alone is not "previous revenue" or "revenue target".
    return total - (0.6 if unsaid & _QUALIFIERS else 0.3) if total > 0 and unsaid else total


def _suits(claim: FigureClaim, table: FactTable, column: Column) -> bool:
    unit = claim.number.unit
    paging = has(column.words, "paging") and set(column.words) <= _PAGING and column.words[-1] != "size"
    if paging and table.kind != "list":
        named = has((*claim.lead[:3], *claim.trail[:2]), "paging") or column.words[-1] in claim.said(Near.CLAUSE)
        return not unit and (named or claim.whole)
    if column.owner and column.terms & table.about:  # An issue's milestone has its own count of issues.
        owner = column.owner
        return any(knows(owner, m) for _, m in claim.mentions) or column.words[0] in claim.said(Near.TITLE)
    if claim.relative or not table.rows:
        return True
    if column.counts:
        return unit is None or (unit.family == "time" and unit.size >= 8.64e7)
    if (
        "count" in column.words
        and claim.number.value % 1
        and not claim.says("mean", "median", "each", "per", within=Near.TITLE)
    ):
        return False
    if unit == MONEY and not column.unit and has(column.words[-1:], "counted"):
        return False
    return not (unit and column.unit and unit.family != column.unit.family)


def _is_blank(table: FactTable, column: Column) -> bool:
    """Whether a column takes its meaning from its table, as "total" or "value" does."""
    return not column.counts and (table.kind == "map" or not (column.terms or column.period))


def _best(fields: list[FieldMatch]) -> list[FieldMatch]:
    top = max((field.score for field in fields), default=0)
    return [field for field in fields if field.score >= top - 0.15 and field.score > 0]


def _other_measure(claim: FigureClaim, column: Column, said: dict[str, float]) -> bool:
    """Whether the figure's noun and the column are both well-known measures, and not the same one."""
    known = [word for word in claim.noun if word.stem in MEASURES and is_content(word)]
    return bool(known and column.terms and column.terms & MEASURES and not column.terms & said.keys())


def _unknown(claim: FigureClaim, facts: Facts) -> set[Near]:
    """Where the claim has words that may be another name for a field."""
    labelled = {word for _, mention in claim.mentions for word in mention.key or stems(mention.text)}
    return {
        near
        for near, word in claim.words
        if near <= Near.SEGMENT and is_content(word) and word.stem not in labelled
        if not SYNONYMS.get(word.stem, {word.stem}) & facts.terms
    }


@dataclass(frozen=True)
class _Naming:
    """Scores how well a claim's words name each field."""

    claim: FigureClaim
    said: dict[str, float]
    best: list[FieldMatch]
    by_noun: bool  # The noun after the figure is a column.
    counting: bool  # That noun is what a table lists.
    unknown: set[Near]

    @property
    def top(self) -> float:
        return self.best[0].score if self.best else 0

    def about(self, table: FactTable) -> float:
        return max((self.said.get(term, 0) for term in table.about), default=0)

    def admits(self, field: FieldMatch) -> bool:
        if field.column.counts:
            return self._admits_count(field.table)
        if _is_blank(field.table, field.column):
            return self._admits_blank(field)
        unit, stored = self.claim.number.unit, field.column.unit
        if self.counting and not self.by_noun and not self.claim.whole:
            return False
        if unit and stored and unit != MONEY and self.claim.trail[:1] == ("per",):
            return True
        if unit and stored and unit != MONEY and not self.claim.relative and self._by_unit_alone():
            return True
        if field in self.best or (self.claim.whole and has(field.column.words[-2:], "ceiling")):
            return True
        unnamed = self.top < NAMED and (bool(self.unknown) or not self.best)
        free = not self.counting and (unnamed or (Near.NOUN in self.unknown and not self.by_noun))
        barred = field.column.terms & _QUALIFIERS or _other_measure(self.claim, field.column, self.said)
        barred = barred or (not unit and self.top >= WEIGHT[Near.CLAUSE] * 0.6 and field.column.terms & MEASURES)
        return free and field.score == 0 and not barred

    def _by_unit_alone(self) -> bool:
        """Whether only the unit tells the field, as for the second figure of "964K objects but only 752 MB"."""
        return not any(field.column.unit for field in self.best) and self.top < NAMED

    def _admits_count(self, table: FactTable) -> bool:
        claim = self.claim
        if claim.nouns & table.about or (self.about(table) >= WEIGHT[Near.CLAUSE] and not claim.noun):
            return True
        if self.by_noun or table.nested or (self.counting and table.about) or (table.kind == "map" and not claim.noun):
            return False
        return bool(claim.noun) or self.top < NAMED or claim.trail[:1] in (("of",), ("out",))

    def _admits_blank(self, field: FieldMatch) -> bool:
        table, own = field.table, [m for near, m in self.claim.mentions if near <= Near.SEGMENT]
        if self.top < NAMED:
            return True
        # In "418 overdue loans" the last word is what a page's total counts, whatever "overdue" also names.
        head = self.claim.noun[-1:] if table.kind == "record" and not self.claim.number.unit else []
        if head and Near.NOUN in self.unknown and not any(head[0].stem in f.column.terms for f in self.best):
            return any(word.lower.endswith("s") for word in head) and self.by_noun
        if table.kind == "map" and any(knows(d, m) for d in table.dimensions if d.name == KEY for m in own):
            return any(m.period or set(m.key) & f.column.terms for m in own for f in self.best)
        return field in self.best or self.about(table) >= NAMED or _asked_for(table, self.best)


def _admit(claim: FigureClaim, fields: list[FieldMatch], facts: Facts, said: dict[str, float]) -> list[FieldMatch]:
    best = _best([field for field in fields if not field.column.counts])
    nouns = claim.nouns
    by_noun = any(nouns & field.column.terms for field in best)
    counting = not claim.number.unit and any(nouns & f.table.about for f in fields if f.column.counts)
    naming = _Naming(claim, said, best, by_noun, counting, _unknown(claim, facts))
    return sorted(filter(naming.admits, fields), key=lambda field: -field.score)


def _asked_for(table: FactTable, best: list[FieldMatch]) -> bool:
    """Whether the table's labels name the field, as a calculation's request or a list of metrics does."""
    terms = {term for field in best for term in field.column.terms}
    return any(terms.intersection(key) for d in table.dimensions if len(d.index) < 50 for key in d.index)


def _covered(claim: FigureClaim, field: FieldMatch) -> frozenset[object]:
    """The names and periods of the claim that this field accounts for."""
    table, column = field.table, field.column
    return frozenset(
        mention.key or mention.period
        for near, mention in claim.mentions
        if not (claim.whole and mention.start > claim.number.end)
        if near <= Near.SEGMENT or (near <= Near.TITLE and not _overridden(claim, field, near))
        if any(knows(dimension, mention) for dimension in table.dimensions)
        or (column.period if mention.period else set(mention.key) <= table.about.union(map(stem, column.words)))
    )


def _overridden(claim: FigureClaim, field: FieldMatch, near: Near) -> bool:
    own = any(
        at <= Near.SEGMENT and mention.key and not set(mention.key) <= field.table.about
        for at, mention in claim.mentions
    )
    return own or claim.says("total") or claim.whole


def _is_about_another(claim: FigureClaim, table: FactTable) -> bool:
    """Whether the text names a stranger, and never the one thing that the table describes."""
    states = {key[0] for d in table.dimensions if d.asked for key in d.index if len(key) == 1}
    known = {word for d in table.dimensions for word in claim.said() if (stem(word),) in d.index}
    for pair in OPPOSITES:
        if any(a in claim.said() and stem(b) in states and not known & {a, b} for a, b in (pair, pair[::-1])):
            return True
    names = [d for d in table.dimensions if len(d.labels) == 1 and has(key_words(d.name)[-1:], "identity")]
    asked = [d for d in table.dimensions if d.asked and d.name[-1].isdigit()]
    names += asked[1:-1] if table.kind == "list" and len(asked) > 2 else []
    return bool(claim.stranger and names and not any(knows(d, m) for d in names for _, m in claim.mentions))


def _is_another_code(claim: FigureClaim, column: Column, facts: Facts) -> bool:
    """Whether the column is a code, such as EUR, and the text gives one that the data lacks."""
    code = column.name.rpartition(".")[2]
    if not code.isupper() or code.lower() in claim.said(Near.CONTEXT):
        return False
    codes = (word for near, word in claim.words if near <= Near.SEGMENT and word.text.isupper())
    return any(len(word.text) == len(code) and (word.stem,) not in facts.names for word in codes)


def fields_of(claim: FigureClaim, facts: Facts) -> list[FieldMatch]:
    width = sum(len(table.columns) + len(table.dimensions) for table in facts.tables)
    facts.spend(len(claim.words) * 10 + width * (10 + len(claim.mentions)))
    said = weights(claim)
    fields = [
        FieldMatch(table, column, score(claim, column, said))
        for table in facts.tables
        if not _is_about_another(claim, table)
        for column in table.columns
        if _suits(claim, table, column) and not _is_another_code(claim, column, facts)
    ]
    if claim.relative:
        ratios = [field for field in fields if field.column.ratio]
        named = [field for field in _best(ratios) if field.score >= NAMED]
        others = _admit(claim, [field for field in fields if not field.column.ratio], facts, said)
        stated = named and all(field.score < named[0].score for field in others)
        found = (named or _best(ratios) or ratios) + [
            f
            for f in others
            if not stated or f.table.kind == "map" or not _covered(claim, f) <= _covered(claim, named[0])
        ]
    else:
        found = _admit(claim, fields, facts, said)
    # A failed or empty response may have been for any field.
    found += [f for f in fields if not f.table.rows and f not in found]
    covered = [_covered(claim, field) for field in found]
    rivals = {names for names, f in zip(covered, found, strict=True) if not f.column.counts or _may_count(claim, f)}
    return [field for field, names in zip(found, covered, strict=True) if not any(names < other for other in rivals)]


def _may_count(claim: FigureClaim, field: FieldMatch) -> bool:
    return not field.table.rows or not field.table.about or any(w.stem in field.table.about for _, w in claim.words)
