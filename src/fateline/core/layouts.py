"""A kind's migrations as data: how the layout of its encoded state changed from one version to the next."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from fateline.core.canonical import Json


class LayoutStep(NamedTuple):
    """Renames, drops and adds fields of an encoded state. A path is like `staff.*.wage`, where `*` is every member."""

    from_version: str
    renamed: Mapping[str, str] = {}
    """The new name of the field at each path."""
    dropped: Sequence[str] = ()
    added: Mapping[str, Json] = {}
    """The value at each path, for a state that has none."""


def upgrade_layout(data: Json, from_version: str, steps: Sequence[LayoutStep]) -> Json | None:
    """A copy of the state after the step from that version and all later ones. None if no step starts there."""
    start = next((index for index, step in enumerate(steps) if step.from_version == from_version), None)
    if start is None:
        return None
    data = copy.deepcopy(data)
    for step in steps[start:]:
        for path, name in step.renamed.items():
            for holder, key in _fields(data, path):
                if key in holder:
                    holder[name] = holder.pop(key)
        for path in step.dropped:
            for holder, key in _fields(data, path):
                holder.pop(key, None)
        for path, value in step.added.items():
            for holder, key in _fields(data, path):
                holder.setdefault(key, copy.deepcopy(value))
    return data


def _fields(data: Json, path: str) -> Iterator[tuple[dict[str, Json], str]]:
    """Each object and key that a path matches. Data of another shape is skipped, and fails validation later."""
    key, dot, rest = path.partition(".")
    if key == "*" and isinstance(data, dict | list):
        for member in data.values() if isinstance(data, dict) else data:
            yield from _fields(member, rest)
    elif isinstance(data, dict):
        yield from _fields(data.get(key), rest) if dot else [(data, key)]
