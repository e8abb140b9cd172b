"""Other models are run as their own files say, or refused; the default ones are pinned."""

import json
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import LocalEntryNotFoundError
from safetensors.numpy import load_file, save_file
from support.cli import quoth

from quoth.config import Settings
from quoth.config.search import EncoderSettings
from quoth.core.resources import load_json
from quoth.models.encoders import LoadedEmbedder, LoadedReranker, cross_encoder, embedder
from quoth.models.encoders.files import FILES, ModelUnavailable
from quoth.models.encoders.recipe import RECIPE_FILES, UnsupportedModel
from quoth.models.entailment import JUDGE
from quoth.search.index import Index
from quoth.search.query import make_query
from quoth.search.semantic import open_semantic

EMBEDDER, RERANKER = EncoderSettings().embedder, EncoderSettings().reranker
POOLING, GENERAL, LIMITS = "1_Pooling/config.json", "config_sentence_transformers.json", "sentence_bert_config.json"
PROMPTS = {"prompts": {"query": "ask: ", "document": "text: "}}
TEXT = "A revoked key stops working at once."


@pytest.fixture(scope="module")
def originals():
    wanted = {EMBEDDER: (*FILES, *RECIPE_FILES), RERANKER: FILES}
    return {name: {file: Path(hf_hub_download(name, file)) for file in files} for name, files in wanted.items()}


