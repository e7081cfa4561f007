"""A campaign's migration: steps that re-address the saves of one earlier version."""

from collections.abc import Mapping
from functools import partial

from fateline.core.decoding import Model
from fateline.core.reasons import GameError
from fateline.kinds.world.rules.catalog import Catalog
from fateline.kinds.world.rules.saving.records import Stored
from fateline.kinds.world.rules.saving.references import (
    DEFAULTABLE,
    DOMAINS,
    GONE,
    Domain,
    known_ids,
    readdress,
    unresolved,
)
from fateline.kinds.world.rules.saving.updating import fitted


class MigrationStep(Model, frozen=True, tag_field="op", forbid_unknown_fields=True):
    domain: Domain


class Remap(MigrationStep, frozen=True, tag="remap"):
    map: dict[str, str]


class Remove(MigrationStep, frozen=True, tag="remove"):
    ids: tuple[str, ...]


class Default(MigrationStep, frozen=True, tag="default"):
    """What the buildings, guests, staff or incidents of a removed definition become. With none, they go."""

    id: str


class Require(MigrationStep, frozen=True, tag="require"):
    """Fail unless every id of the domain that is left still exists."""


class Migration(Model, frozen=True, forbid_unknown_fields=True):
    from_version: str
    steps: tuple[Remap | Remove | Default | Require, ...]


def migrated(catalog: Catalog, migration: Migration, stored: Stored) -> Stored:
    """Raises `GameError("migration_failed")`. No entity is dropped unless a step has removed its definition."""
    for step in migration.steps:
        if isinstance(step, Require):
            if fault := next(unresolved(catalog, stored, step.domain), None):
                raise GameError("migration_failed", fault)
        else:
            readdress(stored, step.domain, partial(_renamed, _changes(step)))
    for domain in DOMAINS:
        if domain not in DEFAULTABLE:
            readdress(stored, domain, partial(_if_known, frozenset(known_ids(catalog, domain))))
    return fitted(catalog, stored, "migration_failed")


def _changes(step: Remap | Remove | Default) -> Mapping[str, str]:
    if isinstance(step, Remap):
        return step.map
    return dict.fromkeys(step.ids, GONE) if isinstance(step, Remove) else {GONE: step.id}


def _renamed(changes: Mapping[str, str], name: str) -> str:
    return changes.get(name, name)


def _if_known(known: frozenset[str], name: str) -> str:
    return name if name in known else GONE
