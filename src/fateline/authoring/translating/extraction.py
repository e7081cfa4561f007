"""Every translatable text of a campaign, in the order of the story, with what a translator needs to know of it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from fateline.authoring.source import SourceMap, SourcePosition
from fateline.core.campaign import DURATION_KEY, NOTICE_KEY, Campaign
from fateline.core.canonical import Json, Trail
from fateline.core.kind import Kind
from fateline.core.reasons import CORE_STRINGS
from fateline.core.text import VALUE_PREFIX, placeholders

_EXCERPT = 160
_ALTERNATIVE = re.compile(r"\{\w+:")
_ROLES = {
    "textKey": "Text",
    "key": "A line",
    "labelKey": "Label",
    "requirementFailKey": "Why it is locked",
    "nameKey": "Name",
    "titleKey": "Title",
    "descriptionKey": "Description",
}
_HOLDERS = {"nodes": "scene", "choices": "choice", "variables": "stat", "achievements": "achievement"}


@dataclass(frozen=True)
class Unit:
    key: str
    text: str
    notes: tuple[str, ...] = ()
    place: SourcePosition | None = None
    counted: bool = False
    """Whether it prints a number, and so gets plural forms."""
    is_line: bool = False
    """Whether it is a format-3 template."""


@dataclass(frozen=True)
class _Use:
    trail: Trail
    where: tuple[str, ...]
    holder: Mapping[str, Json]
    scene_key: str | None

    @property
    def is_line(self) -> bool:
        return self.trail[-1] == "key" and not {"lines", "label"}.isdisjoint(self.trail)


def campaign_units(campaign: Campaign, source_map: SourceMap) -> list[Unit]:
    block = campaign.document["campaign"]
    engine = {**CORE_STRINGS, **campaign.kind.messages()}
    own = {key: text for key, text in campaign.texts.table.items() if text.strip() and engine.get(key) != text}
    variables = block["content"].get("variables", {})
    units: dict[str, Unit] = {}
    for key, use in _uses(block, ("campaign",), (), None, own):
        if key not in units:
            counted = _count_in(own[key], use.holder, variables)
            place = source_map.places.get(("strings", key)) or source_map.find(use.trail)
            units[key] = Unit(key, own[key], _notes(use, own, counted), place, counted is not None, use.is_line)
    rest = [Unit(key, text) for key, text in own.items() if key not in units]
    listing = [
        Unit(DURATION_KEY, campaign.listing.duration, ("How long the game takes, for menus.",)),
        Unit(NOTICE_KEY, campaign.listing.content_notice, ("The content notice, for menus.",)),
    ]
    return [*units.values(), *(unit for unit in listing if unit.text), *_value_units(block, variables, own), *rest]


def engine_units(kinds: Iterable[Kind]) -> list[Unit]:
    messages = dict(CORE_STRINGS)
    for kind in kinds:
        messages |= kind.messages()
    return [Unit(key, text, ("One of the engine's own messages.",)) for key, text in messages.items()]


def _uses(
    data: Json, trail: Trail, where: tuple[str, ...], scene_key: str | None, keys: Mapping[str, str]
) -> Iterator[tuple[str, _Use]]:
    if isinstance(data, list):
        for index, item in enumerate(data):
            yield from _uses(item, (*trail, index), where, scene_key, keys)
    elif isinstance(data, dict):
        collection = str(trail[-2]) if len(trail) > 2 else ""
        if "id" in data or collection == "variables":
            where = (f'{_HOLDERS.get(collection, collection)} "{data.get("id", trail[-1])}"'.strip(), *where)
        for name, item in data.items():
            if isinstance(item, str) and item in keys and name != "id":
                yield item, _Use((*trail, name), where, data, scene_key)
        for name, item in data.items():
            yield from _uses(item, (*trail, name), where, data.get("textKey", scene_key), keys)


def _notes(use: _Use, texts: Mapping[str, str], counted: str | None) -> tuple[str, ...]:
    field = str(use.trail[-1])
    notes = [f"{_ROLES.get(field, field)}: {', in '.join(use.where[:-1]) or 'the game'}."]
    if use.scene_key is not None and use.scene_key in texts:
        before = " ".join(texts[use.scene_key].split())
        notes.append(f"It follows: {'…' * (len(before) > _EXCERPT)}{before[-_EXCERPT:]}")
    if use.is_line and _ALTERNATIVE.search(texts[use.holder["key"]]):
        notes.append("In {name:this|that}, the game picks one part. Translate each part, and keep the name.")
    if counted:
        notes.append(f"The plural form is chosen by {{{counted}}}.")
    return tuple(notes)


def _count_in(text: str, holder: Mapping[str, Json], variables: Mapping[str, Json]) -> str | None:
    """The first placeholder that is known to print an integer."""
    for name in placeholders(text):
        value = holder["args"].get(name) if "args" in holder else {"read": f"var.{name}"}
        if isinstance(value, dict) and ("op" in value or _type_read(value, variables) == "int"):
            return name
    return None


def _type_read(expression: Mapping[str, Json], variables: Mapping[str, Json]) -> str | None:
    scope, _, name = expression.get("read", "").partition(".")
    return "int" if scope in ("turn", "visited") else variables.get(name, {}).get("type")


def _value_units(block: Json, variables: Mapping[str, Json], texts: Mapping[str, str]) -> list[Unit]:
    """The words for the values of enums that a player can see."""
    printed = {name for text in texts.values() for name in placeholders(text)} | set(_printed_by_lines(block))
    return [
        Unit(VALUE_PREFIX + value, value, (f'A value of "{name}".',))
        for value, name in {
            value: name
            for name, variable in variables.items()
            if variable.get("visible") or name in printed
            for value in variable.get("values", ())
            if value.strip()
        }.items()
    ]


def _printed_by_lines(data: Json) -> Iterator[str]:
    """The variables that format-3 lines take as arguments."""
    if isinstance(data, dict):
        for argument in data["args"].values() if isinstance(data.get("args"), dict) else ():
            if isinstance(argument, dict) and "read" in argument:
                yield argument["read"].removeprefix("var.")
    for item in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _printed_by_lines(item)
