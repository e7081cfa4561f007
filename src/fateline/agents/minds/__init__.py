"""The minds: three that are built in, and one that asks a language model."""

from collections.abc import Sequence

from fateline.agents.minds.simple import RandomMind, ScriptedMind
from fateline.agents.observation import Mind

BUILT_IN = ("scripted", "random", "search")


def built_in_mind(name: str, seed: str, script: Sequence[str] | None) -> Mind:
    """Raises `ValueError`, worded for the owner."""
    if name == "random":
        return RandomMind(seed)
    if name == "search":
        from fateline.agents.minds.search import SearchMind

        return SearchMind(seed)
    if script is None:
        raise ValueError("The scripted mind needs a script: a move on each line.")
    return ScriptedMind(script)
