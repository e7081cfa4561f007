"""How an extension describes itself. Nothing in a descriptor is ever imported or connected to."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import PureWindowsPath
from typing import Any, Literal, TypeVar

from fateline.extensions.errors import ExtensionError
from fateline.extensions.ports import Host, Runtime

ID = re.compile(r"[a-z][a-z0-9-]{0,63}")
_KINDS = ("native", "mcp", "session_server")
_LONGEST_LABEL = 256

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Connector:
    kind: Literal["native", "mcp", "session_server"]
    label: str


@dataclass(frozen=True, slots=True)
class Skill:
    """The play instructions that minds are given. `path` is relative to the module's folder."""

    name: str
    path: str


@dataclass(frozen=True, slots=True)
class Settings:
    """`parse` turns a destination's KEY=VALUE pairs into `StartRequest.settings`, or raises `ValueError`."""

    key: str
    parse: Callable[[Mapping[str, str]], Any]


@dataclass(frozen=True, slots=True, kw_only=True)
class GameExtension:
    """`create` may read local state, but never spawns, joins or calls a model."""

    contract_version: int
    id: str
    connector: Connector
    skill: Skill
    settings: Settings
    create: Callable[[Host], Runtime]
    activity: str | None = None


def validated(given: object) -> GameExtension:
    """Validate a descriptor and return a copy, so that later changes to the original have no effect."""
    extension = _copy(given, GameExtension, "game_extension")
    connector = _copy(extension.connector, Connector, "connector")
    skill = _copy(extension.skill, Skill, "skill")
    settings = _copy(extension.settings, Settings, "settings")
    _require(type(extension.contract_version) is int and extension.contract_version == 1, "contract_version must be 1")
    _require(type(extension.id) is str and ID.fullmatch(extension.id), f"id must match {ID.pattern}")
    _require(type(connector.kind) is str and connector.kind in _KINDS, f"connector.kind must be one of {_KINDS}")
    labels = {
        "connector.label": connector.label,
        "skill.name": skill.name,
        "skill.path": skill.path,
        "settings.key": settings.key,
    }
    for name, label in (labels if extension.activity is None else labels | {"activity": extension.activity}).items():
        fits = type(label) is str and 1 <= len(label) <= _LONGEST_LABEL and label.isprintable()
        _require(fits, f"{name} must be 1 to {_LONGEST_LABEL} printable characters")
    path = PureWindowsPath(skill.path)  # This class recognizes both / and \ as separators.
    _require(not path.anchor and ".." not in path.parts, "skill.path must be relative, and stay inside the module")
    _require(callable(settings.parse), "settings.parse must be a function")
    _require(callable(extension.create), "create must be a function")
    return replace(extension, connector=connector, skill=skill, settings=settings)


def overlaps(one: str, other: str) -> bool:
    """Whether two ids could both claim a credential, as `chess` and `chess-pro` could."""
    return owns(one, other) or owns(other, one)


def owns(extension_id: str, credential: str) -> bool:
    return credential == extension_id or credential.startswith(f"{extension_id}-")


def _copy(given: Any, cls: type[T], name: str) -> T:
    _require(type(given) is cls, f"{name} must be a {cls.__name__}, with no other fields")
    return cls(**{field.name: getattr(given, field.name) for field in fields(given)})


def _require(condition: object, rule: str) -> None:
    if not condition:
        raise ExtensionError("invalid_descriptor", f"{rule}.")
