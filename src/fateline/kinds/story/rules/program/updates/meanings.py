"""Whether the ids that a stored game holds still mean what they meant, which a lost or stale lock file can change.

An id is taken at its word if one lock file gave it in both epochs, and nothing else now stands where it stood. Otherwise
the two epochs are matched as a build would match them. Where the old one is missing, the signs in the state must do.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from fateline.core.epochs import Pinned
from fateline.core.findings import quoted
from fateline.kinds.story.rules.matching.matcher import Matcher
from fateline.kinds.story.rules.matching.parts import EFFECT, Part, Sort
from fateline.kinds.story.rules.model import ChoiceNode
from fateline.kinds.story.rules.program.linking import Linked
from fateline.kinds.story.rules.program.model import CHOICE
from fateline.kinds.story.rules.program.state import ProgramState, StoredProgramState
from fateline.kinds.story.rules.program.updates.origins import PREFIXES, Origins
from fateline.kinds.story.rules.program.updates.outlines import SORTS, GraphOutline, ProgramOutline, id_in_graph
from fateline.kinds.story.rules.program.updates.renames import Renames
from fateline.kinds.story.rules.program.updates.signs import NOTHING, WIDTH, Sign, signs_of
from fateline.kinds.story.rules.state import StoredState
from fateline.kinds.story.rules.updates.graph_updater import GraphUpdater

Changed: TypeAlias = dict[Sort, dict[str, str | None]]
"""The old ids that stand for something else here, each with the id of what it stood for, or None if that is gone."""

_NOUNS: Mapping[Sort, str] = {"choices": "choice", "alternatives": "alternatives", "calls": "call of a tunnel"}


class _Id(NamedTuple):
    sort: Sort
    name: str


class _Comparison(NamedTuple):
    changed: Changed
    doubtful: set[_Id]


class Meanings:
    def __init__(self, linked: Linked, strings: Mapping[str, str], origins: Origins) -> None:
        self._linked, self._usual = linked, origins.usual
        self._origins = {name: origin for origin, names in origins.others.items() for name in names}
        self._builds = {origins.usual, *origins.others}
        self._outline = ProgramOutline(linked, strings)
        self._signs: dict[tuple[Sort, str], dict[str, Sign]] = {}
        self._written = _Written(self._sign)
        self._comparisons = WeakKeyDictionary["Meanings | GraphUpdater", _Comparison]()

    def noted(self, state: ProgramState) -> str | None:
        """What a stored state keeps as its `marks`: the origins of its ids, a colon, and the sign of each."""
        if state.ending_id is not None:
            return None
        calls = {frame.call for each in state.choices for frame in each.stack}
        held = _held(state.visits, state.choices, state.sequences, calls)
        origins = {self._origins.get(each, self._usual) for each in held} if self._origins else {self._usual}
        return f"{','.join(sorted(origins))}:{''.join(map(self._written.__getitem__, held))}"

    def changed(
        self,
        stored: StoredProgramState | StoredState | None,
        previous: "Meanings | GraphUpdater | None",
        renames: Renames,
    ) -> Changed:
        """`diff` gives no `stored`. Raises `Pinned` if it is not known what one of the game's ids means."""
        if stored is not None and stored.ending_id is not None and previous is None:
            return {}
        held = _held_by(stored, previous)
        if previous is None:
            return self._by_marks(stored, held, renames) if isinstance(stored, StoredProgramState) else {}
        if previous not in self._comparisons:
            compare = self._with_graph if isinstance(previous, GraphUpdater) else self._with_program
            self._comparisons[previous] = compare(previous, renames)  # type: ignore[arg-type]
        changed, doubtful = self._comparisons[previous]
        for each in held if stored is not None and stored.ending_id is None else ():
            if each in doubtful:
                raise _doubt(each)
            is_own = isinstance(previous, Meanings) and each.name in previous._outline.procedures[each.sort]
            if is_own and isinstance(previous, Meanings) and self._is_vouched_for(each, previous, renames):
                self._require_no_rival(each, previous._sign(each), renames, previous._has)
        return changed

    def _has(self, which: _Id) -> bool:
        return which.name in self._outline.procedures[which.sort]

    def _origin(self, which: _Id) -> str:
        return self._origins.get(PREFIXES[which.sort] + which.name, self._usual)

    def _signs_in(self, sort: Sort, procedure: str) -> dict[str, Sign]:
        if (sort, procedure) not in self._signs:
            self._signs[sort, procedure] = signs_of(self._outline.parts(sort, procedure))
        return self._signs[sort, procedure]

    def _sign(self, which: _Id) -> Sign:
        return self._signs_in(which.sort, self._outline.procedures[which.sort][which.name])[which.name]

    def _neighbours(self, which: _Id, renames: Renames) -> dict[str, Sign]:
        """The signs in the procedure where an old id is, or would be."""
        now = _named(which, renames)
        home = (
            renames.place(which.name.rpartition(".")[0]) if now is None else self._outline.procedures[which.sort][now]
        )
        return {} if home is None else self._signs_in(which.sort, home)

    def _is_vouched_for(self, which: _Id, previous: "Meanings", renames: Renames) -> bool:
        """Whether the lock file of this build knew the id, or else a `was` tag says what it has become."""
        if self._has(which):
            return self._origin(which) == previous._origin(which)
        return previous._origin(which) in self._builds or self._is_declared(which, renames)

    def _is_declared(self, which: _Id, renames: Renames) -> bool:
        now = _named(which, renames)
        return which.sort == "choices" and now not in (None, which.name) and bool(self._label(str(now)))

    def _label(self, choice: str) -> str | None:
        return self._linked.choices[choice].offer.name

    def _require_no_rival(self, which: _Id, sign: Sign, renames: Renames, is_old: Callable[[_Id], bool]) -> None:
        """An older lock file knows an id too, but may have given it to something else since."""
        now, signs = _named(which, renames), self._neighbours(which, renames)
        if now is not None and (signs[now].lead == sign.lead or (which.sort == "choices" and self._label(now))):
            return
        for name, other in signs.items():
            is_rival = other.lead == sign.lead != NOTHING
            if now is None:
                is_alike = other.words == sign.words or other[2:] == sign[2:] and other.body != NOTHING  # noqa: RUF021
                is_rival = (is_rival or is_alike) and not is_old(_Id(which.sort, name))
            if is_rival:
                raise _doubt(which)

    def _with_program(self, previous: "Meanings", renames: Renames) -> _Comparison:
        found = _Comparison({}, set())
        for sort in SORTS:
            ids = [_Id(sort, name) for name in previous._outline.procedures[sort]]
            unknown = [each for each in ids if not self._is_vouched_for(each, previous, renames)]
            if not unknown:
                continue
            kept = {_named(each, renames) for each in set(ids).difference(unknown)}
            matches = _Matches(sort, previous._outline.parts(sort), self._outline.parts(sort), renames)
            for each in unknown:
                now = matches.now.get(each.name)
                if matches.has_twins(each.name) or (now is not None and now in kept):
                    found.doubtful.add(each)
                    now = None
                if now != _named(each, renames):
                    found.changed.setdefault(sort, {})[each.name] = now
        return found

    def _with_graph(self, previous: GraphUpdater, renames: Renames) -> _Comparison:
        """A graph's scenes are called after its ids, so a game cannot follow one that has passed to something else."""
        found, outline = _Comparison({}, set()), GraphOutline(previous.story, previous.board.strings)
        has_its_lock = bool(renames.migration.menus)
        for sort in SORTS:
            parts = [replace(each, before=_prose(each)) for each in self._outline.parts(sort)]
            matches = _Matches(sort, outline.parts(sort), parts, renames)
            for name, old in matches.old.items():
                which, now = _Id(sort, name), matches.now.get(name)
                if (named := _named(which, renames)) is None:
                    if not has_its_lock and now is not None and now not in matches.old:
                        found.changed.setdefault(sort, {})[name] = now
                elif now != named and set(_prose(old)).isdisjoint(_prose(matches.new[named])):
                    is_lost = not has_its_lock and sort == "choices" and matches.has_twins(name)
                    if is_lost or matches.follows_its_prose(name) or matches.follows_its_prose(matches.was.get(named)):
                        found.doubtful.add(which)
        return found

    def _by_marks(self, stored: StoredProgramState, held: list[_Id], renames: Renames) -> Changed:
        origins, _, text = (stored.marks or "").partition(":")
        if len(text) != WIDTH * len(held):
            return {}
        signs = {each: Sign.read(text[at * WIDTH :][:WIDTH]) for at, each in enumerate(held)}
        builds = set(origins.split(","))
        if builds <= self._builds:
            for each, sign in signs.items():
                if self._has(each) and self._origin(each) not in builds:
                    break
            else:
                for each, sign in signs.items():
                    self._require_no_rival(each, sign, renames, lambda other: self._origin(other) in builds)
                return {}
        waiting = {_Id("choices", each.id) for each in stored.choices} | {e for e in held if e.sort == "calls"}
        found = {each: self._by_sign(each, sign, each in waiting, renames) for each, sign in signs.items()}
        changed: Changed = {}
        taken: set[_Id] = set()
        for each, now in found.items():
            if now is None:
                self._require_it_gone(each, signs[each], renames, found)
            elif _Id(each.sort, now) in taken:
                raise _doubt(each)
            else:
                taken.add(_Id(each.sort, now))
            if now != _named(each, renames):
                changed.setdefault(each.sort, {})[each.name] = now
        return changed

    def _by_sign(self, which: _Id, sign: Sign, is_waiting: bool, renames: Renames) -> str | None:
        if self._is_declared(which, renames):
            return _named(which, renames)
        signs = self._neighbours(which, renames)
        for name, other in signs.items():
            if other.lead == sign.lead != NOTHING:
                return name
        elsewhere = [] if sign.lead == NOTHING else self._everywhere[which.sort, sign.lead]
        if not signs:
            elsewhere = elsewhere if sign.body == NOTHING or elsewhere else self._everywhere[which.sort, sign.body]
            same = [name for name in elsewhere if self._sign(_Id(which.sort, name)).words == sign.words]
            if len(same) == 1:
                return same[0]
        for name, other in signs.items():
            if other.words == sign.words and (self._has_no_twin(which.sort, name) or not elsewhere):
                # Among twins, a rank is no proof: one may have gone before it, and another come after.
                is_borne_out = other.body == sign.body and (other.body != NOTHING or other.lead == sign.lead)
                if is_borne_out or not is_waiting or self._has_no_twin(which.sort, name):
                    return name
                raise _doubt(which)
        if elsewhere:
            raise _doubt(which)
        for name, other in signs.items():
            is_reworded = other.body == sign.body != NOTHING or (which.sort == "alternatives" and other[3:] == sign[3:])
            if is_reworded and self._has_no_twin(which.sort, name):
                return name
        return None

    def _require_it_gone(self, which: _Id, sign: Sign, renames: Renames, found: Mapping[_Id, str | None]) -> None:
        """What cannot be found may only have been reworded, unless its procedure has become shorter."""
        signs, sort = self._neighbours(which, renames), which.sort
        free = signs.keys() - {now for each, now in found.items() if each.sort == sort}
        has_twins = any(not self._has_no_twin(sort, name) for name in free)
        if free and (has_twins or not sign.is_of_more_than(len(signs))):
            raise _doubt(which)

    def _has_no_twin(self, sort: Sort, name: str) -> bool:
        parts = self._outline.parts(sort, self._outline.procedures[sort][name])
        own = next(each for each in parts if each.id == name)
        return bool(own.label) or sum(each.text == own.text for each in parts) == 1

    @cached_property
    def _everywhere(self) -> dict[tuple[Sort, str], list[str]]:
        """The ids that have each digest of a lead or a body."""
        found: dict[tuple[Sort, str], list[str]] = defaultdict(list)
        for sort in SORTS:
            for name in self._outline.procedures[sort]:
                sign = self._sign(_Id(sort, name))
                for each in {sign.lead, sign.body}:
                    found[sort, each].append(name)
        return found