@pytest.fixture
def copy(originals, tmp_path, monkeypatch):
    """Makes a copy of a model with some files changed: None takes one away, and a dict sets keys."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def make(changes, original=EMBEDDER, name="mine"):
        for file, source in originals[original].items():
            (path := tmp_path / name / file).parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if file not in changes:
                path.symlink_to(source)
            elif isinstance(change := changes[file], dict):
                path.write_text(json.dumps(json.loads(source.read_bytes()) | change))
            elif change is not None:
                path.write_bytes(change)
        return name, tmp_path

    return make


def test_the_default_models_keep_the_digests_that_indexes_hold(copy):
    assert LoadedEmbedder(EMBEDDER, None).digest == LoadedEmbedder(*copy({})).digest == "53aa51172d142c89.1"
    assert LoadedReranker(RERANKER, None).digest == "821d1aa69520101d.1"
    assert set(load_json("models.json")["pinned"]) == {*EncoderSettings().model_dump().values(), JUDGE}


def test_prompts_and_the_longest_text_are_the_models_own(copy):
    plain, prompted = LoadedEmbedder(*copy({})), LoadedEmbedder(*copy({GENERAL: PROMPTS}))
    assert (prompted.embed([TEXT]) == plain.embed([f"text: {TEXT}"])).all()
    assert (prompted.embed([TEXT], queries=True) == plain.embed([f"ask: {TEXT}"])).all()
    short = LoadedEmbedder(*copy({LIMITS: {"max_seq_length": 5}}))
    assert (short.embed([TEXT]) == plain.embed([TEXT], 5)).all()
    assert len({plain.digest, prompted.digest, short.digest}) == 3


def test_e5_gets_the_prompts_that_only_its_card_states():
    model = LoadedEmbedder("intfloat/e5-small-v2", None)
    assert (model.model.recipe.query_prompt, model.model.recipe.passage_prompt) == ("query: ", "passage: ")
    right, wrong = model.embed([TEXT, "Bake at 200."]) @ model.embed(["how to cancel a token"], queries=True)[0]
    assert right > wrong


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({POOLING: None}, "no 1_Pooling/config.json"),
        ({"modules.json": None, "config.json": {"_name_or_path": "mine"}}, "no modules.json"),
        ({"modules.json": b'[{"type": "sentence_transformers.models.Dense"}]'}, "modules are Dense"),
        ({POOLING: {"pooling_mode_max_tokens": True}}, "mean_tokens and max_tokens"),
        ({POOLING: {"pooling_mode": "lasttoken"}}, "pools by lasttoken"),
        ({POOLING: {"include_prompt": False}, GENERAL: PROMPTS}, "out of the pooling"),
        ({GENERAL: {"prompts": {"s2p": "Find: "}}}, "none of its prompts"),
        ({"README.md": b'Start each text with "query: ".'}, "speaks of a prompt"),
        ({"config.json": {"hidden_act": "relu"}}, "hidden_act to relu"),
        ({"config.json": {"position_embedding_type": "relative_key"}}, "relative_key"),
    ],
)
def test_an_embedder_that_would_be_misread_is_refused(copy, changes, cause):
    with pytest.raises(UnsupportedModel, match=cause):
        LoadedEmbedder(*copy(changes))


def test_a_model_in_the_wrong_role_is_refused():
    with pytest.raises(UnsupportedModel, match="gives scores"):
        embedder(RERANKER, None)
    with pytest.raises(UnsupportedModel, match="gives a vector"):
        cross_encoder(EMBEDDER, None)


def test_a_reranker_with_two_scores_is_refused(copy, originals):
    name, folder = copy({"model.safetensors": None}, RERANKER)
    weights = load_file(originals[RERANKER]["model.safetensors"])
    weights |= {key: np.concatenate([-weights[key], weights[key]]) for key in ("classifier.weight", "classifier.bias")}
    save_file(weights, folder / name / "model.safetensors")
    with pytest.raises(UnsupportedModel, match="gives 2 scores"):
        LoadedReranker(name, folder)


def test_vectors_of_another_recipe_are_neither_searched_nor_reused(copy, docs, tmp_path, monkeypatch):
    copy({}, RERANKER, RERANKER)
    monkeypatch.setenv("QUOTH_MODELS_DIR", str(tmp_path))
    monkeypatch.setenv("QUOTH_ENCODERS_EMBEDDER", copy({})[0])
    assert quoth("index", docs / "account", "--out", "made").status == 0
    before = np.array(Index(Path("made")).reader.array("embedder"))
    copy({GENERAL: PROMPTS})
    monkeypatch.setattr("quoth.search.semantic.embedder", LoadedEmbedder)
    monkeypatch.setattr("quoth.search.index_writer.embedder", LoadedEmbedder)
    assert "Run `quoth index` again" in quoth("ask", "--index", "made", "How do I rotate a key?").err
    assert quoth("index", docs / "account", "--out", "made").status == 0
    index = Index(Path("made"))
    assert (index.reader.array("embedder") != before).any(axis=1).all()
    meaning = open_semantic(index, "", Settings(models_dir=tmp_path))
    assert (meaning.vector(make_query("keys", "", 0), 0) == meaning.embedder.embed(["keys"], queries=True)).all()


def test_a_default_model_must_have_the_pinned_files_whatever_their_line_ends(copy, originals):
    with pytest.raises(ModelUnavailable, match=r"not those of revision \w{40} \(config.json\)"):
        LoadedEmbedder(*copy({"config.json": {"layer_norm_eps": 1}}, name=EMBEDDER))
    windows = originals[EMBEDDER]["config.json"].read_bytes().replace(b"\n", b"\r\n")
    assert LoadedEmbedder(*copy({"config.json": windows}, name=EMBEDDER)).digest == "53aa51172d142c89.1"


def test_a_mirror_that_serves_only_main_will_do_while_its_files_are_the_pinned_ones(copy, tmp_path, monkeypatch):
    asked = []

    def download(name, file, revision):
        asked.append(revision)
        if revision != "main":
            raise LocalEntryNotFoundError("403")
        return str(tmp_path / "mine" / file)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    copy({"tokenizer.json": {"version": "2"}})
    with pytest.raises(ModelUnavailable, match="not those of revision"):
        LoadedEmbedder(EMBEDDER, None)
    copy({})
    assert LoadedEmbedder(EMBEDDER, None).digest == "53aa51172d142c89.1"
    assert asked[:2] == [load_json("models.json")["pinned"][EMBEDDER]["revision"], "main"]
