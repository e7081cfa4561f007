"""What a stored state notes of its ids, and how they are known by that alone when the game's own epoch is missing.

A state's `marks` are three fields between colons: the origins of its ids, the sign of each id in the order of the ids,
and a sketch for each choice at which it waits.
"""

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from functools import cache
from typing import TypeAlias

from fateline.kinds.story.rules.matching.parts import Sort
from fateline.kinds.story.rules.program.model import CHOICE
from fateline.kinds.story.rules.program.state import ProgramState, StoredProgramState
from fateline.kinds.story.rules.program.updates.known_ids import Id, KnownIds, Neighbour
from fateline.kinds.story.rules.program.updates.origins import PREFIXES
from fateline.kinds.story.rules.program.updates.renames import Renames
from fateline.kinds.story.rules.program.updates.signs import NOTHING, WIDTH, Sign, share_of, sketch_of

Changed: TypeAlias = dict[Sort, dict[str, str | None]]
"""The old ids that stand for something else here, each with the id of what it stood for, or None if that is gone."""

_RECOGNISED = 0.6


def held_by(state: ProgramState | StoredProgramState) -> list[str]:
    """Each id that a game holds, with its prefix."""
    calls: Iterable[str | None]
    if isinstance(state, ProgramState):
        calls = [frame.call for each in state.choices for frame in each.stack]
    else:
        calls = [frame.call for frame in state.frames]
    names = {place for place in state.visits if place.startswith(CHOICE)}
    names.update([CHOICE + each.id for each in state.choices])
    names.update([PREFIXES["alternatives"] + each for each in state.sequences])
    names.update([PREFIXES["calls"] + each for each in calls if each])
    return sorted(names)


class Marks:
    def __init__(self, ids: KnownIds) -> None:
        self._ids = ids
        self._origin = cache(lambda name: ids.origin(Id.read(name)))
        self._sign = cache(lambda name: "".join(ids[Id.read(name)].sign))
        self._sketch = cache(lambda choice: sketch_of(ids[Id("choices", choice)].part))

    def written(self, state: ProgramState) -> str:
        held = held_by(state)
        origins = set(map(self._origin, held)) if len(self._ids.builds) > 1 else self._ids.builds
        sketches = ",".join([self._sketch(each.id) for each in state.choices])
        return f"{','.join(sorted(origins))}:{''.join(map(self._sign, held))}:{sketches}"

    def changed(self, stored: StoredProgramState, renames: Renames) -> Changed:
        """Raises `Pinned`. A state without marks is taken at its word."""
        ids, held, fields = self._ids, list(map(Id.read, held_by(stored))), (stored.marks or "").split(":")
        if len(fields) != 3 or len(fields[1]) != WIDTH * len(held):
            return {}
        builds = set(fields[0].split(","))
        signs = {each: Sign.read(fields[1][at * WIDTH : (at + 1) * WIDTH]) for at, each in enumerate(held)}
        sketches = dict(zip((Id("choices", each.id) for each in stored.choices), fields[2].split(","), strict=False))
        vouched = {each for each in held if (ids.origin(each) in builds if each in ids else builds <= ids.builds)}
        found = {}
        for each, sign in signs.items():
            if each in vouched:
                ids.require_no_rival(each, sign, renames, lambda other: ids.origin(other) in builds)
                found[each] = each.at_its_word(renames)
            else:
                found[each] = self._found(each, sign, sketches.get(each), renames)
        holders = Counter(Id(each.sort, now) for each, now in found.items() if now is not None)
        changed: Changed = {}
        for each, now in found.items():
            if each in vouched:
                continue
            is_shared = now is not None and holders[Id(each.sort, now)] > 1
            if is_shared or (now is None and self._may_be_hiding(each, signs[each], renames, holders)):
                raise each.doubt()
            if now != each.at_its_word(renames):
                changed.setdefault(each.sort, {})[each.name] = now
        return changed

    def _found(self, old: Id, sign: Sign, sketch: str | None, renames: Renames) -> str | None:
        """Only a choice at which the game waits has a sketch."""
        ids = self._ids
        if ids.is_declared(old, renames):
            return old.at_its_word(renames)
        around = ids.around(old, renames)
        if found := [name for name, each in around.items() if each.sign.lead == sign.lead != NOTHING]:
            return found[0]
        namesake = next((each for each in around.values() if each.sign.words == sign.words), None)
        if namesake is not None and not sign.has_twins and not ids.by_digest.get((old.sort, sign.lead)):
            return namesake.part.id
        elsewhere = ids.by_digest.get((old.sort, sign.lead)) or (
            not around and ids.by_digest.get((old.sort, sign.body))
        )
        if elsewhere:
            # Its procedure has been renamed, or else it has moved. A copy in another procedure would look the same.
            same = [name for name in elsewhere if not around and ids[Id(old.sort, name)].sign.words == sign.words]
            if len(same) != 1:
                raise old.doubt()
            return same[0]
        if namesake is not None:
            if (sketch is not None or old.sort == "calls") and not _is_borne_out(namesake, sign, sketch or "", around):
                raise old.doubt()
            return namesake.part.id
        for name, (_, other) in around.items():
            is_reworded = other.body == sign.body != NOTHING or (old.sort == "alternatives" and other.stands_as(sign))
            if is_reworded and not other.has_twins:
                return name
        return None

    def _may_be_hiding(self, old: Id, sign: Sign, renames: Renames, taken: Container[Id]) -> bool:
        """What cannot be found may only have been reworded, unless its procedure has become shorter."""
        around = self._ids.around(old, renames)
        has_room = any(Id(old.sort, name) not in taken for name in around)
        return has_room and (sign.has_twins or not sign.is_of_more_than(len(around)))


def _is_borne_out(twin: Neighbour, sign: Sign, sketch: str, around: Mapping[str, Neighbour]) -> bool:
    """Among twins a rank is no proof, since one may have gone and another come."""
    if twin.sign.body == sign.body and (sign.body != NOTHING or twin.sign.lead == sign.lead):
        return True
    others = (each.part for each in around.values() if each is not twin and each.part.text == twin.part.text)
    share = share_of(sketch, twin.part)
    return share >= _RECOGNISED and all(share_of(sketch, each) < share for each in others)
