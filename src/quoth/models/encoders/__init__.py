"""Small BERT-family models, run as int8 ONNX graphs with no PyTorch."""

from quoth.models.encoders.bert import CrossEncoder, Embedder, cross_encoder, embedder

__all__ = ["CrossEncoder", "Embedder", "cross_encoder", "embedder"]
