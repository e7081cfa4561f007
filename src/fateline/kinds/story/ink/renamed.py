"""Recognises a knot, stitch, label, temp or parameter under a new name, by its body and its uses."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.lock_file import Entry, Lock, Place
from fateline.kinds.story.ink.outline import spelt
from fateline.kinds.story.ink.scopes import Spot, qualified
from fateline.kinds.story.ink.source import Source
from fateline.kinds.story.rules.matching.likeness import Likeness
from fateline.kinds.story.rules.matching.parts import digest, excerpt

_USERS = 4
_KEPT, _KEPT_IN_THE_SAME_SHAPE = 0.75, 0.5
_IN_ORDER = 0.3
_FEW = 8
_COMMON = 16
_RIVALS = 4
_PROSE = (ast.Say, ast.Words, ast.Glue, ast.Tag, ast.Directive)


def moved(name: str, renames: Mapping[str, str]) -> str:
    """The name after a rename of itself, or of what it lies in."""
    old = new = ""
    for part in name.split(".") if renames else (name,):
        old, new = (f"{each}.{part}" if each else part for each in (old, new))
        new = renames.get(old) or renames.get(new, new)
    return new


def places_of(source: Source) -> list[Place]:
    """Each knot, stitch, function and labelled gather, and the top."""
    users: dict[str, dict[str, None]] = defaultdict(dict)
    arguments: dict[ast.Flow, list[tuple[ast.Flow, list[ast.Expression]]]] = defaultdict(list)
    for flow, node in source.everything():
        if isinstance(node, ast.Divert | ast.Name | ast.Target | ast.Call):
            spot = source.find((node.name,) if isinstance(node, ast.Call) else node.path, flow)
            for used in (spot, *map(Spot, spot.flow.lineage())) if spot and spot.flow.parent else filter(None, [spot]):
                users[used.id][flow.id] = None
            if spot and not spot.point and isinstance(node, ast.Divert | ast.Call):
                arguments[spot.flow].append((flow, node.arguments))
    places = []
    for flow, nodes in source.nodes.items():
        temps = _temps(source, flow, arguments[flow]) if source.temporaries[flow] else {}
        places.append(Place(flow.id, _shape(source, flow, nodes), tuple(users[flow.id])[:_USERS], temps=temps))
        gathers = [at for at, node in enumerate(nodes) if isinstance(node, ast.Gather)]
        for start, end in pairwise([*gathers, len(nodes)]):
            if label := getattr(nodes[start], "label", None):
                name, body = qualified(flow, label), nodes[start + 1 : end]
                words = excerpt(" ".join(" ".join(each.text for each in body if isinstance(each, ast.Words)).split()))
                places.append(Place(name, _shape(source, flow, body), tuple(users[name])[:_USERS], words))
    return places


def _logic(source: Source, flow: ast.Flow, nodes: Iterable[ast.Node]) -> Iterator[str]:
    """Without prose, and without the names that may change unannounced."""
    for node in nodes:
        if not isinstance(node, _PROSE):
            word = spelt(node)
            is_fixed = word in source.declarations or word in source.lists or word in ("END", "DONE")
            is_name = isinstance(node, ast.Name | ast.Target | ast.Divert | ast.Assign | ast.Call)
            is_free = word in source.temporaries[flow] or source.find(tuple(word.split(".")), flow) if is_name else None
            yield "_" if is_free and not is_fixed else word
        elif isinstance(node, ast.Words) and flow.is_function:
            yield node.text


def _shape(source: Source, flow: ast.Flow, nodes: Iterable[ast.Node]) -> str:
    return digest(" ".join(_logic(source, flow, nodes)))


def _temps(source: Source, flow: ast.Flow, calls: Sequence[tuple[ast.Flow, list[ast.Expression]]]) -> dict[str, str]:
    """For each, a digest of what it is given and where it is read."""
    uses: dict[str, list[str]] = {name: [] for name in (*flow.parameters, *sorted(source.temporaries[flow]))}
    for index, (name, is_ref) in enumerate(flow.parameters.items()):
        given = {(caller, node) for caller, values in calls for node in values[index : index + 1]}
        uses[name] += [str(is_ref), *sorted({_value(source, caller, node) for caller, node in given})]
    inner: set[ast.Node] = set()
    for node in source.nodes[flow]:
        if node not in inner and isinstance(node, ast.Assign | ast.Expression):
            inner.update(parts := list(ast.walk([node])))
            named = [(at, spelt(each)) for at, each in enumerate(parts) if isinstance(each, ast.Name | ast.Assign)]
            whole = digest(_value(source, flow, node)) if any(name in uses for _, name in named) else ""
            for at, name in named:
                uses.get(name, []).append(f"{at} {whole}")
    return {name: digest("\n".join(each)) for name, each in uses.items()}


def _value(source: Source, flow: ast.Flow, node: ast.Node) -> str:
    nodes = list(ast.walk([node]))
    return " ".join([*_logic(source, flow, nodes), *(each.text for each in nodes if isinstance(each, ast.Words))])


@dataclass
class _Version:
    places: dict[str, Place]
    words: dict[str, str]

    @classmethod
    def of(cls, places: Iterable[Place], entries: Iterable[Entry]) -> "_Version":
        texts: dict[str, list[str]] = defaultdict(list)
        for entry in entries:
            for name in {entry.within, entry.within.partition(".")[0]} if not entry.gone else ():
                texts[name].append(entry.text)
        known = {each.id: each for each in places} or {name: Place(name, "", ()) for name in texts}
        return cls(known, {name: each.text or " ".join(texts.get(name, ())) for name, each in known.items()})


def recognised_places(old: Lock, new: Lock, declared: Mapping[str, str]) -> dict[str, str]:
    """The knots, stitches and gathers that were renamed since the last build, and not declared."""
    before, now = (_Version.of(each.places, (*each.lines, *each.choices)) for each in (old, new))
    like = Likeness(before.words.values(), now.words.values())
    found: dict[str, str] = {}
    for depth in range(3):
        known = {**declared, **found}
        kept = {moved(name, known) for name in before.places} | set(declared.values())
        lost = [name for name in before.places if name.count(".") == depth and moved(name, known) not in now.places]
        fresh = [name for name in now.places if name not in kept]
        lost = [name for name in lost if name not in now.places]
        pairs = dict(_best(_alike(lost, fresh, before, now, like))) if lost and fresh else {}
        found |= {name: to for name, to in pairs.items() if _has_its_uses(before, now, name, to, known | pairs)}
    return found


def _alike(
    lost: list[str], fresh: list[str], before: _Version, now: _Version, like: Likeness
) -> Iterator[tuple[float, str, str]]:
    def clues(version: _Version, name: str) -> Iterable[object]:
        words, place = like.words(version.words[name]), version.places[name]
        return dict.fromkeys(
            [words, (place.shape, place.uses), place.shape, *words, *_phrases(words, 2), *_phrases(words, 4)]
        )

    holders: dict[object, list[str]] = defaultdict(list)
    for name in fresh:
        for clue in clues(now, name):
            holders[clue].append(name)
    for name in lost:
        old, words = before.places[name], before.words[name]
        votes = Counter(to for clue in clues(before, name) if len(holders[clue]) <= _COMMON for to in holders[clue])
        for to, _ in votes.most_common(_RIVALS):
            new, others = now.places[to], now.words[to]
            alike, is_same_shape = like(words, others), old.shape == new.shape
            needed = _KEPT_IN_THE_SAME_SHAPE if is_same_shape else _KEPT
            is_in_proportion = 2 * min(len(words), len(others)) >= max(len(words), len(others))
            in_order = _share_in_order(like.words(words), like.words(others))
            is_same_sort = (old.text is None) == (new.text is None)
            if (
                is_same_sort
                and alike >= needed
                and in_order >= _IN_ORDER
                and (is_same_shape or (words and is_in_proportion))
            ):
                signs = (is_same_shape, old.uses == new.uses, name.count(".") == to.count("."))
                yield alike + in_order + sum(signs) / 10, name, to


def _phrases(words: Sequence[str], length: int) -> list[Sequence[str]]:
    return [words[at : at + length] for at in range(len(words) - length + 1)]


def _share_in_order(words: Sequence[str], others: Sequence[str]) -> float:
    """Two long passages can have the same words and nothing else in common."""
    own, other = (set(_phrases(each, 2)) for each in (words, others))
    return len(own & other) / min(len(own), len(other)) if min(len(own), len(other)) > _FEW else 1.0


def _best(scored: Iterable[tuple[float, str, str]]) -> Iterator[tuple[str, str]]:
    """The pairs that nothing rivals."""
    ranked = sorted(scored, reverse=True)
    ties = Counter(key for score, old, new in ranked for key in ((score, old, None), (score, None, new)))
    olds, news = set(), set()
    for score, old, new in ranked:
        if old not in olds and new not in news and ties[score, old, None] == ties[score, None, new] == 1:
            yield old, new
        olds.add(old)
        news.add(new)


def _has_its_uses(before: _Version, now: _Version, old: str, new: str, renames: Mapping[str, str]) -> bool:
    """Whether some knot that used it still does. One that is itself gone may be any that is new."""
    users, others = {moved(each, renames) for each in before.places[old].uses}, set(now.places[new].uses)
    if not before.places[old].shape or not users:
        return True
    outside = (users - {new}) or users
    return bool(outside & others or (outside - now.places.keys() and others - before.places.keys()))


def recognised_temps(old: Lock, new: Lock, renames: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """With those of earlier builds. `renames` are the places that were renamed since the last."""
    before = {moved(each.id, renames): each.temps for each in old.places}
    earlier = {moved(name, renames): temps for name, temps in old.renamed_temps.items()}
    top = new.places[0].temps
    found: dict[str, dict[str, str]] = {}
    for place in new.places:
        was = before.get(place.id, {})
        lost, fresh = _by_uses(was, place.temps), _by_uses(place.temps, was)
        now = {name: fresh[uses] for uses, name in lost.items() if uses in fresh}
        now |= {name: now.get(to, to) for name, to in earlier.get(place.id, {}).items() if name not in was}
        now = {name: to for name, to in now.items() if to in place.temps and not (name in place.temps or name in top)}
        found |= {place.id: dict(sorted(now.items()))} if now else {}
    return found


def _by_uses(temps: Mapping[str, str], but: Mapping[str, str]) -> dict[str, str]:
    counts = Counter(uses for name, uses in temps.items() if name not in but)
    return {uses: name for name, uses in temps.items() if name not in but and counts[uses] == 1}


def remembered(
    earlier: Mapping[str, str], found: Mapping[str, str], declared: Mapping[str, str], source: Source
) -> dict[str, str]:
    """Every recognised rename, from each name that a place has had to the one that it has now."""
    in_use = {flow.id for flow in source.flows}
    in_use |= {qualified(flow, point.label or "") for flow in source.flows for point in source.labels[flow].values()}
    latest = {**declared, **found}
    renames = {old: moved(new, latest) for old, new in earlier.items()} | dict(found)
    formerly = defaultdict(list)
    for old, new in (*earlier.items(), *declared.items()):
        formerly[new].append(old)
    for name, new in found.items():
        around = name
        while around := around.rpartition(".")[0]:
            renames |= {old + name.removeprefix(around): new for old in formerly[around]}
    free = renames.keys() - in_use - declared.keys()
    return {old: renames[old] for old in sorted(free) if renames[old] in in_use}
