import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.language.terms import terms


def test_words_are_stemmed_and_stopwords_dropped():
    assert terms("How do I rotate the Keys?") == terms("rotating key") == ["rotat", "key"]


@pytest.mark.parametrize("written", ["max_file_size", "maxFileSize", "--max-file-size", "MAX_FILE_SIZE"])
def test_an_identifier_matches_whole_and_by_its_parts_however_it_is_written(written):
    assert terms(written) == ["maxfiles", "max", "file", "size"]


def test_versions_keep_their_dots():
    assert terms("1.12")[0] != terms("11.2")[0]


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("密钥", "使用API密钥登录"),
        ("バックアップ", "毎晩バックアップを取ります"),
        ("백업", "백업을 복원합니다"),
        ("cafe", "Café"),
    ],
)
def test_text_without_spaces_or_with_accents_is_searchable(question, text):
    assert terms(question)
    assert set(terms(question)) <= set(terms(text))


def test_endings_do_not_matter_in_other_alphabets():
    assert terms("настройка") == terms("настройки")


@given(st.text())
def test_no_term_is_empty_or_holds_white_space(text):
    assert all(term.split() == [term] for term in terms(text))
