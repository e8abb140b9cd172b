"""The models: embedders, rerankers, the entailment model, small linear classifiers and chat providers."""
