"""Questions read into queries, against a description and rows, with no request."""

import random
from datetime import date

import pytest

from quoth.api.query.binding import read_arguments
from quoth.api.query.reading import rewording
from quoth.api.query.reading.reader import read_words
from quoth.api.query.reading.rewording import read_query
from quoth.api.query.reading.subject import Subject
from quoth.api.query.rows import as_row
from quoth.sources.api import Field, Operation

TODAY = date(2026, 5, 20)
NAMES = [
    "id",
    "status",
    "country",
    "price_cents",
    "weight_kg",
    "in_stock",
    "created_at",
    "delivered_at",
    "tags",
    "grade",
]
CELLS = [
    (1, "pending", "FR", 1250, 2.5, True, "2026-03-02", None, ["gift"], "A"),
    (2, "refunded", "IN", 9900, 0.4, False, "2025-12-31", "2026-01-04", [], "B"),
    (3, "on_hold", "DE", 400, 11.0, True, "2026-04-10", "2026-04-12", ["gift", "bulky"], "A"),
]
RESPONSE = (
    Field("", "response", "array of Parcel"),
    Field("[].status", "response", schema={"enum": ["pending", "refunded", "on_hold", "lost"]}),
    Field("[].grade", "response", description="A = express, B = economy"),
)
PARCELS = Operation("post", "GET", "/parcels", summary="List parcels", response=RESPONSE)


def read(question):
    rows = [as_row(dict(zip(NAMES, cells, strict=True))) for cells in CELLS]
    return read_query(question, Subject(PARCELS, {}, rows, is_list=True), today=TODAY)


def summary(query):
    parts = [f"{each.field}{each.comparison}{each.value}" for each in query.conditions]
    parts += [query.aggregate.column] if query.aggregate else []
    parts += [f"by:{name}" for name in query.group_by]
    parts += [f"{'-' if query.order.descending else '+'}{query.order.field}"] if query.order else []
    return " ".join([*parts, *([f"limit:{query.limit}"] if query.limit else [])])


READ = {
    "How many parcels aren't on hold?": "status!=on_hold count",
    "parcels that are neither lost nor refunded": "statusnot_in('lost', 'refunded')",
    "Which parcels are out of stock?": "in_stock=False",
    "how many parcels in France": "country=FR count",
    "parcels with a country in France": "country=FR",
    "parcels in Spain": "country=ES",
    "express parcels": "grade=A",
    "parcels that cost more than $12.50": "price_cents>1250",
    "parcels not over 12 dollars": "price_cents<=1200",
    "parcels heavier than 500 grams": "weight_kg>0.5",
    "parcels weighing 2 kg or more": "weight_kg>=2",
    "parcels delivered in March 2026": "delivered_at=2026-03",
    "parcels created in March": "created_at=2026-03",
    "parcels created in December": "created_at=2025-12",
    "parcels created in Q1 last year": "created_at>=2025-01 created_at<=2025-03",
    "parcels created last month": "created_at=2026-04",
    "parcels since 3 March 2026": "created_at>=2026-03-03",
    "parcels after Q1 2026": "created_at>2026-03",
    "parcels between 1 and 15 April 2026": "created_at>=2026-04-01 created_at<=2026-04-15",
    "parcels that have not been delivered yet": "delivered_at=None",
    "parcels tagged gift and bulky": "tags=gift tags=bulky",
    "parcels with the tag fragile": "tags=fragile",
    "the 5 newest parcels": "-created_at limit:5",
    "What is the cheapest pending parcel?": "status=pending +price_cents limit:1",
    "average weight of parcels per country": "mean_weight_kg by:country",
    "Which country has the most parcels?": "by:country - limit:1",
    "parcels over 2.5kg": "weight_kg>2.5",
    "What is the most common country?": "by:country - limit:1",
    "average weight per parcel": "mean_weight_kg",
    "total price of the parcels, lost ones included": "sum_price_cents",
}


@pytest.mark.parametrize(("question", "expected"), READ.items())
def test_a_question_is_read_whole(question, expected):
    reading = read(question)
    assert (summary(reading.query), reading.is_whole) == (expected, True), reading.left_over


@pytest.mark.parametrize(
    "question",
    [
        "parcels refunded in March 2026",
        "parcels refunded last month",
        "parcels that are lost or in France",
        "parcels not created in 2026",
        "How many countries have pending parcels?",
        "How many parcels are there right now?",
        "Which country has the fewest parcels?",
        "average number of parcels per month",
        "parcels over 100",
        "how many used parcels in France",
        "how many listed parcels",
        "how many parcels are standing in France",
        "how many parcels are full",
        "parcels with the tag gifft",
        "parcels with a low price",
        "the second newest parcel",
        "parcels that are not",
        "What country is Zed's parcel in?",
        "How many pending parcels were refunded?",
        "parcels with only the tag gift",
    ],
)
def test_what_is_not_surely_meant_is_not_read(question):
    assert not read(question).is_whole, summary(read(question).query)


