"""Writes the folder that a model is run from: its graph, its tokenizer, its embedding tables and its description."""

import json
import re
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from quoth.models.encoders.deberta_graph import deberta_graph
from quoth.models.encoders.files import CONVERSION, FILES, ONNX, ModelUnavailable, onnx_file, pins, sha256
from quoth.models.encoders.graph import bert_graph, classifier_layers
from quoth.models.encoders.recipe import Recipe, UnsupportedModel, embedder_recipe, onnx_recipe, reranker_recipe

FAMILIES = ("bert", "roberta", "xlm-roberta")
ARITHMETIC = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False, "auto_map": None}
"""What the graph takes for granted of config.json."""


def convert(name: str, source: Path, target: Path) -> None:
    target.mkdir()
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    try:
        (_copy_onnx if name.startswith(ONNX) else _build_onnx)(name, source, target)
    except (ValueError, TypeError, AttributeError, SafetensorError) as error:
        raise ModelUnavailable(name, f"its files in {source} are damaged ({error})") from error
    except KeyError as error:
        raise UnsupportedModel(name, f"its files lack {error}, which Quoth needs") from error


def _copy_onnx(name: str, source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes()) if (source / "config.json").is_file() else {}
    scores = any(kind.endswith("ForSequenceClassification") for kind in config.get("architectures") or [])
    recipe = (reranker_recipe if scores else onnx_recipe)(name, source)
    shutil.copyfile(onnx_file(source), target / "model.onnx")
    _describe(target, sha256(onnx_file(source)), list(config.get("id2label", ["score"])) if scores else [], recipe)


def _build_onnx(name: str, source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    family = config.get("model_type")
    if family not in FAMILIES and name not in pins():  # Of DeBERTa, only the entailment model's variant is built.
        raise UnsupportedModel(name, f"it is a {family} model, not one of {', '.join(FAMILIES)}")
    weights = load_file(source / "model.safetensors")
    weights = {re.sub(r"^(ro|de)?berta?\.", "", key): value for key, value in weights.items()}
    np.save(target / "words.npy", np.asarray(weights.pop("embeddings.word_embeddings.weight"), np.float16))
    weights = {key: np.asarray(value, np.float32) for key, value in weights.items()}
    if family not in FAMILIES:
        (target / "model.onnx").write_bytes(deberta_graph(weights, config))
        shutil.copyfile(source / "config.json", target / "config.json")
        return
    for key, usual in ARITHMETIC.items():
        if config.get(key, usual) != usual:
            raise UnsupportedModel(name, f"its config.json sets {key} to {config[key]}, which Quoth doesn't compute")
    head, hashes = classifier_layers(weights), {file: sha256(source / file) for file in FILES}
    is_default = any(hashes == pin["sha256"] for pin in pins().values())
    if name in pins() or (is_default and not (source / "modules.json").is_file()):
        recipe = Recipe()
    else:
        recipe = (reranker_recipe if head else embedder_recipe)(name, source)
    (target / "model.onnx").write_bytes(bert_graph(weights, config, recipe.pooling))
    # RoBERTa counts positions from just after its padding id.
    first_position = 0 if family == "bert" else config["pad_token_id"] + 1
    np.save(target / "positions.npy", weights["embeddings.position_embeddings.weight"][first_position:])
    np.save(target / "types.npy", weights["embeddings.token_type_embeddings.weight"])
    scores = len(weights[f"{head[1]}.bias"]) if head else 0
    labels = [config.get("id2label", {}).get(str(number), f"LABEL_{number}") for number in range(scores)]
    _describe(target, hashes["model.safetensors"], labels, recipe)


def _describe(target: Path, weights_hash: str, labels: list[str], recipe: Recipe) -> None:
    about = {"digest": f"{weights_hash[:16]}.{CONVERSION}{recipe.mark}", "labels": labels, "recipe": asdict(recipe)}
    (target / "about.json").write_text(json.dumps(about), encoding="utf-8")
