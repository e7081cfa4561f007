"""The `was` tags as a migration. What was invented for a renamed thing is renamed with it."""

from collections.abc import Iterator

from fateline.authoring.draft import Draft
from fateline.core.canonical import Json
from fateline.core.findings import quoted
from fateline.core.kind import MIGRATION
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.directives import Tagged
from fateline.kinds.story.ink.emitting import ending_node
from fateline.kinds.story.ink.source import Source, qualified

_NAMED_BY_PLACE = ("seen/choice/", "seen/", "since/choice/", "since/", "temp/", "next/", "dealt/", "offered/")


def renamed_places(tags: list[Tagged], program: Source) -> dict[str, str]:
    """Old id to new, for the knots, stitches and labels among the renames."""
    return {old: new for tag in tags for old, new in _place_renamed(tag, program)}


def moved(name: str, old: str, new: str) -> str | None:
    """The name with `new` in place of the `old` that it starts with, if it does."""
    return new + name[len(old) :] if name == old or name.startswith((f"{old}.", f"{old}/")) else None


def _place_renamed(tag: Tagged, program: Source) -> Iterator[tuple[str, str]]:
    old, new = tag.parts["old"], tag.parts["new"]
    spot = None if new is None else program.find(tuple(new.split(".")), tag.flow)
    if new is None and not tag.parts["dropped"] and tag.flow.parent is not None:
        yield old if "." in old else qualified(tag.flow.parent, old), tag.flow.id
    elif spot is not None and (around := spot.flow if spot.point else spot.flow.parent) is not None:
        name = spot.point.label if spot.point else spot.flow.name
        yield old if "." in old else qualified(around, old), qualified(around, name or "")


def write_migration(tags: list[Tagged], program: Source, draft: Draft) -> None:
    content = draft.content
    known = {
        "variableMap": content["variables"].keys(),
        "nodeMap": content["nodes"].keys(),
        "endingMap": {node["endingId"] for node in content["nodes"].values() if node["kind"] == "ending"},
        "achievementMap": {each["id"] for each in content["achievements"]},
    }
    step: dict[str, Json] = {}
    for tag in tags:
        old, new, place = tag.parts["old"], tag.parts["new"], tag.directive.place
        places = list(_place_renamed(tag, program))
        pairs = [each for before, now in places for each in _of_place(before, now, draft)]
        pairs += [(key, old, new) for key in ("variableMap", "endingMap", "achievementMap") if new in known[key]]
        if new in known["endingMap"]:
            pairs.append(("nodeMap", ending_node(old), ending_node(new)))
        if new in known["achievementMap"] and f"earned/{new}" in known["variableMap"]:
            pairs.append(("variableMap", f"earned/{old}", f"earned/{new}"))
        if tag.parts["dropped"]:
            for key in ("dropVariables", "dropAchievements"):
                step.setdefault(key, []).append(old)
                draft.mark((*MIGRATION, key), place)
        elif not pairs and not places:
            message = f"the story has nothing called {quoted(new)}." if new else 'outside a knot, write "OLD now NEW".'
            raise ast.invalid(place, message)
        if any(program.find(tuple(before.split(".")), program.root) for before, _ in places):
            raise ast.invalid(
                place, f"{quoted(old)} is still in use, so a save could mean either. Choose another name."
            )
        for key, before, now in pairs:
            step.setdefault(key, {})[before] = now
            draft.mark((*MIGRATION, key, before), place)
    if step:
        draft.campaign["migration"] = step


def _of_place(old: str, new: str, draft: Draft) -> Iterator[tuple[str, str, str]]:
    variables, nodes = draft.content["variables"], draft.content["nodes"]
    for name in variables:
        prefix = next((each for each in _NAMED_BY_PLACE if name.startswith(each)), None)
        before = prefix and moved(name.removeprefix(prefix), new, old)
        if before and f"{prefix}{before}" not in variables:
            yield "variableMap", f"{prefix}{before}", name
    for name, node in nodes.items():
        if node["kind"] in ("choice", "ending") and (before := moved(name, new, old)) and before not in nodes:
            yield "nodeMap", before, name
            if node["kind"] == "ending":
                yield "endingMap", before.rpartition("/")[0], node["endingId"]
