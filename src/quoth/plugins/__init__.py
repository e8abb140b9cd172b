"""Hooks for docs generators. Loading them imports nothing but the standard library and the generator."""
