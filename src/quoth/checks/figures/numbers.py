"""Reading numbers: in an answer with their precision, unit and hedge, and in JSON strings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from quoth.checks.figures.words import UNITS
from quoth.language.units import NUMBER_WORDS, SCALE_WORDS, Unit

PERCENT, POINTS, TIMES = Unit("percent", 1), Unit("points", 1), Unit("times", 1)
MONEY = UNITS["usd"]
SCALES = SCALE_WORDS | {"m": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9, "t": 1e12}
_PHRASES = {
    "no": (0, None), "none": (0, None), "a dozen": (12, None), "half": (50, PERCENT), "a third": (100 / 3, PERCENT),
    "one third": (100 / 3, PERCENT), "two thirds": (200 / 3, PERCENT), "a quarter": (25, PERCENT),
    "three quarters": (75, PERCENT), "a fifth": (20, PERCENT), "twice": (2, TIMES), "double": (2, TIMES),
    "doubled": (2, TIMES), "triple": (3, TIMES), "tripled": (3, TIMES), "halved": (0.5, TIMES),
}  # fmt: skip
_DIGITS = (
    r"\d{1,3}(?:[ \u00a0\u202f'’]\d{3}(?!\d)){1,6}(?:[.,]\d{1,12})?|\d{1,30}(?:[.,]\d{1,20}){0,7}|(?<!\S)\.\d{1,12}"
)
_SPELLED = "|".join(sorted(NUMBER_WORDS, key=len, reverse=True))
_NUMBER = re.compile(
    rf"""(?<![\w.#/])(?<![^\W\d]-)
    (?: (?P<phrase>{"|".join(phrase.replace(" ", "[ -]") for phrase in _PHRASES)})(?![\w-])
      | (?P<open>\()? (?P<sign>(?<![\d%])[-+−–])? (?P<currency>(?:US|[ACR])?[$€£¥₹]\ ?|(?:USD|EUR|GBP|CHF)\ )?
        (?P<inner>[-−])?
        (?: (?P<digits>{_DIGITS})
          | (?P<spelled>(?:{_SPELLED})\b
            (?:[ -](?:hundred(?:\ and(?=\ (?:{_SPELLED})\b))?|thousand|{_SPELLED})\b){{0,8}}))
        (?P<scale>(?:bn|mn|(?-i:[kKMBT])|(?(currency)[mb]|(?!)))\b
          | \ (?:thousand|million|billion|trillion|bn|(?-i:[kKM]))\b)?
        (?: \ ?(?P<points>(?:percentage[ -]points?|pp|ppts?)\b) | \ ?(?P<percent>%|per\ ?cent\b)
          | (?P<times>x\b|×|\ times\b(?=\ (?:as|more|the|higher|larger|that|\w{(3,)}er)\b)) | \ ?(?P<after>[€£])(?!\d)
          | [ -]?(?P<unit>{"|".join(UNITS)})\b | (?!\w) )
        (?(open)(?P<close>\))?) )""",
    re.IGNORECASE | re.VERBOSE,
)
_HEDGE = re.compile(
    r"(?:\b(?:(?P<about>about|around|roughly|approximately|approx\.?|nearly|almost|close to|some|just (?:over|under))"
    r"|(?P<most>at most|up to|no more than)|(?P<least>at least|no (?:fewer|less) than)"
    r"|(?P<over>(?:more|greater|higher|longer|larger) than|over|above|exceed(?:s|ed|ing)?)"
    r"|(?P<under>(?:less|fewer|lower|shorter|smaller) than|under|below)) "
    r"|(?P<about_>[~≈] ?)|(?P<over_>> ?)|(?P<under_>< ?))$",
    re.IGNORECASE,
)
_REACHING = re.compile(r"\b(?:add\w*|sum\w*|went|gone|goes|moved|climbed) up to $")  # No limit, but the value.
_FROST = re.compile(r" ?(?:°[CF]?|degrees) below (?:\0{4}|freezing)")
_ACROSS = re.compile(r"\d (?:\w+ )?over $")  # "70 sales over 2 days" is not "more than 2".
_NOT_FIGURES = re.compile(
    r"""https?://\S+ | \[\^?\d[\d, –-]{0,40}\] | \#\d+ | (?<!\w)/\w\S* | \bv\d[\w.]* | \bversion\ \d[\w.]*
    | (?<![\d.,])(?![1-9]\d{0,2}(?:\.\d{3}){2,5}(?![\d.]\d))\d{1,9}(?:\.\d{1,9}){2,5}
    | \b\d\d?:\d\d(?::\d\d)?(?:\ ?[ap]m\b)? | \b\d\d?\ ?[ap]\.?m\b | \b\d\d?/\d\d?/\d{2,4} | \b\d{1,9}(?:-\d{1,9}){2,5}
    | \b(?:last|past|previous|next|trailing|prior)\ \w{1,9}\ (?:minute|hour|day|week|month|quarter|year)s\b
    | \bhalf[ -](?:an?\ )?(?:hour|day|year)\b | \b\w{1,6}-(?:hour|day|week|month|year|star)\b
    | \b(?:the|y?our|my|its|their)\ (?:\d\d?|two|three|four|five|six|ten)(?=\ (?:\w{3,}est|best|worst|most|least|top)\b)
    | \b(?:per|top|bottom|first|newest|oldest)\ (?:\d[\d,]{0,12}|two|three|four|five|ten)\b
    | \b[0-9a-f]{8}-[0-9a-f-]{27} | (?:(?<=degrees\ below\ )|(?<=°[CF]\ below\ ))zero
    | \b(?:no|one)\ (?:of\ the|longer|more|one|other|data|change|way|information|further)\b | \bno[,.]
    | \b(?:the|this|that|which|each|any)\ (?:[\w\0]{1,20}\ )?one\b""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Number:
    text: str
    start: int
    end: int
    readings: tuple[tuple[float, float], ...]  # Each a value and the step that it is rounded to: 1.234 has two.
    unit: Unit | None = None
    signed: bool = False
    hedge: str = ""
    vague: bool = False  # A word such as "no" or "half", which may not be meant as a figure at all.

    @property
    def value(self) -> float:
        return self.readings[0][0]

    def fits(self, actual: float) -> bool:
        return any(self._fits(actual, value, step) for value, step in self.readings)

    def admits(self, actual: float, value: float) -> bool:
        """Whether `actual` is on the side of `value` that the hedge names."""
        sides = {"over": actual > value, "least": actual >= value, "under": actual < value, "most": actual <= value}
        return sides.get(self.hedge, actual == value)

    @property
    def bound(self) -> bool:
        return self.hedge not in ("", "about")

    def _fits(self, actual: float, value: float, step: float) -> bool:
        if self.bound:
            return self.admits(actual, value)
        gap, written = abs(actual - value), step
        while value and step < abs(value) and round(value / step) % 10 == 0:
            step *= 10
        if self.hedge:
            return gap <= max(written / 2, min(step / 2, abs(value) * 0.1), abs(value) * 0.01) * 1.000001
        # Trailing zeros may be rounding, as in 12,400 for 12,380.
        rounded = min(step / 2, abs(value) * 0.01) if step >= 100 and written >= 1 else 0
        return gap <= max(written / 2, rounded) * 1.000001


def _readings(digits: str) -> list[tuple[float, float]]:
    digits = re.sub(r"[^\d.,]", "", digits)
    found = []
    for group, point in (",.", ".,"):
        whole, _, fraction = digits.partition(point)
        head, *groups = whole.split(group)
        grouped = not groups or (len(groups[-1]) == 3 and 0 < len(head) <= 3 and head[0] != "0")
        if grouped and (fraction.isdigit() or not fraction):
            found.append((float(f"{whole.replace(group, '')}.{fraction}0"), 10.0 ** -len(fraction)))
    return list(dict.fromkeys(found))


def _spelled(text: str) -> float:
    total = part = 0
    for word in re.split("[ -]", text.lower()):
        if word == "thousand":
            total, part = total + part * 1000, 0
        else:
            part = part * 100 if word == "hundred" else part + NUMBER_WORDS.get(word, 0)
    return total + part


def _unit(match: re.Match[str]) -> Unit | None:
    marks = {"percent": PERCENT, "points": POINTS, "times": TIMES, "currency": MONEY, "after": MONEY}
    return next((unit for mark, unit in marks.items() if match[mark]), UNITS.get((match["unit"] or "").lower()))


def _number(match: re.Match[str]) -> Number:
    start, end = match.start() + bool(match["open"]), match.end() - bool(match["close"])
    found = _HEDGE.search(match.string[max(0, start - 20) : start])
    reached = _REACHING.search(match.string[max(0, start - 20) : start])
    hedge = (found.lastgroup or "").rstrip("_") if found and not reached else ""
    across = not match["currency"] and _ACROSS.search(match.string[max(0, start - 40) : start])
    if across or re.match(r"\+| or more", match.string[end : end + 8]):
        hedge = "least"
    text = match.string[start:end]
    if match["phrase"]:
        value, unit = _PHRASES.get(text.lower().replace("-", " "), (0, None))
        return Number(text, start, end, ((value, value * 0.1 or 0.001),), unit, hedge=hedge, vague=True)
    sign = match["sign"] or match["inner"] or ("-" if _FROST.match(match.string, end) else "")
    scale = SCALES.get((match["scale"] or "").strip().lower(), 1) * (-1 if sign and sign != "+" else 1)
    plain = _readings(match["digits"]) if match["digits"] else [(_spelled(match["spelled"]), 1)]
    if "," in text or match["scale"]:  # "1,234" is never a fraction in English, nor "1.234M" a thousand million.
        plain = plain[:1]
    readings = [(value * scale, step * abs(scale)) for value, step in plain]
    if match["close"] and not sign:  # An aside, or an accountant's minus where it stands in a value's place.
        alone = re.search(r"(^|: |\b(is|was|were|are|of|at|to) )$", match.string[max(0, start - 9) : start - 1])
        readings = ([] if alone and not match["percent"] else readings) + [(-value, step) for value, step in readings]
    return Number(text, start, end, tuple(readings), _unit(match), bool(sign), hedge, vague=text.lower() == "one")


def find_numbers(text: str) -> Iterator[Number]:
    text = _NOT_FIGURES.sub(lambda match: "\0" * len(match[0]), text)
    text = re.sub(r"(?<=\d)/(?=\d)", "∕", text)
    held: Number | None = None
    for number in filter(lambda n: n.readings, map(_number, _NUMBER.finditer(text))):
        if held and (joined := _compound(held, number, text)):
            held = joined
            continue
        if held:
            yield held
        held = number
    if held:
        yield held


def _compound(first: Number, second: Number, text: str) -> Number | None:
    """Two parts of one duration, such as "2 hours 15 minutes"."""
    a, b = first.unit, second.unit
    if a == UNITS["m"] or b == UNITS["m"]:  # In "2m 11s" and "1h 5m", these are not metres.
        a, b = (UNITS["min"] if unit == UNITS["m"] else unit for unit in (a, b))
    if not (a and b and a.family == b.family == "time" and a.size > b.size):
        return None
    if text[first.end : second.start] not in (" ", " and "):
        return None
    value = first.value * a.size / b.size + second.value
    return Number(text[first.start : second.end], first.start, second.end, ((value, 1),), b, hedge=first.hedge)


def number_in(text: str) -> tuple[float, Unit | None] | None:
    """The value of a JSON string that is one number and nothing else."""
    if re.fullmatch(r"-?\d{1,20}(\.\d{1,20})?([eE][+-]?\d\d?)?", text):
        return float(text), None
    match = _NUMBER.fullmatch(text.strip()) if len(text) < 40 and not re.fullmatch(r"\d+[A-Z]", text) else None
    if not match or match["phrase"] or not (number := _number(match)).readings:
        return None
    return -abs(number.value) if match["close"] else number.value, number.unit
