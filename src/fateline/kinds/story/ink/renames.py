"""The `was` and `midgame` tags as a migration, with what the lock file knows of the story's earlier forms."""

from collections.abc import Collection

from fateline.authoring.draft import Draft
from fateline.authoring.source import SourcePosition
from fateline.core.canonical import Json, Trail
from fateline.core.kind import MIGRATION
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.constants import constants_of
from fateline.kinds.story.ink.directives import Directives, Tagged, is_of_a_temp, item_renamed, place_renamed
from fateline.kinds.story.ink.identities import origins_of
from fateline.kinds.story.ink.lock_file import Lock
from fateline.kinds.story.ink.names import Names, literal
from fateline.kinds.story.rules.program.updates.origins import written_origins


def write_migration(tags: Directives, names: Names, lock: Lock, draft: Draft) -> None:
    """Call this once the content is written."""
    draft.content |= constants_of(names, tags.typed)
    writer = _MigrationWriter(names, draft)
    migration = writer.migration
    if lock.renamed_places:
        migration["placeMap"] = dict(lock.renamed_places)
    if lock.renamed_temps:
        migration["tempMap"] = {procedure: dict(temps) for procedure, temps in lock.renamed_temps.items()}
    known = _names(draft.content) if tags.renames else {}
    for tag in tags.renames:
        if tag.parts["dropped"]:
            writer.drop(tag)
        else:
            writer.rename(tag, known)
    for tag in tags.midgame:
        writer.give(tag)
    choices = {entry.id for entry in lock.choices if not entry.gone}
    if menus := {menu.id: [name for name in menu.choices if name in choices] for menu in lock.menus}:
        migration["menus"] = menus
    if origins := origins_of(lock):
        migration["origins"] = written_origins(origins)
    if migration:
        draft.campaign["migration"] = migration


class _MigrationWriter:
    def __init__(self, names: Names, draft: Draft) -> None:
        self._names, self._source, self._draft = names, names.source, draft
        self.migration: dict[str, Json] = {}

    def rename(self, tag: Tagged, known: dict[str, Collection[str]]) -> None:
        old, new, place = tag.parts["old"], tag.parts["new"], tag.directive.place
        if is_of_a_temp(tag, self._source):
            self._put(("tempMap", tag.flow.id, old), new, place)
            return
        pairs = [(key, old, new) for key, names in known.items() if new in names]
        if (pair := place_renamed(tag, self._source)) is not None:
            # An ending without a tag follows its knot.
            pairs = [each for each in pairs if each[0] != "endingMap" or new != pair[1]] + [("placeMap", *pair)]
        if not pairs and (pair := item_renamed(tag, self._source)) is not None:
            pairs = [("itemMap", *pair)]
        for key, before, now in pairs:
            self._put((key, before), now, place)

    def drop(self, tag: Tagged) -> None:
        for key in ("dropVariables", "dropAchievements"):
            names = dict.fromkeys([*self.migration.get(key, ()), tag.parts["old"]])
            self._put((key,), list(names), tag.directive.place)

    def give(self, tag: Tagged) -> None:
        name, place = tag.parts["name"], tag.directive.place
        assert tag.condition is not None
        try:
            value = literal(self._names.constant(tag.condition, tag.flow))
        except ast.InkError as error:
            raise ast.invalid(place, error.message.replace("a VAR or CONST starts as", "a midgame value is")) from None
        is_temp = name in self._source.temporaries[tag.flow]
        self._put(("midgameTemps", tag.flow.id, name) if is_temp else ("midgame", name), value, place)

    def _put(self, trail: Trail, value: Json, place: SourcePosition) -> None:
        holder = self.migration
        for key in trail[:-1]:
            holder = holder.setdefault(str(key), {})
        holder[str(trail[-1])] = value
        self._draft.mark((*MIGRATION, *trail), place)


def _names(content: dict[str, Json]) -> dict[str, Collection[str]]:
    instructions = (each for one in content["procedures"].values() for block in one["blocks"] for each in block)
    return {
        "variableMap": content.get("variables", {}),
        "endingMap": {ending for each in instructions if each[0] in ("end", "wait") for ending in each[2:]},
        "achievementMap": {each["id"] for each in content.get("achievements", ())},
    }
