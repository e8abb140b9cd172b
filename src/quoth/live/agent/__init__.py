"""Live data with a model: it plans and chooses the calls; code makes them, does the arithmetic and checks the words."""

from quoth.live.agent.answering import Agent
from quoth.live.agent.bench import Bench, NoAnswer

__all__ = ["Agent", "Bench", "NoAnswer"]
