"""A chat model's answer from the docs: its prompt, its checks and its citations."""
