"""Live data with a model: it plans and chooses the calls; code makes them, does the arithmetic and checks the words."""

from quoth.api.agent.answering import Agent
from quoth.api.agent.context import AgentContext, NoAnswer

__all__ = ["Agent", "AgentContext", "NoAnswer"]
