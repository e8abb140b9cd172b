"""Refits src/quoth/data/language.json: `python -m training.fit_language`.

Foreign words are from Django's translations (BSD-3-Clause). The English are from its code and our examples.
"""

import unicodedata
from collections import Counter
from gettext import GNUTranslations
from io import BytesIO
from pathlib import Path

import django

from quoth.language.detection import letter_grams, prose_words
from quoth.language.terms import OTHER_FUNCTION_WORDS, words
from training.examples import HERE, cases, save
from training.linear import fit

DJANGO = Path(django.__file__).parent
LANGUAGES = "ca cs da de es et fi fr hr hu id it lt lv ms nb nl pl pt pt_BR ro sk sl sv sw tr vi"
QUESTION_WORD_COUNT = 400
"""Translated labels ask few questions, so the function words are added as if seen this often."""
TOTAL_IMPORTANCE = 60_000


def foreign_words() -> Counter[str]:
    """Each word as it is spelt, and as it is typed without accents."""
    found = Counter(dict.fromkeys(OTHER_FUNCTION_WORDS, QUESTION_WORD_COUNT))
    for path in (path for name in LANGUAGES.split() for path in DJANGO.glob(f"**/{name}/LC_MESSAGES/*.mo")):
        for source, translation in GNUTranslations(BytesIO(path.read_bytes()))._catalog.items():
            for word in set(prose_words(translation.lower() if source else "")) - set(words(str(source))):
                bare = unicodedata.normalize("NFKD", word.translate(str.maketrans("łıđø", "lido")))
                found.update([word, bare.encode("ascii", "ignore").decode() or word])
    return found


def english_words() -> Counter[str]:
    sources = [path.read_text(encoding="utf-8") for path in DJANGO.glob("**/*.py") if "locale" not in path.parts]
    texts = [case["question"] for _, case in cases()]
    texts += [path.read_text("utf-8") for name in ("replies", "changes") for path in HERE.glob(f"{name}/*.txt")]
    found = Counter(word for source in sources for word in set(prose_words(source)))
    return found + Counter(word for text in texts for word in prose_words(text))


def main() -> None:
    rows, labels, importance = [], [], []
    for foreign, counts in ((False, english_words()), (True, foreign_words())):
        total = sum(count**0.5 for count in counts.values())
        for word, count in sorted(counts.items()):
            rows.append(letter_grams(word))
            labels.append(foreign)
            importance.append(TOTAL_IMPORTANCE * count**0.5 / total)
    save("language.json", fit(rows, labels, size=3000, c=0.3, min_count=1, importance=importance))


if __name__ == "__main__":
    main()
