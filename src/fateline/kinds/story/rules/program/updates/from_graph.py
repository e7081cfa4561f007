"""A game that was stored while its ink compiled to a graph of scenes.

Beside the author's variables, that held ink's own state in variables with a slash in their names. Each was kept only
if the story read it, counts only as far as it told them apart, and none while it had its starting value:

    seen/PLACE       how often a knot, stitch, label or choice was visited
    since/PLACE      choices made since then, and since/ alone for the whole game
    next/ID          where a set of alternatives stood, and dealt/ID/N for a shuffle
    temp/FLOW/NAME   a temp or a parameter. A `ref` held the name of what it stood for
    return/N         the calls of tunnels in progress, innermost first
    offered/CHOICE   whether a choice was passed on the way to its menu, and held/CHOICE/NAME what NAME was then
    earned/ID        whether the tag of an achievement was passed
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import Any

from fateline.core.epochs import Pinned
from fateline.core.findings import quoted
from fateline.core.kind import History
from fateline.core.state import ActionEntry
from fateline.kinds.story.rules.model import Story, Value, exits
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.expressions import constant_of
from fateline.kinds.story.rules.program.linking import Block, Linked
from fateline.kinds.story.rules.program.model import CHOICE, TOP, Expression
from fateline.kinds.story.rules.program.state import Frame, Pending, ProgramState, Temps
from fateline.kinds.story.rules.program.updates import losses
from fateline.kinds.story.rules.program.updates.held import Destination, Held, Sequences, Trial, Visits
from fateline.kinds.story.rules.program.updates.renames import Renames
from fateline.kinds.story.rules.program.values import Ref, typed
from fateline.kinds.story.rules.state import StoredState
from fateline.kinds.story.rules.traversal import closure
from fateline.kinds.story.rules.updates.board import Reached
from fateline.kinds.story.rules.updates.replaying import Replayed

_TRUTHS = ("==", "!=", "<", ">", "<=", ">=", "?", "!?", "&&", "||", "!")


class HeldByGraph(Held):
    def __init__(self, stored: StoredState, to: Destination, previous: Story | None, history: History) -> None:
        """Raises `GameError` if no replay could mend what the update takes away."""
        super().__init__(to, may_be_stuck=previous is None)
        self._previous, self._linked = previous, to.survey.linked
        self._invented: dict[str, dict[str, Value]] = defaultdict(dict)
        assigned = _assigned_in(previous) if previous else None
        for name, value in sorted(stored.variables.items()):
            sort, slash, rest = name.partition("/")
            if slash:
                self._invented[sort][rest] = value
            else:
                self._take_variable(name, value, None if assigned is None else name in assigned)
        self.take_progress(stored.unlocked_achievements, self._invented["earned"], stored.ending_id)
        menu = [] if stored.ending_id else menu_of(stored.current_node_id, self._linked, to.renames)
        if not menu and not stored.ending_id and (previous is not None or "/" not in stored.current_node_id):
            raise losses.menu(stored.current_node_id, None)
        self._take_choices(menu)
        self._require_its_own_calls()
        if self._has_held("temp", "return"):
            self.doubt = self.doubt or Pinned("its choices were offered with other temps than it has now")
        self._take_sequences()
        moves = sum(isinstance(each, ActionEntry) for each in history.log)
        self.turn = max([moves, *self._numbers("since").values()])
        self.converted_at = history.log.length if history.is_logged else None
        self._take_visits()

    def meant(self, at: Reached, action_id: str, mark: Hashable) -> Pending | None:
        """A choice that has been given a label since is still known by its id."""
        by_id = [each for each in at.state.choices if self._is_called(each.id, action_id) and each.is_open]
        return by_id[0] if len(by_id) == 1 else self.to.board.find(at.state, action_id)

    def may_pass(self, at: Reached, choice: Pending) -> bool:
        return self.is_a_beat(at) and all(each.id != choice.id for each in self.choices)

    def may_skip(self, at: Reached, action_id: str) -> bool:
        return not any(self._is_called(name, action_id) for name in self._linked.choices)

    def was_followed(self, at: Reached) -> bool:
        made = (place for place in self.visits if place.startswith(CHOICE))
        return all(place in at.state.visits for place in made)

    def settle_names(self, replayed: Replayed | None) -> None:
        """It kept no names, so a number that is counted from one constant to the next is taken to follow them."""
        super().settle_names(replayed)
        if replayed is not None and not replayed.has_skipped:
            for name in self.differing(replayed.at.state):
                if self.to.constants.is_named(name, now := replayed.at.state.variables[name]):
                    self.variables[name] = now

    def _is_called(self, choice: str, action_id: str) -> bool:
        knot, dot, _ = choice.rpartition(".")
        meant = self.to.renames.choice(knot + dot + action_id)
        return meant == choice if meant else self._linked.choices[choice].name == action_id

    def counts(self, replayed: ProgramState, *, is_faithful: bool) -> tuple[Visits, Sequences]:
        visits, sequences = dict(self.visits), dict(self.sequences)
        seen, since = (self._renamed(sort) for sort in ("seen", "since"))
        for place, (count, turn) in replayed.visits.items():
            if place in visits:
                fits = seen.get(place, 0) <= count and since.get(place, 0) <= self.turn - turn
                is_taken = fits and (is_faithful or not self._is_read(place))
            else:
                is_taken = not self._was_kept(place) if self._previous else is_faithful or not self._is_read(place)
            if is_taken:
                visits[place] = count, turn
        for name, position in replayed.sequences.items():
            step = self._linked.sequences[name]
            if name in sequences:
                is_taken = _stored_position(step, position) == _stored_position(step, sequences[name])
                is_taken |= is_faithful and isinstance(position, int) and position > sequences[name]
            else:
                is_new = name not in self._kept_sequences if self._previous else is_faithful
                is_taken = is_new or not _stored_position(step, position)
            if is_taken:
                sequences[name] = position
        return visits, sequences

    def missing_temps(self, procedure: str, temps: Temps, names: Iterable[str]) -> Temps:
        blanks = {}
        for name in names:
            blank = self._blank(procedure, name)
            if blank is None or name in self._linked.program.procedures[procedure].refs:
                raise losses.temp(name, procedure)
            blanks[name] = blank
        return blanks

    def menu_despite_effects(self, found: list[Pending], procedures: Iterable[str]) -> list[Pending] | None:
        """The graph noted whatever could change between passing a choice and showing it."""
        is_noted = any(name.split("/")[1:2] not in (["next"], ["dealt"]) for name in self._invented["held"])
        return None if is_noted or self._offered != {each.id for each in found} & self._flagged(found) else found

    def likeliest(self, trials: list[Trial]) -> list[Trial]:
        """A choice that only some ways to the menu pass was noted if it was offered, so the shortest way is meant."""
        menu = {each.id for each in self.choices}
        last = self._linked.choices[self.choices[-1].id].source.procedure
        is_whole = len({self._linked.choices[name].source.procedure for name in menu}) > 1
        trials = [
            each
            for each in trials
            if menu & each.passed and self._offered <= each.passed and (each.state.place == last or not is_whole)
        ]
        fewest = min((len(each.passed & menu) for each in trials), default=0)
        return [each for each in trials if len(each.passed & menu) == fewest]

    def is_sure_of_temps(self) -> bool:
        sources = (self._linked.choices[each.id].source for each in self.choices)
        is_changing = any(start.has_effects for source in sources for start in self.to.menu_starts.within(source))
        return not is_changing and not self._has_held("temp", "return")

    def _has_held(self, *sorts: str) -> bool:
        return any(name.partition("/")[2].partition("/")[0] in sorts for name in self._invented["held"])

    @cached_property
    def _offered(self) -> set[str]:
        return set(filter(None, map(self.to.renames.choice, self._invented["offered"])))

    def _flagged(self, found: list[Pending]) -> set[str]:
        """The choices that may have had a note of whether they were offered."""
        if self._previous is not None:
            names = (name.removeprefix("offered/") for name in self._previous.variables if name.startswith("offered/"))
            return set(filter(None, map(self.to.renames.choice, names)))
        return {each.id for each in found if self._linked.choices[each.id].offer.test is not True} | self._offered

    def _take_variable(self, old_name: str, value: Any, was_assigned: bool | None) -> None:
        name, survey = self.name_of(old_name), self.to.survey
        if name is None or was_assigned is False or not self.follow_name(name, value, None):
            return
        initial, fits = constant_of(self._linked.program.variables[name].initial, self._linked.lists), True
        if isinstance(value, str) and name in survey.typed and value != initial:
            value = typed(value)
        else:
            fits = _is_like(value, initial) and (not isinstance(value, str) or value in survey.strings)
        self.take_variable(name, value, is_earned=bool(was_assigned) or name in survey.assigned, fits=fits)

    def _numbers(self, sort: str) -> dict[str, int]:
        return {name: value for name, value in self._invented[sort].items() if isinstance(value, int) and value >= 0}

    def _renamed(self, sort: str) -> dict[str | None, int]:
        return {self.to.renames.place(name): value for name, value in self._numbers(sort).items()}

    def _take_visits(self) -> None:
        seen, since = self._numbers("seen"), self._numbers("since")
        visits = {
            place: (seen.get(place) or 1, self.turn - since.get(place, self.turn))
            for place in seen | since
            if place != TOP and (seen.get(place) or place in since)
        }
        counted = [name for name in self._counters if not name.startswith(CHOICE)]
        self.take_visits(visits, counted if self._previous else None)
        if self._previous is not None:
            unknown = min((place for place in self.to.survey.counted if not self._was_kept(place)), default=None)
            if unknown is not None and self._is_old(unknown):
                self.doubt = self.doubt or Pinned(f"its visits to {quoted(unknown)} were not counted")

    @cached_property
    def _counters(self) -> list[str]:
        names = self._previous.variables if self._previous else ()
        return [name.partition("/")[2] for name in names if name.startswith(("seen/", "since/")) and name != "since/"]

    @cached_property
    def _kept_places(self) -> set[str | None]:
        return set(map(self.to.renames.place, self._counters))

    @cached_property
    def _kept_sequences(self) -> set[str | None]:
        names = (name.split("/") for name in (self._previous.variables if self._previous else ()))
        return {self.to.renames.sequence(parts[1]) for parts in names if parts[0] in ("next", "dealt") and parts[1:]}

    def _was_kept(self, place: str) -> bool:
        return place in self._kept_places

    def _is_old(self, place: str) -> bool:
        """Whether the graph had scenes that were called after a place."""
        anchors = {name.partition("/")[0] for name in (self._previous.nodes if self._previous else ())}
        return any(place in (self.to.renames.place(each), self.to.renames.place(CHOICE + each)) for each in anchors)

    def _is_read(self, place: str) -> bool:
        choice = self._linked.choices.get(place.removeprefix(CHOICE)) if place.startswith(CHOICE) else None
        return place in self.to.survey.counted or (choice is not None and choice.offer.once)

    def _take_sequences(self) -> None:
        positions = self._numbers("next")
        for name, before in self._numbers("held").items():
            # In a label, this tells a last alternative that was shown from one that is only due.
            sequence = name.partition("/next/")[2]
            step = self._linked.sequences.get(self.to.renames.sequence(sequence) or "")
            if step and before == step.count - 1 and _stored_position(step, before + 1) == positions.get(sequence, 0):
                positions[sequence] = before + 1
        for name, position in positions.items():
            self.take_sequence(name, position)
        dealt: dict[str, list[int]] = defaultdict(list)
        for card in self._invented["dealt"]:
            if found := re.fullmatch(r"(.+)/([0-9]{1,6})", card):
                dealt[found[1]].append(int(found[2]))
        for name, cards in dealt.items():
            self.take_sequence(name, tuple(sorted(cards)))

    def _take_choices(self, menu: list[str]) -> None:
        linked, calls = self._linked, self._invented["return"]
        names = [str(calls[level]) for level in map(str, reversed(range(len(calls)))) if level in calls]
        found = [self.to.renames.tunnel(name) for name in names]
        if None in found:
            self.doubt = self.doubt or losses.call(names[found.index(None)])
        callers = [linked.tunnels[call].procedure for call in found if call]
        stack = tuple(Frame(call, self._temps(linked.tunnels[call].procedure, callers)) for call in found if call)
        for name in menu:
            procedure = linked.choices[name].source.procedure
            self.choices.append(Pending(name, None, True, self._temps(procedure, [*callers, procedure]), stack))

    def _require_its_own_calls(self) -> None:
        """A first lock file cannot tell calls of a tunnel apart by their arguments, but the game can."""
        linked = self._linked
        for call, _ in self.choices[0].stack if self.choices else ():
            own = linked.tunnels[call].exit
            if isinstance(own, model.Tunnel) and isinstance(own.to, str) and own.to in linked.program.procedures:
                held = [self._stored_temps.get((own.to, name)) for name in linked.program.procedures[own.to].parameters]
                calls = (block.exit for block in linked.tunnels.values() if isinstance(block.exit, model.Tunnel))
                fitting = [each for each in calls if each.to == own.to and _are_given(held, each.args)]
                if fitting and own not in fitting and not any(isinstance(each, list) for each in own.args):
                    raise losses.call(call)

    def _temps(self, procedure: str, frames: list[str]) -> Temps:
        temps: Temps = {}
        for (owner, name), value in self._stored_temps.items():
            if owner == procedure and name in self._linked.program.procedures[procedure].refs:
                temps |= {name: ref} if (ref := self._ref(str(value), frames)) else {}
            elif owner == procedure or (owner == TOP and (procedure, name) not in self._stored_temps):
                temps[name] = value
        return temps

    @cached_property
    def _stored_temps(self) -> dict[tuple[str | None, str], Value]:
        names = ((*name.partition("/"), value) for name, value in self._invented["temp"].items())
        found = ((self.to.renames.place(flow), name, value) for flow, _, name, value in names)
        renames = self.to.renames.migration.temp_map
        return {(flow, renames.get(flow or TOP, {}).get(name, name)): value for flow, name, value in found}

    def _ref(self, target: str, frames: list[str]) -> Ref | None:
        if not target.startswith("temp/"):
            name = self.to.renames.variable(target)
            return Ref(name) if name is not None and name in self._linked.program.variables else None
        flow, _, name = target.removeprefix("temp/").partition("/")
        owner = self.to.renames.place(flow)
        return Ref(name, frames.index(owner)) if owner is not None and owner in frames else None

    def _blank(self, procedure: str, name: str) -> Value | None:
        """The starting value of a temp, which depended on its type."""
        if self._previous is None:
            return next(_blanks(self._linked, procedure, name), 0)
        for each, variable in self._previous.variables.items():
            parts = each.split("/")
            if parts[0] == "temp" and parts[2:] == [name] and self.to.renames.place(parts[1]) in (procedure, TOP):
                blank: Value = variable.initial
                return blank
        return None


def _assigned_in(story: Story) -> set[str]:
    ways = [way for node in story.nodes.values() for way, _ in exits(node)]
    return {effect.var for way in ways for effect in way.effects} | {getattr(way, "input", None) or "" for way in ways}


def menu_of(scene: str, linked: Linked, renames: Renames) -> list[str]:
    """Choices of a graph's scene. Without a lock file, it was called after its first choice or the place above."""
    if scene in renames.migration.menus:
        return list(renames.migration.menus[scene])
    name = re.sub(r"-[0-9]+$", "", scene)
    if name.endswith(".menu") and (choice := renames.choice(name.removesuffix(".menu"))):
        return [choice]
    if (place := renames.place(name)) not in linked.places:
        return []
    start = linked.places[place]

    def labelled(block: Block) -> list[str]:
        return [step.id for step in block.steps if isinstance(step, model.Offer) and step.label is not None]

    def onward(block: Block) -> list[Block]:
        following = [*linked.destinations(block), *filter(None, [block.after])]
        return [each for each in following if each.procedure == start.procedure and each.place is None]

    found = {name for block in closure([start], onward) for name in labelled(block)}
    return [name for name in linked.choices if name in found]


