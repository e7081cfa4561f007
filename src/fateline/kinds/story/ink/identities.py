"""Gives choices, lines, alternatives and tunnel calls ids that outlast edits.

A new id is made from the thing's label or words, so even without its lock file a story keeps most of them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.first_locks import Surroundings
from fateline.kinds.story.ink.lock_file import LOCK_VERSION, Entry, Lock
from fateline.kinds.story.ink.outline import Named, Outline
from fateline.kinds.story.ink.renamed import moved, places_of, recognised_places, recognised_temps, remembered
from fateline.kinds.story.ink.source import Source
from fateline.kinds.story.rules.matching.evidence import ALIKE
from fateline.kinds.story.rules.matching.likeness import Likeness
from fateline.kinds.story.rules.matching.matcher import Matcher
from fateline.kinds.story.rules.matching.parts import Sort, digest, prose_before
from fateline.kinds.story.rules.program.updates.origins import PREFIXES

_SORTS: tuple[Sort, ...] = ("lines", "choices", "alternatives", "calls")


class _Namer:
    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._tries: Counter[str] = Counter()

    def fresh(self, wish: str) -> str:
        name = wish
        while name in self._taken:
            self._tries[wish] += 1
            name = f"{wish}-{self._tries[wish] + 1}"
        self._taken.add(name)
        return name


def identify(source: Source, lock: Lock, declared: Mapping[str, str]) -> Lock:
    """Set the `id` of every node that has one, and return the lock file as it should now be."""
    outline = Outline(source)
    wished = {sort: list(outline.entries[sort].values()) for sort in _SORTS}
    now = replace(lock, lock_version=LOCK_VERSION, places=places_of(source), **wished)
    found = recognised_places(lock, now, declared)
    renames = {**declared, **found}
    old = replace(lock, **{sort: _in_renamed_places(getattr(lock, sort), renames, sort) for sort in _SORTS})
    pairs = _matched(old, outline)
    found |= _renamed_labels(lock.choices, now.choices, pairs["choices"], renames)
    origins = _origin(lock) if lock.lock_version < LOCK_VERSION else "", _origin(now)
    sections = {}
    for sort in _SORTS:
        entries = getattr(old, sort)
        if lock.lock_version < LOCK_VERSION and sort != "lines":
            entries = [replace(each, before=None, body=None, does=None, goes=None) for each in entries]
        sections[sort] = _assign(
            outline.entries[sort], entries, pairs[sort], *(("", "") if sort == "lines" else origins)
        )
        for index, node in enumerate(outline.entries[sort]):
            if node in outline.owners:
                sections[sort][index] = replace(sections[sort][index], under=outline.owners[node].id)
    _name_texts(source, outline)
    places, temps = remembered(lock.renamed_places, found, declared, source), recognised_temps(lock, now, renames)
    return replace(now, renamed_places=places, renamed_temps=temps, **sections)


def origins_of(lock: Lock) -> dict[str, str]:
    """Of the ids that a game can hold, each with its prefix."""
    entries = ((prefix, each) for sort, prefix in PREFIXES.items() for each in getattr(lock, sort))
    return {prefix + each.id: each.origin for prefix, each in entries if not each.gone}


def _in_renamed_places(entries: list[Entry], renames: Mapping[str, str], sort: Sort) -> list[Entry]:
    if not renames:
        return entries
    names = {old.rpartition(".")[2]: new.rpartition(".")[2] for old, new in renames.items()}
    return [
        replace(
            each,
            within=moved(each.within, renames),
            text=moved(each.text, renames) if sort == "calls" else each.text,
            goes=each.goes and names.get(each.goes, each.goes),
        )
        for each in entries
    ]


def _matched(lock: Lock, outline: Outline) -> dict[Sort, dict[int, int]]:
    """For each sort, the index in the lock file of each of the story's entries that it holds."""
    pairs: dict[Sort, dict[int, int]] = {}
    surroundings = None
    for sort in _SORTS:
        old, new = surroundings.filled(sort) if surroundings else getattr(lock, sort), outline.entries[sort]
        if sort == "calls":
            pairs[sort] = _matched_calls(old, lock.choices, outline, pairs["choices"])
        else:
            pairs[sort] = Matcher(sort, old, list(new.values())).pairs
        if sort == "alternatives" and lock.lock_version == LOCK_VERSION:
            pairs[sort] = _without_strangers(pairs[sort], lock, outline, pairs["choices"])
        if sort == "lines" and lock.lock_version < LOCK_VERSION:
            surroundings = Surroundings(lock, outline, pairs[sort])
    return pairs


