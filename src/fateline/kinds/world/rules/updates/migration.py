"""A campaign's migration: steps that rename or remove the content ids in saves of one earlier version."""

from collections.abc import Mapping
from functools import partial

from fateline.core.decoding import Model
from fateline.core.reasons import GameError
from fateline.core.renames import Renames
from fateline.kinds.world.rules.catalog import Catalog
from fateline.kinds.world.rules.saving.records import Stored
from fateline.kinds.world.rules.updates.fitting import fit_to_content
from fateline.kinds.world.rules.updates.references import (
    DEFAULTABLE,
    DOMAINS,
    REMOVED_ID,
    Domain,
    known_ids,
    rename_ids,
    unresolved,
)
from fateline.kinds.world.rules.updates.renaming import rename_world


class MigrationStep(Model, frozen=True, tag_field="op", forbid_unknown_fields=True):
    domain: Domain


class Remap(MigrationStep, frozen=True, tag="remap"):
    map: dict[str, str]


class Remove(MigrationStep, frozen=True, tag="remove"):
    ids: tuple[str, ...]


class Default(MigrationStep, frozen=True, tag="default"):
    """What the buildings, guests, staff or incidents of a removed definition become. Without it they are dropped."""

    id: str


class Require(MigrationStep, frozen=True, tag="require"):
    """Fail unless every id of the domain that is left still exists."""


class Migration(Model, frozen=True, forbid_unknown_fields=True):
    from_version: str
    steps: tuple[Remap | Remove | Default | Require, ...]


def migrate_world(catalog: Catalog, migration: Migration, was: Renames, stored: Stored) -> Stored:
    """Raises `GameError("migration_failed")`. No entity is dropped unless a step has removed its definition."""
    for step in migration.steps:
        if isinstance(step, Require):
            if fault := next(unresolved(catalog, rename_world(stored, was), step.domain), None):
                raise GameError("migration_failed", fault)
        else:
            rename_ids(stored, step.domain, partial(_renamed, _changes(step)))
    rename_world(stored, was)
    for domain in DOMAINS:
        if domain not in DEFAULTABLE:
            rename_ids(stored, domain, partial(_if_known, frozenset(known_ids(catalog, domain))))
    return fit_to_content(catalog, stored, "migration_failed")


def migration_renames(migration: Migration | None) -> Renames:
    steps = (step for step in (migration.steps if migration else ()) if isinstance(step, Remap | Remove))
    return Renames(*({str(step.domain): {old: new or None for old, new in _changes(step).items()}} for step in steps))


def _changes(step: Remap | Remove | Default) -> Mapping[str, str]:
    if isinstance(step, Remap):
        return step.map
    return dict.fromkeys(step.ids, REMOVED_ID) if isinstance(step, Remove) else {REMOVED_ID: step.id}


def _renamed(changes: Mapping[str, str], name: str) -> str:
    return changes.get(name, name)


def _if_known(known: frozenset[str], name: str) -> str:
    return name if name in known else REMOVED_ID
