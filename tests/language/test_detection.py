import pytest

from quoth.language.detection import is_english
from training.examples import cases, lines


@pytest.mark.parametrize(
    "text",
    [
        "",
        "How do I restore a backup?",
        "restore backup",
        "die with error",
        "What is 備份 for in the app?",
        "Limit requests per minute per IP",
        "kopia",
        "pg_dump --no-owner de_DE.UTF-8",
        "films by Krzysztof Kieślowski",
    ],
)
def test_english_is_recognised(text):
    assert is_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "Как настроить CORS?",
        "如何恢复",
        "Wie kann ich ein Backup laden?",
        "¿Cómo subo un archivo a la API?",
        "Jak zmienic haslo?",
    ],
)
def test_other_languages_are_recognised(text):
    assert not is_english(text)


def test_no_english_case_is_called_foreign_and_few_foreign_questions_pass():
    assert [case["question"] for _, case in cases() if not is_english(case["question"])] == []
    foreign = lines("languages/other.txt")
    assert sum(map(is_english, foreign)) <= 0.15 * len(foreign)
