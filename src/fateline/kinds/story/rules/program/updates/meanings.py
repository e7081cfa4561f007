"""Whether the ids that a stored game holds still mean what they meant, which a lost or stale lock file can change.

An id is taken at its word if one lock file gave it in both epochs, and nothing else now stands where it stood.
Otherwise the two epochs are matched as a build would match them. Without the old one, the state's marks must do.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from fateline.kinds.story.rules.matching.matcher import Matcher
from fateline.kinds.story.rules.matching.parts import Part, Sort, prose_before
from fateline.kinds.story.rules.model import ChoiceNode, Story
from fateline.kinds.story.rules.program.linking import Linked
from fateline.kinds.story.rules.program.state import ProgramState, StoredProgramState
from fateline.kinds.story.rules.program.updates.known_ids import Id, KnownIds
from fateline.kinds.story.rules.program.updates.marks import Changed, Marks, held_by
from fateline.kinds.story.rules.program.updates.origins import Origins
from fateline.kinds.story.rules.program.updates.outlines import SORTS, GraphOutline, id_in_graph
from fateline.kinds.story.rules.program.updates.renames import Renames
from fateline.kinds.story.rules.state import StoredState
from fateline.kinds.story.rules.updates.graph_updater import GraphUpdater


class _Comparison(NamedTuple):
    changed: Changed
    doubtful: set[Id]


class Meanings:
    def __init__(self, linked: Linked, strings: Mapping[str, str], origins: Origins) -> None:
        self._ids = KnownIds(linked, strings, origins)
        self._marks, self._has_a_lock = Marks(self._ids), bool(origins.usual)
        self._comparisons: WeakKeyDictionary[Meanings | GraphUpdater, _Comparison] = WeakKeyDictionary()

    def prepare(self) -> None:
        """Works out now the sign of every id."""
        _ = self._ids.by_digest

    def noted(self, state: ProgramState) -> str | None:
        """What a stored state keeps as its `marks`, for when its epoch is missing."""
        return self._marks.written(state) if state.ending_id is None and self._has_a_lock else None

    def changed(
        self,
        stored: StoredProgramState | StoredState | None,
        previous: "Meanings | GraphUpdater | None",
        renames: Renames,
    ) -> Changed:
        """`diff` gives no `stored`. Raises `Pinned` if it is not known what one of the game's ids means."""
        if previous is None:
            return self._marks.changed(stored, renames) if isinstance(stored, StoredProgramState) else {}
        if previous not in self._comparisons:
            self._comparisons[previous] = (
                self._with_program(previous._ids, renames)
                if isinstance(previous, Meanings)
                else self._with_graph(previous, renames)
            )
        changed, doubtful = self._comparisons[previous]
        if stored is None or stored.ending_id is not None:
            return changed
        if isinstance(stored, StoredProgramState) and isinstance(previous, Meanings):
            old = previous._ids
            for each in filter(old.__contains__, map(Id.read, held_by(stored))):
                if each in doubtful:
                    raise each.doubt()
                if self._is_vouched_for(each, old, renames):
                    self._ids.require_no_rival(each, old[each].sign, renames, old.__contains__)
        elif isinstance(stored, StoredState) and isinstance(previous, GraphUpdater):
            for each in filter(doubtful.__contains__, _held_in_graph(stored, previous.story)):
                raise each.doubt()
        return changed

    def _is_vouched_for(self, which: Id, old: KnownIds, renames: Renames) -> bool:
        """Whether the lock file of this build knew the id, or else a `was` tag says what it has become."""
        if which in self._ids:
            return self._ids.origin(which) == old.origin(which)
        return old.origin(which) in self._ids.builds or self._ids.is_declared(which, renames)

    def _with_program(self, old: KnownIds, renames: Renames) -> _Comparison:
        found = _Comparison({}, set())
        for sort in SORTS:
            ids = [Id(sort, name) for name in old.outline.procedures[sort]]
            unknown = [each for each in ids if not self._is_vouched_for(each, old, renames)]
            if not unknown:
                continue
            kept = {each.at_its_word(renames) for each in set(ids).difference(unknown)}
            matches = _Matches(sort, old.outline.parts(sort), self._ids.outline.parts(sort), renames)
            for each in unknown:
                now = matches.now.get(each.name)
                if matches.has_twins(each.name) or (now is not None and now in kept):
                    found.doubtful.add(each)
                    now = None
                if now != each.at_its_word(renames):
                    found.changed.setdefault(sort, {})[each.name] = now
        return found

    def _with_graph(self, previous: GraphUpdater, renames: Renames) -> _Comparison:
        """A graph's scenes are called after its ids, so a game cannot follow one that has passed to something else."""
        found, outline = _Comparison({}, set()), GraphOutline(previous.story, previous.board.strings)
        has_its_lock = bool(renames.migration.menus)
        for sort in SORTS:
            parts = [replace(each, before=prose_before(each)) for each in self._ids.outline.parts(sort)]
            matches = _Matches(sort, *_unsettled(outline.parts(sort), parts), renames)
            for name, old in matches.old.items():
                which, now = Id(sort, name), matches.now.get(name)
                if (named := which.at_its_word(renames)) is None:
                    if not has_its_lock and now is not None and now not in matches.old:
                        found.changed.setdefault(sort, {})[name] = now
                elif (
                    now != named
                    and named in matches.new
                    and set(prose_before(old)).isdisjoint(prose_before(matches.new[named]))
                ):
                    is_lost = not has_its_lock and sort == "choices" and matches.has_twins(name)
                    if is_lost or matches.follows_its_prose(name) or matches.follows_its_prose(matches.was.get(named)):
                        found.doubtful.add(which)
        return found


