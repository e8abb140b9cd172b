"""Plain text work: terms, blocks, sentences and safe HTML."""
