"""Declared renames, for kinds whose content is collections of things with ids. A domain is one sort of thing."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple, TypeAlias

import msgspec

from fateline.core.campaign import migration_sources
from fateline.core.canonical import Json
from fateline.core.decoding import StrictModel, decode
from fateline.core.findings import Report, quoted
from fateline.core.kind import MIGRATION

RenameStep: TypeAlias = Mapping[str, Mapping[str, str | None]]
"""By domain, the new id for each old one, or None if it was dropped."""
Names: TypeAlias = Mapping[str, Collection[str]]
"""By domain, the ids that an epoch uses."""

WITHIN = "/"
"""Joins the id of a thing to that of a part of it, such as an event's choice."""
_TITLES = ("id", "nameKey", "titleKey", "labelKey")


class _Declared(StrictModel, frozen=True):
    was: dict[str, dict[str, str]] = {}
    dropped: dict[str, tuple[str, ...]] = {}


class Renames:
    """Steps that apply in order. `owners` gives, for each domain of parts, the domain of the things that have them."""

    def __init__(self, *steps: RenameStep, owners: Mapping[str, str] | None = None) -> None:
        self.steps = tuple(step for step in steps if any(step.values()))
        self._owners = owners or {}

    def __bool__(self) -> bool:
        return bool(self.steps)

    def __call__(self, domain: str, name: str) -> str | None:
        """What the thing is called now, or None if it was dropped."""
        for step in self.steps:
            if domain in self._owners:
                owner, _, part = name.rpartition(WITHIN)
                name = f"{step.get(self._owners[domain], {}).get(owner) or owner}{WITHIN}{part}"
            if (new := step.get(domain, {}).get(name, name)) is None:
                return None
            name = new
        return name

    def part(self, domain: str, owner: str, name: str) -> str:
        """What a part of a thing is called now. `owner` is the thing's old id."""
        return (self(domain, f"{owner}{WITHIN}{name}") or name).rpartition(WITHIN)[2] if WITHIN not in name else name

    def then(self, later: "Renames") -> "Renames":
        return Renames(*self.steps, *later.steps, owners={**self._owners, **later._owners})

    def undone(self, names: Names, *, even_if_in_use: bool = False) -> "Renames":
        """The way back to an epoch that uses `names`. Of several that were merged, it leads to the first."""
        back: dict[str, dict[str, str | None]] = {}
        for domain, known in names.items() if self else ():
            for old in sorted(known):
                if (new := self(domain, old)) is None:
                    continue
                if domain in self._owners:
                    new = old.rpartition(WITHIN)[0] + WITHIN + new.rpartition(WITHIN)[2]
                if new != old and (new not in known or (even_if_in_use and self(domain, new) != new)):
                    back.setdefault(domain, {}).setdefault(new, old)
        return Renames(back, owners=self._owners)


class Lineage:
    """What an epoch says of earlier names: `was`, for any epoch, and `migration`, for the version `migrates_from`."""

    def __init__(
        self, version: str, was: Renames, migrates_from: str | None, migration: Renames, names: Callable[[], Names]
    ) -> None:
        self.version, self.was = version, was
        self._migrates_from, self._migration, self._names = migrates_from, migration, names

    @cached_property
    def names(self) -> Names:
        return self._names()

    def migrates(self, version: str) -> bool:
        """Whether the migration applies to a game of that version."""
        return self._migrates_from in migration_sources(version, self.version)

    def unversioned(self, previous: "Lineage | None") -> Renames:
        """This epoch's `was`, after the reverse of the other's if this is a rollback."""
        if previous is None or not previous.was or self.migrates(previous.version):
            return self.was
        return previous.was.undone(self.names).then(self.was)

    def after_migration(self, previous: "Lineage | None") -> Renames:
        """The renames that a state needs once any migration has run. A rollback undoes a migration's as well."""
        if previous is None or self.migrates(previous.version) or not previous.migrates(self.version):
            return self.unversioned(previous)
        return previous._migration.then(previous.was).undone(self.names, even_if_in_use=True).then(self.was)

    def since(self, previous: "Lineage") -> Renames:
        """All the renames from the ids of another epoch to those of this one."""
        return self._migration.then(self.was) if self.migrates(previous.version) else self.after_migration(previous)

    def since_missing(self, versions: Collection[str]) -> Renames:
        """The same, from an epoch of which only the names of its version are known."""
        return self._migration.then(self.was) if any(map(self.migrates, versions)) else self.was


