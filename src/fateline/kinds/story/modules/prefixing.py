"""Prefixing a validated module's ids with the alias that includes it."""

from collections.abc import Mapping

from fateline.core.canonical import Json, walk_json
from fateline.kinds.story.rules.renames import SCOPE

_IDS = frozenset({"goto", "var", "from", "input"})
_FIELDS = frozenset({"field", "read"})
_ID_MAPS = ("nodeMap", "variableMap", "achievementMap", "aliasMap", "choiceMap")
_ID_LISTS = ("dropVariables", "dropAchievements")


def scoped(alias: str, name: str) -> str:
    return f"{alias}{SCOPE}{name}"


def prefixed(alias: str, part: Json) -> Json:
    """A node or an achievement with every reference in it prefixed. Choice ids and string keys stay as they are."""
    if isinstance(part, list):
        return [prefixed(alias, item) for item in part]
    if not isinstance(part, dict):
        return part
    return {key: _prefixed_field(alias, key, value) for key, value in part.items()}


def reads_ending(part: Json) -> bool:
    return any(isinstance(each, dict) and each.get("field") == "ending" for each in walk_json(part))


def with_renames_of(alias: str, module: Json, host: Json) -> Json:
    """The host's migrations, with the module's "was" step joined to its own.

    The module's steps from a version are left out: a game knows only the version of its host.
    """
    inherited = next((step for step in _steps(module) if step.get("fromVersion") is None), None)
    if inherited is None:
        return host
    steps, was = _split_was_step(host)
    for key in _ID_MAPS:
        renames = {scoped(alias, old): scoped(alias, new) for old, new in inherited.get(key, {}).items()}
        was[key] = renames | was.get(key, {})
    for key in ("valueMap", "midgame"):
        was[key] = {scoped(alias, name): each for name, each in inherited.get(key, {}).items()} | was.get(key, {})
    for key in _ID_LISTS:
        was[key] = [*was.get(key, ()), *(scoped(alias, name) for name in inherited.get(key, ()))]
    return [*steps, {key: value for key, value in was.items() if value}]


def with_aliases(renames: Mapping[str, str], host: Json) -> Json:
    """The host's migrations, with includes renamed in its "was" step."""
    steps, was = _split_was_step(host)
    return [*steps, was | {"aliasMap": was.get("aliasMap", {}) | dict(renames)}]


def _split_was_step(migration: Json) -> tuple[list[Mapping[str, Json]], dict[str, Json]]:
    steps = _steps(migration)
    was = dict(steps.pop()) if steps and steps[-1].get("fromVersion") is None else {}
    return steps, was


def _steps(migration: Json) -> list[Mapping[str, Json]]:
    return [] if migration is None else list(migration) if isinstance(migration, list) else [migration]


def _prefixed_field(alias: str, key: str, value: Json) -> Json:
    if key == "args":  # Its keys are the author's, so they say nothing of what their values are.
        return {name: prefixed(alias, argument) for name, argument in value.items()}
    if key in _IDS and isinstance(value, str):
        return scoped(alias, value)
    if key in _FIELDS and isinstance(value, str):
        scope, dot, name = value.partition(".")
        return f"{scope}.{scoped(alias, name)}" if dot else value
    return prefixed(alias, value)
