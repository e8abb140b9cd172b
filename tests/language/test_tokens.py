from quoth.language.tokens import name_words, tokenize


def test_ids_paths_and_quotations_are_one_token_each():
    tokens = tokenize('Is #12 in acme/site called "Big bug"? See `max_age` at https://a.example/b.')
    assert [token.text for token in tokens if token.is_id] == ["#12", "acme/site", "https://a.example/b"]
    assert [(token.kind, token.text) for token in tokens if token.kind in ("quoted", "code")] == [
        ("quoted", "Big bug"),
        ("code", "max_age"),
    ]
    assert [token.text for token in tokens if token.kind == "mark"] == ["?", "."]


def test_a_capital_marks_a_name_only_within_a_sentence():
    tokens = tokenize("Where is Ada’s order? Can I ask Bob")
    assert [(token.text, token.clitic) for token in tokens if token.is_capitalised] == [("Ada", "s"), ("Bob", "")]


def test_apostrophes_and_case_fold_away():
    assert [token.folded for token in tokenize("Isn't isnt ISN’T")] == ["isnt"] * 3


def test_unspaced_scripts_give_letters():
    assert [token.text for token in tokenize("用API吗？")] == ["用", "API", "吗", "？"]


def test_an_identifier_gives_its_words():
    assert name_words("createdAt") == name_words("created_at") == ["created", "at"]
