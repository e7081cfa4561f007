"""A program's migration: what was renamed or dropped, and what each old id is called now."""

import copy
from collections.abc import Collection, Mapping
from functools import cached_property

from msgspec.structs import replace

from fateline.core.canonical import Json, Trail
from fateline.core.decoding import StrictModel, decode
from fateline.core.findings import Report, quoted
from fateline.core.kind import MIGRATION
from fateline.kinds.story.rules.matching.parts import Sort
from fateline.kinds.story.rules.program.linking import Linked, lineage
from fateline.kinds.story.rules.program.model import CHOICE, TOP, Expression
from fateline.kinds.story.rules.program.state import Temps
from fateline.kinds.story.rules.program.updates.origins import Origins
from fateline.kinds.story.rules.program.validation import check_value
from fateline.kinds.story.rules.renames import check_map, reversed_map

_NOUNS = {
    "place_map": ("placeMap", "place"),
    "ending_map": ("endingMap", "ending"),
    "variable_map": ("variableMap", "variable"),
    "achievement_map": ("achievementMap", "achievement"),
    "item_map": ("itemMap", "list item"),
}


class Migration(StrictModel, frozen=True):
    """It applies from any epoch. A list is renamed with the variable of its name."""

    place_map: dict[str, str] = {}
    ending_map: dict[str, str] = {}
    variable_map: dict[str, str] = {}
    achievement_map: dict[str, str] = {}
    drop_variables: frozenset[str] = frozenset()
    drop_achievements: frozenset[str] = frozenset()
    item_map: dict[str, str] = {}
    """Each as `list.item`. `drop_variables` may name items too."""
    temp_map: dict[str, dict[str, str]] = {}
    """By the procedure's present id."""
    midgame: dict[str, Expression] = {}
    """The value of a variable for a game that comes from an epoch without it."""
    midgame_temps: dict[str, dict[str, Expression]] = {}
    menus: dict[str, tuple[str, ...]] = {}
    """The choices of each scene that the story had as a graph."""
    origins: Origins = Origins()


