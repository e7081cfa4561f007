"""The kinds of game that this process can play. The `fateline` package registers them when it is imported."""

import pkgutil
from collections.abc import Iterable, Mapping
from typing import TypeVar, cast

from fateline.core.kind import Kind

T = TypeVar("T")

_registered: dict[str, Kind] = {}


def register_kinds(kinds: Iterable[Kind]) -> None:
    _registered.update((kind.id, kind) for kind in kinds)


def known_kinds() -> Mapping[str, Kind]:
    """By id, in the order of the list in `fateline.kinds`."""
    return _registered


def default_kind() -> Kind:
    """The kind of a source that names none: the first."""
    return next(iter(_registered.values()))


def load_part(reference: str | None, default: T) -> T:
    """Import one of a kind's parts, as in `load_part(kind.terminal, generic_screen)`."""
    return default if reference is None else cast("T", pkgutil.resolve_name(reference))


def kind_choices(after_first: str = "") -> str:
    """The names of the kinds that have a source format, as in "a, b or c", for help texts."""
    first, *others = [kind.name for kind in _registered.values() if kind.yaml] or [""]
    return " or ".join(filter(None, (", ".join([first + after_first, *others[:-1]]), *others[-1:])))
