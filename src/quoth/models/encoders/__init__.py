"""Embedders and rerankers: small BERT-family models, run as ONNX graphs with no PyTorch, or those of a plugin."""

from quoth.models.encoders.loading import LoadedEmbedder, LoadedReranker, cross_encoder, embedder

__all__ = ["LoadedEmbedder", "LoadedReranker", "cross_encoder", "embedder"]
