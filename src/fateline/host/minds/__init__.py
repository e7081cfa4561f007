"""The minds that play: three built in, and any number of models that the owner has named."""

from collections.abc import Sequence

from fateline.core.findings import did_you_mean
from fateline.extensions import Mind
from fateline.host.folder import HostFolder
from fateline.host.minds.endpoints import BUILT_IN, endpoint_named, endpoint_names
from fateline.host.minds.observing import look_ahead_in, observation_of
from fateline.host.minds.simple import RandomMind, ScriptedMind

__all__ = ["built_in_mind", "create_mind", "look_ahead_in", "mind_names", "observation_of"]


def mind_names(folder: HostFolder) -> list[str]:
    return [*BUILT_IN, *endpoint_names(folder)]


def create_mind(name: str, *, seed: str, script: Sequence[str] | None = None, folder: HostFolder) -> Mind:
    """A mind for one run. It does nothing until it is asked to decide. Raises `ValueError`, worded for the owner.

    `seed` is the mind's own, and must owe nothing to the game's.
    """
    if name in BUILT_IN:
        return built_in_mind(name, seed, script)
    if name not in (names := mind_names(folder)):
        hint = did_you_mean(name, names) or " Name a model with: fateline games minds add"
        raise ValueError(f"There is no mind named {name}. The minds are {', '.join(names)}.{hint}")
    from fateline.host.minds.llm.mind import LlmMind

    return LlmMind(*endpoint_named(folder, name))


def built_in_mind(name: str, seed: str, script: Sequence[str] | None) -> Mind:
    if name == "random":
        return RandomMind(seed)
    if name == "search":
        from fateline.host.minds.search import SearchMind

        return SearchMind(seed)
    if script is None:
        raise ValueError("The scripted mind needs a script: a move on each line.")
    return ScriptedMind(script)
