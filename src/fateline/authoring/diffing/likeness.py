"""Guessing which removed things came back under another name."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from difflib import SequenceMatcher

from fateline.authoring.diffing.parts import SETTING, TEXT, Name, Part, Words
from fateline.core.canonical import Json

_ALIKE = 0.5
_TELLING = 20
"""A trait that more of the added things share than this picks out none of them. It also keeps the search linear."""
_CANDIDATES = 5

_Trait = tuple[object, ...]


def lookalikes(old: Mapping[Name, Part], new: Mapping[Name, Part], declared: Mapping[Name, str]) -> dict[Name, str]:
    """Removed things, each with the new id of the added one that is most like it in body and in how it is used."""
    arrived = {(noun, now) for (noun, _), now in declared.items()}
    gone = [name for name in old if name not in new and name not in declared and name[0] not in (SETTING, TEXT)]
    come = [name for name in new if name not in old and name not in arrived and name[0] not in (SETTING, TEXT)]
    if not (gone and come):
        return {}
    unsettled = {name for _, name in (*gone, *come, *declared, *arrived)}
    before, after = _traits(old, gone, unsettled), _traits(new, come, unsettled)
    bearers: dict[_Trait, list[Name]] = defaultdict(list)
    for name in come:
        for trait in after[name]:
            bearers[name[0], trait].append(name)
    scored = []
    for name in gone:
        groups = (bearers.get((name[0], trait), ()) for trait in before[name])
        shared = Counter(other for group in groups if len(group) <= _TELLING for other in group)
        for other in sorted(shared, key=lambda each: (-shared[each], each))[:_CANDIDATES]:
            score = len(before[name] & after[other]) / len(before[name] | after[other])
            if score >= _ALIKE:
                scored.append((-score, -SequenceMatcher(None, name[1], other[1]).ratio(), name, other))
    matches: dict[Name, str] = {}
    taken = set()
    for _, _, name, other in sorted(scored):
        if name not in matches and other not in taken:
            matches[name] = other[1]
            taken.add(other)
    return {name: matches[name] for name in gone if name in matches}


def _traits(
    parts: Mapping[Name, Part], wanted: Collection[Name], unsettled: Collection[str]
) -> dict[Name, set[_Trait]]:
    """Each value that a part holds, and each spot that mentions it. Ids that may have been renamed count as one."""
    traits: dict[Name, set[_Trait]] = {name: set() for name in wanted}
    by_id: dict[str, list[Name]] = defaultdict(list)
    for name in wanted:
        by_id[name[1]].append(name)
    for name, part in parts.items():
        holder = (name[0], None if name[1] in unsettled else name[1])
        for path, value in _leaves(part.body, ()):
            target = (value if value in unsettled else value.partition(".")[2]) if isinstance(value, str) else ""
            for mentioned in by_id.get(target, ()):
                traits[mentioned].add(("mention", holder, path))
            if name in traits and isinstance(value, Words):
                traits[name].update(("word", word) for word in value.text.split())
            elif name in traits:
                traits[name].add(("value", path, None if target in unsettled else value))
    return traits


def _leaves(data: Json, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Json]]:
    if isinstance(data, dict):
        for key, item in data.items():
            yield from _leaves(item, (*path, key))
    elif isinstance(data, list):
        for item in data:
            yield from _leaves(item, path)
    else:
        yield path, data
