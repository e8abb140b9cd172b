"""Tells English text from text in other languages."""

from quoth.language.terms import OTHER_FUNCTION_WORDS, STOPWORDS, words


def is_english(text: str) -> bool:
    """False if other scripts or other languages' function words outweigh the English ones. Bare keywords pass."""
    found = words(text)
    english = sum(word in STOPWORDS for word in found if len(word) > 1 or word == "i")
    other_script = sum(any(letter > "\u036f" for letter in word) for word in found)
    other_words = sum(word in OTHER_FUNCTION_WORDS for word in found)
    return 2 * other_script + other_words <= max(1, english)
