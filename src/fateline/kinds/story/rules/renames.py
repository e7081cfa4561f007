"""A story's migrations as data: what was renamed or dropped, and what each old id is called now."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import accumulate

from fateline.core.campaign import migration_sources
from fateline.core.canonical import Json, Trail
from fateline.core.decoding import StrictModel, decode
from fateline.core.findings import Report, quoted
from fateline.core.kind import MIGRATION
from fateline.kinds.story.rules.model import EndingNode, Story, Value

SCOPE = "::"
"""Stands between an include's alias and the ids of its module."""

_NOUNS = {
    "node_map": ("nodeMap", "scene"),
    "ending_map": ("endingMap", "ending"),
    "variable_map": ("variableMap", "variable"),
    "achievement_map": ("achievementMap", "achievement"),
    "alias_map": ("aliasMap", "include"),
}


class Migration(StrictModel, frozen=True):
    """One step. Without `from_version` it is the story's "was" step, which applies from any epoch."""

    from_version: str | None = None
    node_map: dict[str, str] = {}
    ending_map: dict[str, str] = {}
    variable_map: dict[str, str] = {}
    achievement_map: dict[str, str] = {}
    alias_map: dict[str, str] = {}
    value_map: dict[str, dict[str, str]] = {}
    drop_variables: frozenset[str] = frozenset()
    drop_achievements: frozenset[str] = frozenset()
    choice_map: dict[str, str] = {}
    """For choices that have no node, as `scene.choice`. It tells a replay what the log means."""
    midgame: dict[str, Value] = {}
    """The value of a variable for a game that comes from an epoch without it."""


class RenameChain:
    """Migration steps applied in order. Each method maps an old id to its new one, or to None if it was dropped."""

    def __init__(self, steps: Iterable[Migration]) -> None:
        self.steps = tuple(steps)

    def node(self, name: str) -> str:
        for step in self.steps:
            name = _mapped(step.alias_map.get(name, name), step, step.node_map)
        return name

    def ending(self, name: str) -> str:
        for step in self.steps:
            name = step.ending_map.get(name, name)
        return name

    def variable(self, name: str) -> str | None:
        for step in self.steps:
            if _is_among(name, step, step.drop_variables):
                return None
            name = _mapped(name, step, step.variable_map)
        return name

    def value(self, variable: str, value: Value) -> Value:
        """What the variable, given by its old name, holds afterwards."""
        for step in self.steps:
            variable = _mapped(variable, step, step.variable_map)
            if isinstance(value, str):
                value = step.value_map.get(variable, {}).get(value, value)
        return value

    def achievement(self, name: str) -> str | None:
        for step in self.steps:
            if _is_among(name, step, step.drop_achievements):
                return None
            name = _mapped(name, step, step.achievement_map)
        return name


class Migrations:
    """The steps of one epoch, oldest first."""

    def __init__(self, steps: Sequence[Migration], version: str) -> None:
        self._steps = steps
        self._version = version
        self.all_steps = RenameChain(steps)
        self.was = next((step for step in steps if step.from_version is None), None)

    def chain_from(self, version: str) -> RenameChain | None:
        """The step that names this version and all after it; None if no step does."""
        names = migration_sources(version, self._version)
        starts = (index for name in names for index, step in enumerate(self._steps) if step.from_version == name)
        return next((RenameChain(self._steps[index:]) for index in starts), None)

    def unversioned(self, story: Story, previous: "Migrations | None") -> RenameChain:
        """The steps for any version: the "was" step and, in a rollback, the reverse of the newer epoch's steps."""
        undone = []
        if previous is not None and self.chain_from(previous._version) is None:
            if (chain := previous.chain_from(self._version)) is not None:
                undone.append(_inverse(chain, story))
            elif previous.was is not None:
                undone.append(_reverse_step(previous.was, story))
        return RenameChain(undone if self.was is None else [*undone, self.was])


def read_migrations(data: Json, version: str, story: Story, report: Report) -> Migrations:
    listed = [] if data is None else data if isinstance(data, list) else [data]
    trails = [(*MIGRATION, index) if isinstance(data, list) else MIGRATION for index in range(len(listed))]
    steps: list[Migration] = []
    seen: set[str] = set()
    for item, trail in zip(listed, trails, strict=True):
        step = decode(item, Migration, trail, report)
        if step is None:
            continue
        steps.append(step)
        if step.from_version is None:
            _check_was(step, story, trail, report)
            if trail != trails[-1]:
                report.error("invalid_content", trail, "only the last migration may leave out fromVersion.")
        elif step.from_version in seen:
            report.error("duplicate_id", trail, f"another migration starts from {quoted(step.from_version)}.")
        else:
            seen.add(step.from_version)
    return Migrations(steps, version)