class _Matches:
    """The parts of one sort in two epochs, matched without regard to their ids."""

    def __init__(self, sort: Sort, old: list[Part], new: list[Part], renames: Renames) -> None:
        old = [replace(each, within=renames.place(each.within) or each.within) for each in old]
        pairs = Matcher(sort, old, new).pairs
        self.old, self.new = ({each.id: each for each in parts} for parts in (old, new))
        self.now = {old[at].id: new[index].id for index, at in pairs.items()}
        self.was = {now: name for name, now in self.now.items()}
        self._unmatched = {(each.within, each.text) for each in new if each.id not in self.was}

    def has_twins(self, name: str) -> bool:
        """Whether an old part was left unmatched beside new ones that it cannot be told from."""
        return name not in self.now and (self.old[name].within, self.old[name].text) in self._unmatched

    def follows_its_prose(self, name: str | None) -> bool:
        if name is None or name not in self.now:
            return False
        return not set(prose_before(self.old[name])).isdisjoint(prose_before(self.new[self.now[name]]))


def _unsettled(old: list[Part], new: list[Part]) -> tuple[list[Part], list[Part]]:
    """Leaves out the parts that have their ids, their words and the prose before them, as do all their twins."""
    olds, news = ({(each.id, each.text): prose_before(each) for each in parts} for parts in (old, new))
    same = {key for key in olds.keys() & news.keys() if olds[key] == news[key] or set(olds[key]) & set(news[key])}
    texts = {text for _, text in (olds.keys() | news.keys()) - same}
    return [each for each in old if each.text in texts], [each for each in new if each.text in texts]


def _held_in_graph(stored: StoredState, story: Story) -> Iterator[Id]:
    for node in map(story.nodes.get, (stored.current_node_id, *stored.visited_counts)):
        yield from (Id("choices", id_in_graph(each)) for each in (node.choices if isinstance(node, ChoiceNode) else ()))
    for name, value in stored.variables.items():
        if name.startswith("next/"):
            yield Id("alternatives", name.removeprefix("next/"))
        elif name.startswith("return/"):
            yield Id("calls", str(value))
