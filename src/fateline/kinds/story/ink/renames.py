"""The `was` tags as a migration, with the menus at which games of the story's graph can still be waiting."""

from collections.abc import Collection

from fateline.authoring.draft import Draft
from fateline.core.canonical import Json
from fateline.core.kind import MIGRATION
from fateline.kinds.story.ink.directives import Tagged, place_renamed
from fateline.kinds.story.ink.lock_file import Lock
from fateline.kinds.story.ink.source import Source


def write_migration(tags: list[Tagged], source: Source, lock: Lock, draft: Draft) -> None:
    """Call this once the content is written."""
    migration: dict[str, Json] = {}
    known = _names(draft.content) if tags else {}
    for tag in tags:
        old, new, place = tag.parts["old"], tag.parts["new"], tag.directive.place
        pairs = [(key, old, new) for key, names in known.items() if new in names]
        if (pair := place_renamed(tag, source)) is not None:
            # An ending without a tag follows its knot.
            pairs = [each for each in pairs if each[0] != "endingMap" or new != pair[1]] + [("placeMap", *pair)]
        for key, before, now in pairs:
            migration.setdefault(key, {})[before] = now
            draft.mark((*MIGRATION, key, before), place)
        for key in ("dropVariables", "dropAchievements") if tag.parts["dropped"] else ():
            migration[key] = list(dict.fromkeys([*migration.get(key, ()), old]))
            draft.mark((*MIGRATION, key), place)
    choices = {entry.id for entry in lock.choices if not entry.gone}
    if menus := {menu.id: [name for name in menu.choices if name in choices] for menu in lock.menus}:
        migration["menus"] = menus
    if migration:
        draft.campaign["migration"] = migration


def _names(content: dict[str, Json]) -> dict[str, Collection[str]]:
    instructions = (each for one in content["procedures"].values() for block in one["blocks"] for each in block)
    return {
        "variableMap": content.get("variables", {}),
        "endingMap": {ending for each in instructions if each[0] in ("end", "wait") for ending in each[2:]},
        "achievementMap": {each["id"] for each in content.get("achievements", ())},
    }