def _declared(story: Story) -> dict[str, Collection[str]]:
    return {
        "node_map": story.nodes,
        "ending_map": {node.ending_id for node in story.nodes.values() if isinstance(node, EndingNode)},
        "variable_map": story.variables,
        "achievement_map": {achievement.id for achievement in story.achievements},
        "alias_map": story.nodes,
    }


def _check_was(step: Migration, story: Story, trail: Trail, report: Report) -> None:
    """An old name must be out of use, since that is what makes it safe to apply the step to any state, and twice."""
    declared = _declared(story)
    for field, (key, noun) in _NOUNS.items():
        check_map(getattr(step, field), declared[field], noun, (*trail, key), report)
    for old, new in step.choice_map.items():
        scene, _, name = new.rpartition(".")
        choices = [each.id for each in getattr(story.nodes.get(scene), "choices", ())]
        report.require("dangling_reference", (*trail, "choiceMap", old), "choice", name, choices)
    for name, value in step.midgame.items():
        where = (*trail, "midgame", name)
        is_known = report.require("undeclared_variable", where, "variable", name, story.variables)
        if is_known and not story.variables[name].holds(value):
            report.error("invalid_variable", where, f"{quoted(name)} cannot hold {quoted(value)}.")
    for name, values in step.value_map.items():
        where = (*trail, "valueMap", name)
        if report.require("undeclared_variable", where, "variable", name, story.variables):
            check_map(values, story.variables[name].values or (), "value", where, report)
    for key, names, field in (
        ("dropVariables", step.drop_variables, "variable_map"),
        ("dropAchievements", step.drop_achievements, "achievement_map"),
    ):
        in_use = {scope for name in declared[field] for scope in scopes(name)} if names else set()
        for name in sorted(names & in_use):
            report.error("duplicate_id", (*trail, key), f"{quoted(name)} is said to be dropped, but is still declared.")


def check_map(renames: Mapping[str, str], known: Collection[str], noun: str, trail: Trail, report: Report) -> None:
    for old, new in renames.items():
        report.require("dangling_reference", (*trail, old), noun, new, known)
        if old in known:
            message = (
                f"the {noun} {quoted(new)} was {quoted(old)}, but that name is still in use, so a save could mean "
                "either. Choose another name, or write a migration from a version."
            )
            report.error("duplicate_id", (*trail, old), message)


def _reverse_step(step: Migration, story: Story) -> Migration:
    """The renames of a later epoch, backwards, wherever `story` still has the old name."""
    declared = _declared(story)
    maps = {field: reversed_map(getattr(step, field), declared[field]) for field in _NOUNS}
    names = Migration(None, alias_map=maps["alias_map"], variable_map=maps["variable_map"])
    values = {}
    for variable, renames in step.value_map.items():
        name = _mapped(variable, names, names.variable_map)
        if name in story.variables:
            values[name] = reversed_map(renames, story.variables[name].values or ())
    return Migration(
        None, maps["node_map"], maps["ending_map"], names.variable_map, maps["achievement_map"], names.alias_map, values
    )


def _inverse(chain: RenameChain, story: Story) -> Migration:
    """The reverse of a chain that starts at `story`. Where two ids were merged, the result maps back to the first."""
    declared = _declared(story)

    def back(names: Iterable[str], forward: Callable[[str], str | None]) -> dict[str, str]:
        origins: dict[str, str] = {}
        for old in sorted(names):
            if (new := forward(old)) is not None and (new == old or new not in origins):
                origins[new] = old
        return {new: old for new, old in origins.items() if new != old}

    values = {
        name: back(variable.values, lambda value: str(chain.value(name, value)))  # noqa: B023
        for name, variable in story.variables.items()
        if variable.values
    }
    return Migration(
        node_map=back(declared["node_map"], chain.node),
        ending_map=back(declared["ending_map"], chain.ending),
        variable_map=back(declared["variable_map"], chain.variable),
        achievement_map=back(declared["achievement_map"], chain.achievement),
        value_map=values,
    )


def reversed_map(renames: Mapping[str, str], known: Collection[str]) -> dict[str, str]:
    return {new: old for old, new in renames.items() if old in known and new not in known}


def _mapped(name: str, step: Migration, renames: Mapping[str, str]) -> str:
    name = _with_new_aliases(name, step.alias_map)
    return renames.get(name, name)


def _with_new_aliases(name: str, aliases: Mapping[str, str]) -> str:
    if not aliases:
        return name
    scope, *rest = name.split(SCOPE)
    for part in rest:
        scope = f"{aliases.get(scope, scope)}{SCOPE}{part}"
    return scope


def _is_among(name: str, step: Migration, names: Collection[str]) -> bool:
    """Naming an include's alias stands for everything in its module."""
    return bool(names) and any(scope in names for scope in scopes(_with_new_aliases(name, step.alias_map)))


def scopes(name: str) -> Iterable[str]:
    """`a`, `a::b` and `a::b::c`, for `a::b::c`."""
    return accumulate(name.split(SCOPE), lambda scope, part: f"{scope}{SCOPE}{part}")