def test_an_unknown_word_anywhere_is_left_over_or_is_a_named_value():
    for question in READ:
        words = question.rstrip("?").split()
        for at in range(len(words) + 1):
            reading = read(" ".join([*words[:at], "zorply", *words[at:]]))
            assert not reading.is_whole or "zorply" in summary(reading.query), (question, at)


def test_any_jumble_of_words_is_read_without_an_error():
    words, chance = " ".join([*READ, '0 -1 1e9 9999-99 "" % $ 31 February top by who']).split(), random.Random(0)
    for _ in range(300):
        query = read(" ".join(chance.choices(words, k=chance.randint(0, 9)))).query
        assert type(query).model_validate(query.model_dump()) == query


def test_a_long_question_is_not_read_in_each_of_its_many_wordings(monkeypatch):
    lengths = []

    def counted(words, *others):
        lengths.append(len(words))
        return read_words(words, *others)

    monkeypatch.setattr(rewording, "read_words", counted)
    assert not read("reimbursed parcels " * 25).is_whole
    assert sum(lengths) <= rewording.MOST_WORDS_READ


def test_a_value_too_long_for_a_query_is_left_over():
    assert read(f"parcels with the tag {'X' * 300}").left_over


@pytest.mark.parametrize(
    ("description", "bound"),
    [
        ("In cents.", 5000),
        ("In cents, not dollars.", 5000),
        ("In dollars, not cents.", 50),
        ("In dollars (not in minor units).", 50),
        ("In whole dollars rather than cents.", 50),
        ("In dollars and cents.", 50),
    ],
)
def test_a_price_is_in_hundredths_only_if_its_description_says_that_it_is(description, bound):
    response = (RESPONSE[0], Field("[].price", "response", description=description))
    subject = Subject(Operation("post", "GET", "/parcels", response=response), {}, [{"price": 70}], is_list=True)
    assert summary(read_query("parcels over $50", subject).query) == f"price>{bound}"


def test_yen_are_not_read_as_hundredths():
    response = (Field("", "response", "array of Charge"), Field("[].amount", "response", description="In minor units."))
    charges = Operation("pay", "GET", "/charges", response=response)
    for currency, expected in (("jpy", 500), ("usd", 50000)):
        subject = Subject(charges, {}, [{"amount": 900, "currency": currency}], is_list=True)
        assert summary(read_query("charges with an amount over 500", subject).query) == f"amount>{expected}"


def enveloped():
    fields = {
        "ticketNo": {},
        "phase": {"schema": {"enum": ["NEW", "HELD", "DONE"]}, "description": "NEW and HELD are unresolved."},
        "causeCode": {"schema": {"type": "integer", "enum": [1, 2]}, "description": "1 = wear, 2 = misuse"},
        "checkInCount": {"schema": {"type": "integer"}},
        "ownerVerified": {"schema": {"type": "boolean"}},
    }
    response = (
        Field("ok", "response", "boolean"),
        Field("data", "response", "object"),
        Field("data.items", "response", "array of Ticket", model="Ticket"),
        *(Field(f"data.items[].{name}", "response", **parts) for name, parts in fields.items()),
    )
    rows = [
        dict(zip(fields, cells, strict=True)) for cells in [("T-1", "NEW", 1, 3, True), ("T-2", "DONE", 2, 0, False)]
    ]
    return Subject(Operation("desk", "GET", "/tickets", response=response), {}, rows, is_list=True)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("how many tickets are unresolved", "phasein('NEW', 'HELD') count"),
        ("tickets other than misuse", "causeCode!=2"),
        ("average checkins of tickets", "mean_checkInCount"),
        ("verified tickets", "ownerVerified=True"),
        ("tickets that aren't owner-verified", "ownerVerified=False"),
    ],
)
def test_the_description_of_rows_in_an_envelope_places_words(question, expected):
    reading = read_query(question, enveloped(), today=TODAY)
    assert (summary(reading.query), reading.is_whole) == (expected, True), reading.left_over


def test_an_unknown_word_before_the_noun_is_settled_by_a_choice_of_states():
    (doubt,) = read_query("how many frozzled tickets", enveloped()).doubts
    assert doubt.fields == ["phase: NEW", "phase: HELD", "phase: DONE"]
    reading = read_query("how many frozzled tickets", enveloped(), settled={doubt.words: doubt.fields[1]})
    assert (summary(reading.query), reading.is_whole) == ("phase=HELD count", True)


@pytest.mark.parametrize(
    ("question", "expected"),
    [("is TKT-4 later than INV-9", {"ticketNo": "TKT-4"}), ("the ticket count", {}), ("tickets of Ana Ruiz", {})],
)
def test_only_a_code_is_taken_for_an_id(question, expected):
    key = Field("ticketNo", "path", required=True)
    operation = Operation("desk", "GET", "/tickets/{ticketNo}", parameters=(key,))
    assert read_arguments(question, operation, {key.name: key}).arguments == expected
