"""Settings for retrieval and the gate."""

from pydantic import Field

from quoth.config.table import SettingsTable


class EncoderSettings(SettingsTable):
    """The search models: names on the hub, folders in `models_dir`, `onnx:` and a ready graph, or a plugin's."""

    embedder: str = "sentence-transformers/all-MiniLM-L6-v2"
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    multilingual_embedder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    multilingual_reranker: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"


class RetrievalSettings(SettingsTable):
    """What `quoth tune` sweeps. A key that is set here wins over the tuned value."""

    depth: int = Field(10, ge=1, le=100, description="The most passages that are ranked by their text.")
    rerank: int = Field(4, ge=1, le=100, description="The most of those that the reranker reads.")
    vector_weight: float = Field(1.0, ge=0, le=10, description="Scales the say that vectors have in the ranking.")
    page_weight: float = Field(1.0, ge=0, le=10, description="Scales the say that a passage's whole page has.")
    context_weight: float = Field(0.6, ge=0, le=1, description="The say of the conversation in a follow-up.")


class GateSettings(SettingsTable):
    """A score exactly at a threshold passes it. Unset thresholds are the calibrated ones, or else the shipped ones."""

    quote: float | None = Field(None, ge=0, le=1, description="The confidence that a quote needs.")
    decline: float | None = Field(None, ge=0, le=1, description="Below this chance of being covered, decline.")
    follow_up: float = Field(0.2, ge=0, le=1, description="How much of the way from `quote` to 1 a later turn needs.")
    margin: float = Field(0.4, ge=0, le=1, description="How far the best page must lead its best rival.")
    coverage: float = Field(0.2, ge=0, le=1, description="The share of the question that the page must mention.")
    thin: int = Field(25, ge=0, description="The fewest characters, outside links, that make an answer.")


class Pin(SettingsTable):
    question: str = Field(min_length=1)
    section: str = Field(min_length=1, description="A page, or page#anchor.")