class Renames:
    """Each method gives this program's name for an old one, or None if it was dropped or is not here."""

    def __init__(self, linked: Linked, migration: Migration) -> None:
        self.migration = migration
        self._linked = linked
        self._meanings: Mapping[Sort, Mapping[str, str | None]] = {}

    def meaning(self, changed: Mapping[Sort, Mapping[str, str | None]]) -> "Renames":
        """With the ids that `Meanings` has found to stand for something else."""
        if not any(changed.values()):
            return self
        renames = copy.copy(self)
        renames._meanings = changed
        return renames

    @property
    def has_other_meanings(self) -> bool:
        return bool(self._meanings)

    def back_from(self, later: Migration) -> "Renames":
        """With the renames of a later epoch undone, as in a rollback."""
        own = self.migration
        if not (later.temp_map or any(getattr(later, field) for field in _NOUNS)):
            return self
        maps = [reversed_map(getattr(later, field), self.declared[field]) | getattr(own, field) for field in _NOUNS]
        around = Renames(self._linked, Migration(maps[0]))
        for old, new in later.place_map.items():
            # A stitch that was renamed along with its knot was declared under the knot's new name.
            if new not in self.declared["place_map"] and (known := around._moved(old)) in self.declared["place_map"]:
                maps[0].setdefault(new, known)
        back = Renames(self._linked, replace(own, **dict(zip(_NOUNS, maps, strict=True))))
        temps = {
            procedure: reversed_map(names, self._linked.temps(procedure)) | own.temp_map.get(procedure, {})
            for later_id, names in later.temp_map.items()
            if (procedure := back.place(later_id)) in self._linked.program.procedures
        }
        back.migration = replace(back.migration, temp_map=own.temp_map | temps)
        return back

    @property
    def are_declared(self) -> bool:
        return replace(self.migration, menus={}, origins=Origins()) != Migration()

    @cached_property
    def declared(self) -> dict[str, Collection[str]]:
        linked = self._linked
        return {
            "place_map": {*(name for name in linked.places if not name.startswith(CHOICE)), *self._labelled},
            "ending_map": linked.all_endings,
            "variable_map": linked.program.variables,
            "achievement_map": {each.id for each in linked.program.achievements},
            "item_map": linked.lists.by_id,
        }

    def place(self, name: str) -> str | None:
        if name.startswith(CHOICE):
            choice = self.choice(name.removeprefix(CHOICE))
            return choice and CHOICE + choice
        return TOP if name == TOP else self._among(name, self._linked.places)

    def choice(self, name: str) -> str | None:
        if name in (meant := self._meanings.get("choices", {})):
            return meant[name]
        return self._among(name, self._linked.choices) or self._labelled.get(self._moved(name))

    def sequence(self, name: str) -> str | None:
        meant = self._meanings.get("alternatives", {})
        return meant[name] if name in meant else self._among(name, self._linked.sequences)

    def tunnel(self, name: str) -> str | None:
        """Without a lock file, a call is known by the last name of its tunnel."""
        if name in (meant := self._meanings.get("calls", {})):
            return meant[name]
        caller, dot, called = self._moved(name).rpartition(".")
        called, dash, number = called.partition("-")
        renames = self.migration.place_map.items()
        others = (new.rpartition(".")[2] for old, new in renames if old.rpartition(".")[2] == called)
        names = (name, *(f"{caller}{dot}{each}{dash}{number}" for each in (called, *others)))
        return next((each for each in names if each in self._linked.tunnels), None)

    def ending(self, name: str) -> str:
        """An ending without a tag is called after its knot."""
        endings = self._linked.all_endings
        return self.migration.ending_map.get(name) or self._among(name, endings) or name

    def variable(self, name: str) -> str | None:
        return None if name in self.migration.drop_variables else self.migration.variable_map.get(name, name)

    def item(self, name: str) -> str | None:
        family, _, item = name.partition(".")
        migration = self.migration
        names = name, f"{migration.variable_map.get(family, family)}.{item}"
        if not migration.drop_variables.isdisjoint((*names, family)):
            return None
        return migration.item_map.get(name) or migration.item_map.get(names[1], names[1])

    def temps(self, procedure: str, temps: Temps) -> Temps:
        """A frame in a procedure, under today's names. It can hold those of the knot around, and of the top."""
        if not self.migration.temp_map:
            return temps
        names: dict[str, str] = {}
        for each in (TOP, *lineage(procedure)):
            names |= self.migration.temp_map.get(each, {})
        renamed = {names[name]: value for name, value in temps.items() if name in names}
        return {name: value for name, value in temps.items() if name not in names} | renamed

    def achievement(self, name: str) -> str | None:
        return None if name in self.migration.drop_achievements else self.migration.achievement_map.get(name, name)

    @cached_property
    def _labelled(self) -> dict[str, str]:
        """The choices that have a label, by the path to it."""
        named = (each for each in self._linked.choices.values() if each.offer.name)
        return {f"{each.source.procedure}.{each.name}".removeprefix("."): each.offer.id for each in named}

    def _among(self, name: str, known: Collection[str]) -> str | None:
        """The lock file keeps most ids through a rename, so the name itself comes first."""
        return name if name in known else moved if (moved := self._moved(name)) in known else None

    def _moved(self, name: str) -> str:
        renames: Mapping[str, str] = self.migration.place_map
        old = new = ""
        for part in name.split(".") if renames else (name,):
            old, new = (f"{each}.{part}" if each else part for each in (old, new))
            new = renames.get(old) or renames.get(new, new)
        return new


def read_renames(data: Json, linked: Linked, report: Report) -> Renames:
    """An old name must be out of use, since that is what makes it safe to apply a rename to any state, and twice."""
    migration = None if data is None else decode(data, Migration, MIGRATION, report)
    renames = Renames(linked, migration or Migration())
    if migration is None:
        return renames
    for field, (key, noun) in _NOUNS.items():
        check_map(getattr(migration, field), renames.declared[field], noun, (*MIGRATION, key), report)
    for key, names, field in (
        ("dropVariables", migration.drop_variables, "variable_map"),
        ("dropAchievements", migration.drop_achievements, "achievement_map"),
    ):
        for name in sorted(names.intersection(renames.declared[field])):
            report.error("duplicate_id", (*MIGRATION, key), f"{quoted(name)} is said to be dropped, but is declared.")
    _check_temps_and_values(migration, linked, report)
    for menu, choices in migration.menus.items():
        for name in choices:
            report.require("dangling_reference", (*MIGRATION, "menus", menu), "choice", name, linked.choices)
    return renames


def _check_temps_and_values(migration: Migration, linked: Linked, report: Report) -> None:
    procedures = linked.program.procedures
    for procedure, names in migration.temp_map.items():
        trail = (*MIGRATION, "tempMap", procedure)
        if report.require("dangling_reference", trail, "procedure", procedure, procedures):
            check_map(names, linked.temps(procedure), "temp", trail, report)
    given: list[tuple[Trail, dict[str, Expression], Collection[str]]] = [
        (("midgame",), migration.midgame, linked.program.variables),
        *((("midgameTemps", name), each, linked.temps(name)) for name, each in migration.midgame_temps.items()),
    ]
    for where, values, known in given:
        for name, value in values.items():
            trail = (*MIGRATION, *where, name)
            bounds = linked.program.variables.get(name) if len(where) == 1 else None
            if report.require("undeclared_variable", trail, "variable", name, known):
                check_value(value, bounds, linked, trail, report)
