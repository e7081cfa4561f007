"""Guessing which removed parts were renamed."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from difflib import SequenceMatcher

from fateline.authoring.diffing.parts import SETTING, TEXT, PartName, Parts, PartText
from fateline.core.canonical import Json

_LEAST_SIMILARITY = 0.5
_MOST_SHARED = 20
"""A feature that more of the added things share than this picks out none of them. It also keeps the search linear."""
_CANDIDATES = 5

_Feature = tuple[object, ...]


def likely_renames(old: Parts, new: Parts, declared: Mapping[PartName, str]) -> dict[PartName, str]:
    """Removed things, each with the new id of the added one that is most like it in body and in how it is used."""
    renamed_to = {(noun, now) for (noun, _), now in declared.items()}
    removed = [name for name in old if name not in new and name not in declared and name[0] not in (SETTING, TEXT)]
    added = [name for name in new if name not in old and name not in renamed_to and name[0] not in (SETTING, TEXT)]
    if not (removed and added):
        return {}
    changed_ids = {name for _, name in (*removed, *added, *declared, *renamed_to)}
    before, after = _features(old, removed, changed_ids), _features(new, added, changed_ids)
    by_feature: dict[_Feature, list[PartName]] = defaultdict(list)
    for name in added:
        for feature in after[name]:
            by_feature[name[0], feature].append(name)
    scored = []
    for name in removed:
        groups = (by_feature.get((name[0], feature), ()) for feature in before[name])
        shared = Counter(other for group in groups if len(group) <= _MOST_SHARED for other in group)
        for other in sorted(shared, key=lambda each: (-shared[each], each))[:_CANDIDATES]:
            score = len(before[name] & after[other]) / len(before[name] | after[other])
            if score >= _LEAST_SIMILARITY:
                scored.append((-score, -SequenceMatcher(None, name[1], other[1]).ratio(), name, other))
    matches: dict[PartName, str] = {}
    taken = set()
    for _, _, name, other in sorted(scored):
        if name not in matches and other not in taken:
            matches[name] = other[1]
            taken.add(other)
    return {name: matches[name] for name in removed if name in matches}


def _features(
    parts: Parts, wanted: Collection[PartName], changed_ids: Collection[str]
) -> dict[PartName, set[_Feature]]:
    """Each value that a part holds, and each field that mentions it. Ids that may have been renamed count as one."""
    features: dict[PartName, set[_Feature]] = {name: set() for name in wanted}
    by_id: dict[str, list[PartName]] = defaultdict(list)
    for name in wanted:
        by_id[name[1]].append(name)
    for name, part in parts.items():
        holder = (name[0], None if name[1] in changed_ids else name[1])
        for path, value in _leaves(part.body, ()):
            target = (value if value in changed_ids else value.partition(".")[2]) if isinstance(value, str) else ""
            for mentioned in by_id.get(target, ()):
                features[mentioned].add(("mention", holder, path))
            if name in features and isinstance(value, PartText):
                features[name].update(("word", word) for word in value.text.split())
            elif name in features:
                features[name].add(("value", path, None if target in changed_ids else value))
    return features


def _leaves(data: Json, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Json]]:
    if isinstance(data, dict):
        for key, item in data.items():
            yield from _leaves(item, (*path, key))
    elif isinstance(data, list):
        for item in data:
            yield from _leaves(item, path)
    else:
        yield path, data