class _Matches:
    """The parts of one sort in two epochs, matched without regard to their ids."""

    def __init__(self, sort: Sort, old: list[Part], new: list[Part], renames: Renames) -> None:
        old = [replace(each, within=renames.place(each.within) or each.within) for each in old]
        matcher = Matcher(sort, old, new)
        self.old, self.new = ({each.id: each for each in parts} for parts in (old, new))
        self.now = {old[at].id: new[index].id for index, at in matcher.pairs.items()}
        self.was = {now: name for name, now in self.now.items()}
        self._unmatched = {(each.within, each.text) for each in new if each.id not in self.was}

    def has_twins(self, name: str) -> bool:
        """Whether an old part was left unmatched beside new ones that it cannot be told from."""
        return name not in self.now and (self.old[name].within, self.old[name].text) in self._unmatched

    def follows_its_prose(self, name: str | None) -> bool:
        return name in self.now and not set(_prose(self.old[name])).isdisjoint(_prose(self.new[self.now[name]]))


class _Written(dict[str, str]):
    """The sign of each id that has been asked for, by the id with its prefix."""

    def __init__(self, sign_of: Callable[[_Id], Sign]) -> None:
        self._sign_of = sign_of

    def __missing__(self, name: str) -> str:
        return self.setdefault(name, "".join(self._sign_of(_id(name))))