def _stored_position(step: model.Next, position: Any) -> Any:
    if isinstance(position, tuple):
        return position
    return position % step.count if step.manner == "cycle" else min(position, step.count - (step.manner != "once"))


def _are_given(held: list[Value | None], arguments: tuple[Expression, ...]) -> bool:
    """A graph left out a parameter that had its type's blank value."""
    return all(given == value or (value is None and not given) for value, given in zip(held, arguments, strict=True))


def _is_like(value: Value, initial: object) -> bool:
    """A graph held truths as numbers where a variable was given both."""
    return isinstance(initial, str) if isinstance(value, str) else isinstance(initial, (type(value), bool, float))


def _blanks(linked: Linked, procedure: str, name: str) -> Iterator[Value]:
    """The starting value for each expression of a known type that a temp is given."""
    parameters = linked.program.procedures[procedure].parameters
    for block, each in linked.instructions():
        given: Expression = None
        if isinstance(each, model.Assign) and each.holder[1] == name and block.procedure in (procedure, TOP):
            given = each.value
        elif name in parameters and getattr(each, "to", None) == procedure:
            given = getattr(each, "args")[parameters.index(name)]  # noqa: B009
        if isinstance(given, list) and given[0] == "var":
            given = linked.program.variables[given[1]].initial
        if isinstance(given, bool) or (isinstance(given, list) and given[0] in _TRUTHS):
            yield False
        elif isinstance(given, int | str):
            yield type(given)()