def split_migration(data: Json) -> tuple[Json, Json]:
    """A document's `migration` as the steps from one version, and as `was` and `dropped`. Either may be None."""
    if not isinstance(data, dict) or data.keys().isdisjoint(_Declared.__struct_fields__):
        return data, None
    declared = {key: data[key] for key in _Declared.__struct_fields__ if key in data}
    return {key: value for key, value in data.items() if key not in declared} or None, declared


def read_renames(data: Json, names: Names, report: Report, owners: Mapping[str, str] | None = None) -> Renames:
    """An old name must be out of use, since that is what makes it safe to rename in any state, and twice."""
    declared = decode(data, _Declared, MIGRATION, report) or _Declared()
    step: dict[str, dict[str, str | None]] = {}
    for domain, renames in declared.was.items():
        trail, noun = (*MIGRATION, "was", domain), domain.replace("_", " ")
        for old, new in renames.items() if report.require("invalid_content", trail, "domain", domain, names) else ():
            report.require("dangling_reference", (*trail, old), noun, new, names[domain])
            if old in names[domain]:
                message = f"the {noun} {quoted(new)} was {quoted(old)}, but that name is still in use, so a save could"
                report.error("duplicate_id", (*trail, old), f"{message} mean either. Choose another name.")
            step.setdefault(domain, {})[old] = new
    for domain, dropped in declared.dropped.items():
        trail = (*MIGRATION, "dropped", domain)
        is_known = report.require("invalid_content", trail, "domain", domain, names.keys() - (owners or {}).keys())
        for index, name in enumerate(dropped if is_known else ()):
            if name in names[domain] or name in declared.was.get(domain, ()):
                still = "is still in use" if name in names[domain] else "also to have been renamed"
                report.error("duplicate_id", (*trail, index), f"{quoted(name)} is said to be dropped, but {still}.")
            step.setdefault(domain, {})[name] = None
    return Renames(step, owners=owners)


def rename_advice(section: str, name: str) -> str:
    return f'add "was: {name}" to what took its place, or "dropped: {{{section}: {name}}}"'


class Definitions(NamedTuple):
    """The things of one domain in one epoch, and that epoch's texts."""

    by_id: Mapping[str, msgspec.Struct]
    strings: Mapping[str, str]


def displaced(old: Definitions, new: Definitions, rename: Callable[[str], str | None]) -> Iterator[tuple[str, str]]:
    """The old and new id of each thing that is now under another id than `rename` gives, by all it says and does."""
    heirs = {name: now for name in old.by_id if (now := rename(name)) is not None}
    before = {n: _likeness(n, old) for n, now in heirs.items() if new.by_id.get(now) != old.by_id[n]}
    if not before:
        return
    untouched = {now for name, now in heirs.items() if name not in before}
    after = {name: _likeness(name, new) for name in new.by_id if name not in untouched}
    changed = [name for name, body in before.items() if after.get(heirs[name]) != body]
    settled = {heirs[name] for name in before.keys() - changed}
    for name in changed:
        yield from ((name, other) for other, body in after.items() if other not in settled and body == before[name])


def _likeness(name: str, among: Definitions) -> Json:
    """A definition with its texts in place of their keys, and without what it is called."""

    def stripped(data: Json, key: str = "") -> Json:
        if isinstance(data, dict):
            return {field: stripped(item, field) for field, item in data.items() if field not in _TITLES}
        if isinstance(data, list | tuple):
            return [stripped(item) for item in data]
        return among.strings.get(data, data) if isinstance(data, str) and key.lower().endswith("key") else data

    return stripped(msgspec.to_builtins(among.by_id[name]))