def _held(visits: Iterable[str], choices: Iterable[Any], sequences: Iterable[str], calls: Iterable[str]) -> list[str]:
    names = {place for place in visits if place.startswith(CHOICE)}
    names.update([CHOICE + each.id for each in choices])
    names.update([PREFIXES["alternatives"] + each for each in sequences], [PREFIXES["calls"] + each for each in calls])
    return sorted(names)


def _id(name: str) -> _Id:
    return next(_Id(sort, name.removeprefix(prefix)) for sort, prefix in PREFIXES.items() if name.startswith(prefix))


def _held_by(stored: StoredProgramState | StoredState | None, previous: object) -> list[_Id]:
    if isinstance(stored, StoredProgramState):
        calls = (each.call for each in stored.frames if each.call)
        return list(map(_id, _held(stored.visits, stored.choices, stored.sequences, calls)))
    return list(_held_in_graph(stored, previous)) if stored and isinstance(previous, GraphUpdater) else []


def _held_in_graph(stored: StoredState, previous: GraphUpdater) -> Iterator[_Id]:
    for node in map(previous.story.nodes.get, (stored.current_node_id, *stored.visited_counts)):
        for choice in node.choices if isinstance(node, ChoiceNode) else ():
            yield _Id("choices", id_in_graph(choice.label.key if choice.label else choice.label_key))
    for name, value in stored.variables.items():
        if name.startswith("next/"):
            yield _Id("alternatives", name.removeprefix("next/"))
        elif name.startswith("return/"):
            yield _Id("calls", str(value))


def _named(which: _Id, renames: Renames) -> str | None:
    """What an old id is here, if it is taken at its word."""
    return {"choices": renames.choice, "alternatives": renames.sequence, "calls": renames.tunnel}[which.sort](
        which.name
    )


def _prose(part: Part) -> tuple[str, ...]:
    return tuple(each for each in part.before or () if not each.startswith(EFFECT))


def _doubt(which: _Id) -> Pinned:
    return Pinned(
        f"the lock file was lost or out of date when this version was built, so the {_NOUNS[which.sort]} "
        f"{quoted(which.name)} may now be another",
        advice="restore the lock file that the earlier version was built with, and build again",
    )