def _without_strangers(
    pairs: Mapping[int, int], lock: Lock, outline: Outline, paired: Mapping[int, int]
) -> dict[int, int]:
    """Alternatives whose words are all new are the old ones only under the same choice."""
    ids: dict[Named | None, str] = {None: ""}
    choices, nodes = list(outline.entries["choices"]), list(outline.entries["alternatives"])
    ids |= {choices[index]: lock.choices[at].id for index, at in paired.items()}
    old, new = lock.alternatives, list(outline.entries["alternatives"].values())
    like = Likeness(*((text for each in side for text in (each.text, each.body or "")) for side in (old, new)))
    return {
        index: at
        for index, at in pairs.items()
        if ids.get(outline.owners.get(nodes[index])) == old[at].under
        or max(like(old[at].text, new[index].text), like(old[at].body or "", new[index].body or "")) >= ALIKE
    }


def _matched_calls(
    old: Sequence[Entry], choices: Sequence[Entry], outline: Outline, paired: Mapping[int, int]
) -> dict[int, int]:
    """A call goes with the choice that it stands under. It passes to another only with the prose before it."""
    nodes, new = list(outline.entries["choices"]), list(outline.entries["calls"].values())
    ids = {nodes[index]: choices[at].id for index, at in paired.items()}
    by_words = Counter((each.within, digest(each.text)) for each in choices if not each.gone)
    known_by = {(each.within, digest(each.text)): each.id for each in choices if not each.gone}
    # A lock file of version 1 has only the words of that choice.
    owners = [e.under or (known_by[key] if by_words[key := (e.within, e.near)] == 1 else "") for e in old]
    owners_now = [ids.get(outline.owners.get(node, node), "") for node in outline.entries["calls"]]
    groups: dict[tuple[str, str], tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, (entries, above) in enumerate(((old, owners), (new, owners_now))):
        for index, each in enumerate(entries):
            if above[index] and not each.gone:
                groups[above[index], each.text][side].append(index)
    known = {news[0]: olds[0] for olds, news in groups.values() if len(olds) == len(news) == 1}
    pairs = {}
    for index, at in Matcher("calls", old, new, known).pairs.items():
        was, now, lead = owners[at], owners_now[index], prose_before(old[at])[-2:]
        has_its_prose = lead == prose_before(new[index])[-2:] and digest("".join(lead)) != new[index].near
        if was == now or has_its_prose or not (was and now):
            pairs[index] = at
    return pairs


def _renamed_labels(
    old: Sequence[Entry], new: Sequence[Entry], pairs: Mapping[int, int], renames: Mapping[str, str]
) -> dict[str, str]:
    labelled = ((old[at], new[index]) for index, at in pairs.items() if old[at].label and new[index].label)
    paths = ([f"{each.within}.{each.label}".removeprefix(".") for each in pair] for pair in labelled)
    return {before: now for before, now in paths if moved(before, renames) != now}


def _origin(lock: Lock) -> str:
    """Two builds that have the same give the same ids to the same things."""
    return sha256(msgspec.json.encode([lock.choices, lock.alternatives, lock.calls])).hexdigest()[:8]


def _assign(
    found: dict[Named, Entry], old: list[Entry], pairs: Mapping[int, int], earlier: str, origin: str
) -> list[Entry]:
    """`earlier` is the origin of the old entries that have none."""
    nodes, new = list(found), list(found.values())
    namer = _Namer(entry.id for entry in old)
    for index in sorted(range(len(new)), key=lambda index: not new[index].label):
        if index in pairs:
            new[index] = replace(new[index], id=old[pairs[index]].id, origin=old[pairs[index]].origin or earlier)
        else:
            new[index] = replace(new[index], id=namer.fresh(new[index].id), origin=origin)
        nodes[index].id = new[index].id
    matched = set(pairs.values())
    gone = (entry for index, entry in enumerate(old) if index not in matched)
    return [*new, *(replace(entry, gone=True, origin=entry.origin or earlier) for entry in gone)]


def _name_texts(source: Source, outline: Outline) -> None:
    for node in outline.entries["lines"]:
        node.id = f"line.{node.id}"
    for _, choice in source.everything():
        if isinstance(choice, ast.Choice) and choice.shown and isinstance(echo := choice.body[0], ast.Say):
            choice.shown.id = f"choice.{choice.id}"
            echo.id = choice.shown.id if echo.parts == choice.shown.parts else f"said.{choice.id}"
