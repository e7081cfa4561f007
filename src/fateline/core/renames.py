"""Declared renames, for kinds whose content is collections of things with ids. A domain is one sort of thing."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

import msgspec

from fateline.core.campaign import migration_sources
from fateline.core.canonical import Json, hash_of
from fateline.core.decoding import Model, StrictModel, decode
from fateline.core.epochs import Pinned
from fateline.core.findings import Report, quoted
from fateline.core.kind import MIGRATION

RenameStep: TypeAlias = Mapping[str, Mapping[str, str | None]]
"""By domain, the new id for each old one, or None if it was dropped."""
Names: TypeAlias = Mapping[str, Collection[str]]
"""By domain, the ids that an epoch uses."""
Likenesses: TypeAlias = dict[str, dict[str, str]]
"""By domain and id, a digest of all that a thing says and does."""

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
        self.owners = owners or {}

    def __bool__(self) -> bool:
        return bool(self.steps)

    def __call__(self, domain: str, name: str) -> str | None:
        """What the thing is called now, or None if it was dropped."""
        for step in self.steps:
            if domain in self.owners:
                owner, _, part = name.rpartition(WITHIN)
                name = f"{step.get(self.owners[domain], {}).get(owner) or owner}{WITHIN}{part}"
            if (new := step.get(domain, {}).get(name, name)) is None:
                return None
            name = new
        return name

    def part(self, domain: str, owner: str, name: str) -> str:
        """What a part of a thing is called now. `owner` is the thing's old id."""
        return (self(domain, f"{owner}{WITHIN}{name}") or name).rpartition(WITHIN)[2] if WITHIN not in name else name

    def as_one_step(self) -> dict[str, dict[str, str | None]]:
        merged: dict[str, dict[str, str | None]] = {}
        for step in reversed(self.steps):
            for domain, changes in step.items():
                later = merged.get(domain, {})
                merged[domain] = later | {old: new and later.get(new, new) for old, new in changes.items()}
        return merged

    def then(self, later: "Renames") -> "Renames":
        return Renames(*self.steps, *later.steps, owners={**self.owners, **later.owners})

    def undone(self, names: Names, *, even_if_in_use: bool = False) -> "Renames":
        """The way back to an epoch that uses `names`. Of several that were merged, it leads to the first."""
        back: dict[str, dict[str, str | None]] = {}
        for domain, known in names.items() if self else ():
            for old in sorted(known):
                if (new := self(domain, old)) is None:
                    continue
                if domain in self.owners:
                    new = old.rpartition(WITHIN)[0] + WITHIN + new.rpartition(WITHIN)[2]
                if new != old and (new not in known or (even_if_in_use and self(domain, new) != new)):
                    back.setdefault(domain, {}).setdefault(new, old)
        return Renames(back, owners=self.owners)


class Ancestry(Model, frozen=True):
    """What a later epoch needs of a `Lineage`, to undo its renames in a rollback."""

    version: str
    was: dict[str, dict[str, str | None]] = {}
    migrates_from: str | None = None
    migration: dict[str, dict[str, str | None]] = {}

    def migrates(self, version: str) -> bool:
        return self.migrates_from in migration_sources(version, self.version)


class Lineage:
    """What an epoch says of earlier names: `was`, for any epoch, and `migration`, for the version `migrates_from`."""

    def __init__(
        self, version: str, was: Renames, migrates_from: str | None, migration: Renames, names: Callable[[], Names]
    ) -> None:
        self.was, self._migration, self._names = was, migration, names
        self.ancestry = Ancestry(version, was.as_one_step(), migrates_from, migration.as_one_step())

    @cached_property
    def names(self) -> Names:
        return self._names()

    def migrates(self, version: str) -> bool:
        """Whether the migration applies to a game of that version."""
        return self.ancestry.migrates(version)

    def unversioned(self, previous: Ancestry | None) -> Renames:
        """This epoch's `was`, after the reverse of the other's if this is a rollback."""
        if previous is None or self.migrates(previous.version):
            return self.was
        return Renames(previous.was, owners=self.was.owners).undone(self.names).then(self.was)

    def after_migration(self, previous: Ancestry | None) -> Renames:
        """The renames that a state needs once any migration has run. A rollback undoes a migration's as well."""
        if previous is None or self.migrates(previous.version) or not previous.migrates(self.ancestry.version):
            return self.unversioned(previous)
        made = Renames(previous.migration, previous.was, owners=self.was.owners)
        return made.undone(self.names, even_if_in_use=True).then(self.was)

    def since(self, previous: Ancestry | None, versions: Collection[str]) -> Renames:
        """All the renames to the ids of this epoch from those of another, whose version has these names."""
        return self._migration.then(self.was) if any(map(self.migrates, versions)) else self.after_migration(previous)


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


def likenesses(definitions: Sequence[msgspec.Struct], strings: Mapping[str, str]) -> dict[str, str]:
    """Of each definition with its texts in place of their keys, and without what it is called."""

    def stripped(data: Json, key: str = "") -> Json:
        if isinstance(data, dict):
            return {field: stripped(item, field) for field, item in data.items() if field not in _TITLES}
        if isinstance(data, list | tuple):
            return [stripped(item) for item in data]
        return strings.get(data, data) if isinstance(data, str) and key.lower().endswith("key") else data

    return {each["id"]: hash_of(stripped(each))[:8] for each in msgspec.to_builtins(definitions)}


def check_undeclared_renames(
    old: Likenesses, new: Likenesses, renames: Renames, done: tuple[Names, Names], wait: int
) -> None:
    """What has happened must not come back under another id, nor its mark pass to something else. Raises `Pinned`.

    `done` is what has happened, before the update and after it.
    """
    for domain, after in new.items():
        for name, now in _displaced(domain, old.get(domain, {}), after, renames):
            if (name in done[0][domain]) != (now in done[1][domain]):
                why = f"the {domain} {quoted(name)} seems to be called {quoted(now)} now"
                raise Pinned(why, advice=f'give it an id that is new, and add "was: {name}"', wait=wait)


def _displaced(domain: str, old: dict[str, str], new: dict[str, str], renames: Renames) -> Iterator[tuple[str, str]]:
    """The old and new id of each thing that is now under another id than `renames` gives."""
    heirs = {name: now for name in sorted(old) if (now := renames(domain, name)) is not None}
    settled = {now for name, now in heirs.items() if new.get(now) == old[name]}
    for name, now in heirs.items():
        if new.get(now) != old[name]:
            yield from ((name, other) for other, body in new.items() if other not in settled and body == old[name])
