"""Reads how a model is meant to be run from its sentence-transformers files, and refuses what Quoth can't follow."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from quoth.core.errors import QuothError
from quoth.core.resources import load_json

RECIPE_FILES = (
    "modules.json",
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "README.md",
)
POOLINGS = {"mean": "mean", "mean_tokens": "mean", "cls": "cls", "cls_token": "cls", "max": "max", "max_tokens": "max"}
STORED_TOKENS = 128
"""No vector in an index is made from more tokens, so a higher limit changes none of them."""
_PROMPT_IN_CARD = re.compile(
    r"""["'`](?:search_)?(?:query|passage|document): |Represent this sentence|query[ _](?:instruction|prefix)""", re.I
)


class UnsupportedModel(QuothError):
    """Quoth can't run a model as its files say that it should be run."""

    def __init__(self, name: str, cause: str, step: str = "Name another model under [encoders]") -> None:
        super().__init__(f"Can't use the model {name}: {cause}. {step}.")


@dataclass(frozen=True)
class Recipe:
    """How a text becomes a vector. The defaults are those of the models that Quoth ships with."""

    pooling: str = "mean"
    query_prompt: str = ""
    passage_prompt: str = ""
    lower_case: bool = False
    max_tokens: int | None = None

    @property
    def mark(self) -> str:
        """What this adds to the weights' digest, so that vectors of two recipes are never mixed."""
        limit = self.max_tokens if self.max_tokens and self.max_tokens < STORED_TOKENS else None
        parts = [self.pooling, self.query_prompt, self.passage_prompt, self.lower_case, limit]
        if parts == ["mean", "", "", False, None]:
            return ""
        return "." + hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:8]


def embedder_recipe(name: str, folder: Path) -> Recipe:
    modules = _needed(name, folder, "modules.json")
    kinds = [module["type"].rpartition(".")[2] for module in modules]
    usual = all(module["type"].startswith("sentence_transformers.") for module in modules)
    if not usual or kinds not in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"]):
        raise UnsupportedModel(
            name, f"its modules are {', '.join(kinds)}, and Quoth runs only the usual Transformer, Pooling, Normalize"
        )
    pooling = _needed(name, folder, "1_Pooling/config.json")
    flagged = [key.removeprefix("pooling_mode_") for key, on in pooling.items() if "pooling_mode_" in key and on]
    named = pooling.get("pooling_mode") or flagged
    mode = named if isinstance(named, str) else " and ".join(named)
    if mode not in POOLINGS:
        raise UnsupportedModel(name, f"it pools by {mode or 'nothing'}, and Quoth pools by one of mean, cls and max")
    general = _optional(folder, "config_sentence_transformers.json")
    similarity = general.get("similarity_fn_name") or "cosine"
    if similarity != "cosine" and "Normalize" not in kinds:
        raise UnsupportedModel(name, f"it compares vectors by {similarity}, and Quoth compares them by cosine")
    query, passage = _prompts(name, folder, general)
    if (query or passage) and not pooling.get("include_prompt", True) and POOLINGS[mode] != "cls":
        raise UnsupportedModel(name, "it leaves its prompt out of the pooling, which Quoth can't")
    return _with_limits(folder, POOLINGS[mode], query, passage)


def onnx_recipe(name: str, folder: Path) -> Recipe:
    """A ready embedder's recipe. An export for Transformers.js states its pooling only in its card's example."""
    stated = set(re.findall(r"""\bpooling: ["'](mean|cls)["']""", _card(folder)))
    if len(stated) != 1 or (folder / "modules.json").is_file():
        return embedder_recipe(name, folder)
    general = _optional(folder, "config_sentence_transformers.json")
    return _with_limits(folder, stated.pop(), *_prompts(name, folder, general))


def reranker_recipe(name: str, folder: Path) -> Recipe:
    if any(_stated_prompts(_optional(folder, "config_sentence_transformers.json"))):
        raise UnsupportedModel(name, "it asks for a prompt, and Quoth gives a reranker none")
    if len(_optional(folder, "modules.json")) > 1:
        raise UnsupportedModel(name, "it has modules after its classifier, which Quoth doesn't run")
    return _with_limits(folder, "mean", "", "")


def _with_limits(folder: Path, pooling: str, query: str, passage: str) -> Recipe:
    limits = _optional(folder, "sentence_bert_config.json")
    longest = limits.get("max_seq_length")
    return Recipe(pooling, query, passage, bool(limits.get("do_lower_case")), int(longest) if longest else None)


def _stated_prompts(general: dict[str, Any]) -> tuple[str, str]:
    prompts = general.get("prompts") or {}
    default = prompts.get(general.get("default_prompt_name"), "")
    passage = next((prompts[key] for key in ("document", "passage", "corpus") if prompts.get(key)), default)
    return prompts.get("query") or default, passage


def _prompts(name: str, folder: Path, general: dict[str, Any]) -> tuple[str, str]:
    """The prompts for a question and for a passage. Some models state theirs only in the prose of their card."""
    if any(stated := _stated_prompts(general)):
        return stated
    step = (
        'Put it in a folder under QUOTH_MODELS_DIR, with "prompts": {"query": "…", "document": "…"} in its '
        "config_sentence_transformers.json (both empty, if it needs none)"
    )
    if any((prompts := general.get("prompts") or {}).values()):
        raise UnsupportedModel(name, f"none of its prompts ({', '.join(prompts)}) is named query or document", step)
    for family in load_json("models.json")["prompts"]:
        if re.fullmatch(family["name"], name.rpartition("/")[2], re.I):
            return family["query"], family["passage"]
    if not prompts and _PROMPT_IN_CARD.search(_card(folder)):
        raise UnsupportedModel(name, "its README.md speaks of a prompt that its settings don't state", step)
    return "", ""


def _card(folder: Path) -> str:
    return (folder / "README.md").read_text("utf-8", "replace") if (folder / "README.md").is_file() else ""


def _needed(name: str, folder: Path, file: str) -> Any:
    if not (folder / file).is_file():
        raise UnsupportedModel(
            name,
            f"it has no {file} to say how its vectors are made",
            "Use a sentence-transformers model, with all of its files",
        )
    return _optional(folder, file)


def _optional(folder: Path, file: str) -> Any:
    return json.loads((folder / file).read_bytes()) if (folder / file).is_file() else {}
