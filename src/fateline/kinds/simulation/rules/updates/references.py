"""Every place where a state holds a content id, so that those ids can be checked, renamed or removed."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

from msgspec.structs import replace

from fateline.kinds.simulation.rules.catalog import ACTION_TARGETS, Catalog
from fateline.kinds.simulation.rules.state import PlanEntry, State

Rename: TypeAlias = Callable[[str], str | None]
"""The new id for an old one, or None to drop the record that holds it."""


class _Reference(NamedTuple):
    """An attribute of the world or of each actor. It holds records whose `field` is an id, or else bare ids."""

    in_world: bool
    attribute: str
    field: str | None = None


def _actors(attribute: str, field: str | None = None) -> _Reference:
    return _Reference(False, attribute, field)


def _world(attribute: str, field: str | None = None) -> _Reference:
    return _Reference(True, attribute, field)


# Each domain: the catalog's table of its definitions, and where a state refers to them.
_DOMAINS: Mapping[str, tuple[str, tuple[_Reference, ...]]] = {
    "job": (
        "jobs",
        (_actors("employment", "job_id"), _actors("history", "job_id"), _actors("applications", "job_id"),
         _world("openings", "job_id")),
    ),
    "course": (
        "courses",
        (_actors("enrollments", "course_id"), _actors("credentials", "course_id"), _actors("completed_course_ids"),
         _actors("failed_course_ids")),
    ),
    "housing": ("housing", (_actors("home", "definition_id"),)),
    "item": ("items", (_actors("inventory", "definition_id"),)),
    "event": (
        "events",
        (_world("event_cooldowns"), _world("fired_unique_events"), _world("queue", "event_id"),
         _world("pending", "event_id")),
    ),
    "location": ("locations", (_actors("location_id"),)),
    "goal": ("goals", (_world("goals", "definition_id"),)),
    "opportunity": ("opportunities", (_world("offers", "definition_id"),)),
    "character": ("npcs", (_actors("relationships", "npc_id"),)),
    "background": ("backgrounds", (_actors("identity", "background_id"),)),
    "trait": ("traits", (_actors("traits"),)),
    "project": ("projects", (_actors("projects", "definition_id"),)),
    "business": ("businesses", (_actors("businesses", "definition_id"),)),
    "chain": ("chains", (_world("chains"),)),
    "achievement": ("achievements", (_world("achievements"),)),
}  # fmt: skip
DOMAINS = tuple(_DOMAINS)


def _holders(state: State, domain: str) -> Iterator[tuple[Any, _Reference]]:
    for reference in _DOMAINS[domain][1]:
        for holder in (state.world,) if reference.in_world else state.actors:
            yield holder, reference


def defined(catalog: Catalog, domain: str) -> Mapping[str, Any]:
    table: Mapping[str, Any] = getattr(catalog, _DOMAINS[domain][0])
    return table


def is_target_in(entry: PlanEntry, domain: str) -> bool:
    """Whether a plan entry's target is a definition of this domain."""
    return ACTION_TARGETS.get(entry.type) == _DOMAINS[domain][0]


def unresolved(catalog: Catalog, state: State, domain: str) -> str | None:
    name = missing(catalog, state, domain)
    return None if name is None else f'the {domain} "{name}" does not exist'


def missing(catalog: Catalog, state: State, domain: str) -> str | None:
    """The first id in a domain that the state names and the content lacks."""
    for holder, reference in _holders(state, domain):
        value = getattr(holder, reference.attribute)
        records = value if isinstance(value, tuple | dict) else () if value is None else (value,)
        for record in records:
            name = getattr(record, reference.field) if reference.field else record
            # A credential that no course awarded has an empty course id.
            if name not in defined(catalog, domain) and (name or domain != "course"):
                return str(name)
    return None


def rename_ids(state: State, domain: str, rename: Rename) -> None:
    """Change every id of a domain in a private state. A home or location that is dropped is left blank."""
    for holder, reference in _holders(state, domain):
        value = getattr(holder, reference.attribute)
        if reference.field is None:
            value = _renamed_ids(value, rename)
        elif isinstance(value, tuple):
            value = tuple(filter(None, (_renamed(record, reference.field, rename) for record in value)))
        elif value is not None:
            blank = replace(value, definition_id="") if domain == "housing" else None
            value = _renamed(value, reference.field, rename) or blank
        setattr(holder, reference.attribute, value)


def _renamed(record: Any, field: str, rename: Rename) -> Any:
    if not (old := getattr(record, field)):
        return record
    new = rename(old)
    return None if new is None else replace(record, **{field: new})


def _renamed_ids(value: Any, rename: Rename) -> Any:
    if isinstance(value, str):
        return rename(value) or ""
    if isinstance(value, tuple):
        return tuple(dict.fromkeys(new for old in value if (new := rename(old)) is not None))
    merged: dict[str, Any] = {}
    for old, entry in value.items():
        if (new := rename(old)) is not None:
            merged[new] = max(merged[new], entry) if new in merged else entry
    return merged
