import json
import shutil
from pathlib import Path

import numpy as np
import onnx.parser
import pytest
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from scipy.special import erf, softmax
from support.cli import quoth
from support.needs import free_port
from tokenizers import Tokenizer

from quoth.config.search import EncoderSettings
from quoth.core.errors import QuothError
from quoth.models.encoders import LoadedEmbedder, LoadedReranker, cross_encoder, embedder
from quoth.models.encoders.files import FILES, ModelUnavailable

EMBEDDER, RERANKER = EncoderSettings().embedder, EncoderSettings().reranker


def snapshot(name):
    (folder,) = {Path(hf_hub_download(name, file)).parent for file in FILES}
    return folder


def reference(name, text, pool=lambda x: x.mean(0)):
    """BERT in plain floats, written from the paper."""
    weights = {k.removeprefix("bert."): v for k, v in load_file(snapshot(name) / "model.safetensors").items()}
    tokens = Tokenizer.from_file(str(snapshot(name) / "tokenizer.json")).compile().encode(text, padding=None)

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": list(tokens.ids), "position": range(len(tokens.ids)), "token_type": list(tokens.type_ids)}
    x = norm(sum(weights[f"embeddings.{table}_embeddings.weight"][at] for table, at in rows.items()), "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(6)):
        q, k, v = (dense(x, f"{layer}.attention.self.{p}").reshape(-1, 12, 32) for p in ("query", "key", "value"))
        attended = np.einsum("hij,jhd->ihd", softmax(np.einsum("ihd,jhd->hij", q, k) / 32**0.5, -1), v)
        x = norm(x + dense(attended.reshape(-1, 384), f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = dense(x, f"{layer}.intermediate.dense")
        x = norm(x + dense(wide * (1 + erf(wide / 2**0.5)) / 2, f"{layer}.output.dense"), f"{layer}.output")
    return dense(np.tanh(dense(x[0], "pooler.dense")), "classifier") if "classifier.bias" in weights else pool(x)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def test_the_int8_embedder_agrees_with_plain_floats(cache):
    text = "A revoked key stops working at once."
    exact = reference(EMBEDDER, text)
    assert LoadedEmbedder(EMBEDDER, None).embed([text])[0] @ exact / np.linalg.norm(exact) > 0.98


@pytest.mark.parametrize(("mode", "pool"), [("cls_token", lambda x: x[0]), ("max_tokens", lambda x: x.max(0))])
def test_an_embedder_is_pooled_as_its_files_say(cache, tmp_path, mode, pool):
    text, folder = "A revoked key stops working at once.", tmp_path / "mine"
    (folder / "1_Pooling").mkdir(parents=True)
    for file in (*FILES, "modules.json"):
        (folder / file).symlink_to(hf_hub_download(EMBEDDER, file))
    (folder / "1_Pooling/config.json").write_text(json.dumps({f"pooling_mode_{mode}": True}))
    exact, model = reference(EMBEDDER, text, pool), LoadedEmbedder("mine", tmp_path)
    assert model.embed([text])[0] @ exact / np.linalg.norm(exact) > 0.98
    assert model.digest != embedder(EMBEDDER, None).digest


def test_the_int8_reranker_from_a_folder_agrees_with_plain_floats(cache, tmp_path):
    shutil.copytree(snapshot(RERANKER), tmp_path / RERANKER.partition("/")[2])
    model = LoadedReranker(RERANKER, tmp_path)
    for pair in [("how to revoke a key", "Run keys revoke to revoke a key."), ("how to revoke a key", "Bake at 200.")]:
        assert model.model.rerank(pair[0], pair[1:]) == pytest.approx(reference(RERANKER, pair), abs=0.5)
    assert model.digest == cross_encoder(RERANKER, None).digest


def test_a_vector_does_not_depend_on_its_batch():
    model = embedder(EMBEDDER, None)
    assert (model.embed(["keys"])[0] == model.embed(["word " * 900, "keys", ""])[1]).all()


def test_a_missing_model_is_named_with_the_way_round_it(cache, docs, tmp_path, monkeypatch):
    monkeypatch.setenv("QUOTH_MODELS_DIR", str(tmp_path))
    run = quoth("index", docs)
    assert run.status == 1
    assert "all-MiniLM-L6-v2" in run.err
    assert "--no-vectors" in run.err
    assert quoth("index", docs, "--no-vectors").status == 0


def test_a_failed_download_offers_no_vectors(cache, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(ModelUnavailable, match=r"download failed.*--no-vectors"):
        LoadedEmbedder("nobody/nothing", None)


@pytest.mark.parametrize(("config", "cause"), [("{", "damaged"), (json.dumps({"model_type": "gpt2"}), "gpt2 model")])
def test_a_folder_with_the_wrong_files_is_explained(cache, tmp_path, config, cause):
    folder = shutil.copytree(snapshot(EMBEDDER), tmp_path / "mine")
    (folder / "config.json").write_text(config)
    with pytest.raises(QuothError, match=cause):
        LoadedEmbedder("mine", tmp_path)


READY = "Xenova/all-MiniLM-L6-v2"


def test_a_ready_onnx_embedder_agrees_with_the_default_one(cache):
    texts = ["A revoked key stops working at once.", "word " * 900]
    ready, default = LoadedEmbedder(f"onnx:{READY}", None), embedder(EMBEDDER, None)
    assert (ready.embed(texts) * default.embed(texts)).sum(axis=1).min() > 0.97
    assert ready.digest != default.digest


def test_a_ready_onnx_folder_is_pooled_as_its_files_say_or_refused(cache, tmp_path):
    text, folder = "A revoked key stops working at once.", tmp_path / "mine"
    (folder / "1_Pooling").mkdir(parents=True)
    (folder / "tokenizer.json").symlink_to(hf_hub_download(READY, "tokenizer.json"))
    with pytest.raises(ModelUnavailable, match=r"should hold model\.onnx"):
        LoadedEmbedder(f"onnx:{folder}", None)
    (folder / "model.onnx").symlink_to(hf_hub_download(READY, "onnx/model.onnx"))
    with pytest.raises(QuothError, match="how its vectors are made"):
        LoadedEmbedder(f"onnx:{folder}", None)
    (folder / "modules.json").symlink_to(hf_hub_download(EMBEDDER, "modules.json"))
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    exact = reference(EMBEDDER, text, lambda x: x[0])
    assert LoadedEmbedder(f"onnx:{folder}", None).embed([text])[0] @ exact / np.linalg.norm(exact) > 0.999


def test_a_loaded_model_outlives_its_files_being_overwritten(cache, tmp_path):
    model = LoadedEmbedder(EMBEDDER, None)
    before = model.embed(["keys"])
    for table in (tmp_path / "cache").rglob("*.npy"):
        table.write_bytes(bytes(table.stat().st_size))
    assert (model.embed(["keys"]) == before).all()


def test_a_ready_onnx_reranker_orders_passages(cache, tmp_path):
    counts_the_passages_tokens = """<ir_version: 8, opset_import: ["" : 17]>
    ranker (int64[1, n] token_type_ids) => (float[1, 1] logits) {
        types = Cast<to = 1>(token_type_ids)
        logits = ReduceSum(types)
    }"""
    onnx.save(onnx.parser.parse_model(counts_the_passages_tokens), tmp_path / "model.onnx")
    for file in ("config.json", "tokenizer.json"):
        (tmp_path / file).symlink_to(hf_hub_download(RERANKER, file))
    assert LoadedReranker(f"onnx:{tmp_path}", None).read("keys", ["one", "one two three"]).tolist() == [[-2], [0]]
