"""The named parts of a document of any kind, and how they differ from another's."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from fateline.authoring.diffing.report import Change, Side
from fateline.core.campaign import Campaign
from fateline.core.canonical import Json, Trail
from fateline.core.findings import quoted
from fateline.core.kind import CONTENT

SETTING, TEXT = "setting", "text"
INVENTED = "/"
"""What follows this in an id is a compiler's, and not the author's."""

Name: TypeAlias = tuple[str, str]
"""A noun and an id."""
Renamer: TypeAlias = Callable[[str, str], str | None]
"""What the thing with this noun and id is declared to be called now. None if it is dropped."""

_NO_EMPLOYER = ("employers", "-")
"""What a simulation's jobs are filed under when their source names no employer."""

_STEP = re.compile(r"\.+|/|::")
"""Stands between the id of a scene or an include and that of something inside it."""
_NOUNS = {"nodes": "scene", "startNodeId": "start", "titleKey": "title", "descriptionKey": "description"}
_FIELDS = {
    "textKey": "text",
    "lines": "text",
    "labelKey": "label",
    "nameKey": "name",
    "showWhen": "condition",
    "initial": "start",
    "endingId": "ending",
}


class Words(NamedTuple):
    """Stands in a part's body for a string key, so that parts compare by what they say."""

    text: str


class Part(NamedTuple):
    trail: Trail
    body: Json


def parts_of(campaign: Campaign) -> dict[Name, Part]:
    """The members of each collection, every other entry as a setting, and the texts that none of them uses."""
    document = campaign.document
    strings, used = document["strings"], set[str]()

    def worded(data: Json, key: str = "") -> Json:
        if isinstance(data, dict):
            return {name: worded(item, name) for name, item in data.items()}
        if isinstance(data, list):
            return [worded(item, key) for item in data]
        if isinstance(data, str) and key.lower().endswith(("key", "keys")) and data in strings:
            used.add(data)
            return Words(strings[data])
        return data

    listing = {key: value for key, value in document["catalog"].items() if key not in ("title", "description")}
    parts = {
        (SETTING, "title"): Part(("strings", campaign.title_key), worded(campaign.title_key, "key")),
        (SETTING, "listing"): Part(("catalog",), listing),
    }
    for key, value in document["campaign"]["content"].items():
        if (members := _members(key, value)) is None:
            parts[SETTING, _NOUNS.get(key, _spaced(key))] = Part((*CONTENT, key), worded(value, key))
        for step, name, body in members or ():
            own = worded({field: item for field, item in body.items() if field != "id"})
            if not body.get("internal") and (key, name) != _NO_EMPLOYER:
                parts[_noun(key), name] = Part((*CONTENT, key, step), own)
    unused = (key for key, text in strings.items() if key not in used and text)
    return parts | {(TEXT, key): Part(("strings", key), Words(strings[key])) for key in unused}


def renames_between(old: Mapping[Name, Part], new: Mapping[Name, Part], renamer: Renamer) -> dict[Name, str]:
    named = ((name, renamer(*name)) for name in old if name[0] not in (SETTING, TEXT))
    renames = {name: now for name, now in named if now is not None and now != name[1] and (name[0], now) in new}
    # A compiler declares the renames only of those of its own scenes that a game can wait in.
    invented = (name for name in old if INVENTED in name[1] and name[0] == "scene" and name not in new)
    implied = {name: now for name in invented for now in _implied(name[1], renames) if ("scene", now) in new}
    return implied | renames


def is_implied(was: str, now: str, renames: Mapping[Name, str]) -> bool:
    """Whether something has a new id only because the scene or the include that holds it has."""
    return now in _implied(was, renames)


def _implied(name: str, renames: Mapping[Name, str]) -> Iterator[str]:
    for step in _STEP.finditer(name):
        if holder := renames.get(("scene", name[: step.start()])):
            yield holder + name[step.start() :]


def own_name(name: str) -> str:
    """An id without those of what holds it."""
    return _STEP.split(name)[-1]


def changes_between(
    sides: tuple[Side, Side],
    old: Mapping[Name, Part],
    new: Mapping[Name, Part],
    renames: Mapping[Name, str],
    unlisted: Mapping[str, str],
) -> list[Change]:
    """A reference that only follows a declared rename is no change. `unlisted` are renames of what is no part."""
    references = {**unlisted, **{name: now for (_, name), now in renames.items()}}
    origins = {name: name for name in old if name not in renames} | {(n[0], now): n for n, now in renames.items()}
    changes = []
    for (noun, name), part in new.items():
        origin, details = origins.get((noun, name)), tuple[str, ...]()
        is_renamed = origin is not None and origin[1] != name and not is_implied(origin[1], name, renames)
        if origin is not None:
            before = following(old[origin].body, references)
            if before == part.body and not is_renamed:
                continue
            details = tuple(dict.fromkeys(_details(before, part.body)))
        at = sides[1].location(part.trail)
        if origin is None:
            changes.append(Change("added", noun, name, None, (), at))
        elif is_renamed:
            changes.append(Change("renamed", noun, name, origin[1], details, at))
        else:
            changes.append(Change("changed", noun, name, None, details, at))
    removed = (name for name in old if name not in new and name not in renames)
    return changes + [Change("removed", *name, at=sides[0].location(old[name].trail)) for name in removed]


def following(data: Json, renames: Mapping[str, str]) -> Json:
    """`data` with its references renamed, whether they are bare ids or fields such as `var.coins`."""
    if not renames:
        return data
    if isinstance(data, dict):
        return {key: item if key in ("id", "kind", "op") else following(item, renames) for key, item in data.items()}
    if isinstance(data, list):
        return [following(item, renames) for item in data]
    if not isinstance(data, str):
        return data
    scope, dot, name = data.partition(".")
    return renames.get(data) or (f"{scope}.{renames[name]}" if dot and name in renames else data)


def _members(key: str, value: Json) -> list[tuple[str | int, str, Json]] | None:
    """The step, id and body of each member, if this is a collection."""
    if isinstance(value, list) and all(isinstance(item, dict) and isinstance(item.get("id"), str) for item in value):
        return [(index, item["id"], item) for index, item in enumerate(value)]
    if isinstance(value, dict) and key.endswith("s") and all(isinstance(item, dict) for item in value.values()):
        return [(name, name, item) for name, item in value.items()]
    return None


def _details(old: Json, new: Json) -> Iterator[str]:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return
    for key in new | old:
        if old.get(key) == new.get(key):
            continue
        before, after = (_members(key, side.get(key, [])) for side in (old, new))
        if before is None or after is None or not (before or after):
            yield _FIELDS.get(key) or _NOUNS.get(key) or _spaced(key)
            continue
        was, now = ({name: body for _, name, body in members} for members in (before, after))
        for name in now | was:
            if was.get(name) != now.get(name):
                verb = "added" if name not in was else "removed" if name not in now else "changed"
                yield f"{_noun(key)} {quoted(name)} {verb}"
        if [name for name in was if name in now] != [name for name in now if name in was]:
            yield f"order of {_spaced(key)}"


def _noun(collection: str) -> str:
    return _NOUNS.get(collection) or re.sub("ies$", "y", _spaced(collection)).removesuffix("s")


def _spaced(key: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", key.removesuffix("Key")).lower()
