"""Makes a game's moves again on another epoch, passing the beats that were put in and skipping those that were cut."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from fateline.core.epochs import FOREVER, Pinned
from fateline.core.kind import History
from fateline.core.reasons import GameError
from fateline.core.state import ActionEntry, Log
from fateline.kinds.story.rules.dice import OPENING, Dice, Rolls
from fateline.kinds.story.rules.updates.board import Board, Reached
from fateline.kinds.story.rules.view import INPUT_PARAM

_MARK = "the choice"
"""Among the rolls, the `Board.mark_of` each move, and whether its menu had no other choice of that id."""
_REMEMBERED = 256
_TRIFLE = 50
_MOST_BEATS, _BEATS_FOR_A_MOVE = 300, 8


class Route(ABC):
    """What a stored game tells of the way that it came. The log has only actions' names, which menus can share."""

    converted_at: int | None = None
    """The entry of the log that later dice do not count."""

    has_its_threads = True
    """Whether a choice that several threads offer stands where it did in the menu, as the log has it."""

    @abstractmethod
    def meant(self, at: Reached, action_id: str, mark: Hashable) -> Any:
        """The open choice that the player took by that name, if it can have been here. It had `mark`, if any."""

    @abstractmethod
    def may_pass(self, at: Reached, choice: Any) -> bool:
        """Whether a menu's only choice can be taken for the player."""

    @abstractmethod
    def may_skip(self, at: Reached, action_id: str) -> bool:
        """Whether a move can have been of a choice that is gone."""

    @abstractmethod
    def has_its_dice(self) -> bool:
        """As `Standing.has_its_dice`."""

    @abstractmethod
    def lacks_values(self) -> bool:
        """Whether the story sets a variable that the game has no value for."""

    @abstractmethod
    def has_arrived(self, at: Reached) -> bool:
        """Whether this is where the game waits."""

    @abstractmethod
    def was_followed(self, at: Reached) -> bool:
        """Whether a replay that has arrived left out nothing that the player did and that is still in the story."""

    def is_all_of(self, at: Reached) -> bool:
        """Whether a replay has nothing that the game lacks, so that no guess on its way can matter."""
        return False


class Replayed(NamedTuple):
    at: Reached
    dice: Dice
    """Those of its last move."""
    has_skipped: bool = False
    had_luck: bool = False
    """Whether it rolled dice that matter, or guessed which of several like choices was meant."""
    spare_beats: int = _MOST_BEATS
    """How many more may be tried, which bounds the cost by the length of the log."""
    has_guessed: bool = False
    """Whether it took one of several like choices by a position that may have changed."""
    was_given_values: bool = False
    """Whether a beat that it passed for the player changed a variable."""


class Verdict(NamedTuple):
    replayed: Replayed | None
    effort: int
    """What judging it has cost, in moves."""

    @contextmanager
    def judging(self) -> Iterator[None]:
        """A game that is refused within this waits as many moves as it cost, unless it cost next to nothing."""
        try:
            yield
        except Pinned as pinned:
            cost = min(pinned.wait + self.effort, FOREVER)
            pinned.wait = cost if cost > _TRIFLE else 0
            raise


class Replayer:
    """It remembers how far recent games got, so that one that stays pinned pays only for its new moves."""

    def __init__(self, board: Board[Any, Any], board_of: Callable[[Any], Board[Any, Any]]) -> None:
        """`board_of` gives the board of another epoch's rules."""
        self._board, self._board_of = board, board_of
        self._known: dict[Hashable, tuple[Log, _Progress]] = {}

    def replay(self, history: History, route: Route, agrees: Callable[[Any], bool]) -> Verdict:
        """A replay that comes to where the game waits, with the rolls that the game had, if there is one.

        The same seed gives other rolls once dice are added or removed, so a replay that rolled is taken on trust only
        if the dice are the same, or its state `agrees` with the game's and gives it nothing.
        Otherwise the rolls are looked up on the game's own epochs. Without those, agreeing is enough.
        """
        progress, moves = self._resumed(history, route), history.log.length
        replayed = _Walk(self._board, history.seed, route, None).finished(progress)
        is_doubtful = replayed.had_luck if replayed else progress.had_luck or not route.has_its_threads
        if not is_doubtful:
            return Verdict(replayed, moves)
        agreeing = replayed if replayed and not replayed.has_guessed and agrees(replayed.at.state) else None
        if agreeing and not route.lacks_values():
            return Verdict(replayed, moves)
        is_plain = route.has_its_threads if replayed is None else not (replayed.has_guessed or replayed.has_skipped)
        if is_plain and route.has_its_dice() and not _has_crossed_epochs(history.log):
            return Verdict(replayed, moves)
        if (rolls := self._rolls_of(history)) is None:
            is_the_game = replayed is not None and route.is_all_of(replayed.at)
            return Verdict(replayed if is_the_game else agreeing, moves)
        walk = _Walk(self._board, history.seed, route, rolls)
        return Verdict(walk.finished(walk.through(walk.begun(), list(history.log))), 3 * moves)

    def _resumed(self, history: History, route: Route) -> "_Progress":
        key = history.seed, history.versions, route.converted_at
        done, progress = self._known.get(key) or (None, None)
        entries, log = [], history.log
        while log is not done and log.last is not None and log.previous is not None:
            entries.append(log.last)
            log = log.previous
        walk = _Walk(self._board, history.seed, route, None)
        if log is not done or progress is None:
            entries = list(history.log)
            progress = walk.through(walk.begun(), entries)
        else:
            progress = walk.through(progress, entries[::-1])
        if len(self._known) >= _REMEMBERED and key not in self._known:
            self._known = {}
        self._known[key] = history.log, progress
        return progress

    def _rolls_of(self, history: History) -> Rolls | None:
        """None if an epoch that the game was played on is missing."""
        if history.past is None:
            return None
        try:
            board, dice = self._board_of(history.past.first_rules()), Dice(history.seed, OPENING)
            state, rolls = board.opening(dice).state, dict(dice.made)
            for entry in history.log:
                if state is None:
                    return None
                if not isinstance(entry, ActionEntry):
                    rules, state = history.past.crossed(entry, state)
                    board = self._board_of(rules)
                elif (choice := board.find(state, entry.action_id)) is not None:
                    dice = board.dice(state, history.seed, entry.seq)
                    if (mark := board.mark_of(state, choice)) is not None:
                        rolls[_MARK, entry.seq] = [mark, _is_alone(board, state, choice)]
                    state = board.move(state, choice, _typed(entry), dice).state
                    rolls |= dice.made
                else:
                    return None
        except GameError:
            return None
        return rolls


class _Progress(NamedTuple):
    replayed: Replayed | None
    had_luck: bool
    """Even if it has failed since."""


class _Walk:
    def __init__(self, board: Board[Any, Any], seed: str, route: Route, rolls: Rolls | None) -> None:
        self._board, self._seed, self._route, self._rolls = board, seed, route, rolls

    def begun(self) -> _Progress:
        dice = Dice(self._seed, OPENING, self._rolls)
        at = self._board.opening(dice)
        return _Progress(None if at.state is None else Replayed(at, dice, had_luck=dice.matter), dice.matter)

    def through(self, progress: _Progress, entries: list[Any]) -> _Progress:
        replayed, had_luck = progress
        for entry in entries:
            if replayed is None:
                break
            if isinstance(entry, ActionEntry):
                replayed = self._after(replayed, entry)
                had_luck |= replayed is not None and replayed.had_luck
        return _Progress(replayed, had_luck)

    def finished(self, progress: _Progress) -> Replayed | None:
        replayed = progress.replayed
        while replayed is not None and not self._route.has_arrived(replayed.at):
            replayed = self._past_a_beat(replayed)
        if replayed is None or (replayed.has_skipped and replayed.was_given_values):
            return None  # That beat may be a choice that has replaced the player's own.
        return replayed if self._route.was_followed(replayed.at) else None

    def _after(self, start: Replayed, entry: ActionEntry) -> Replayed | None:
        route, replayed = self._route, start
        while (choice := self._meant(replayed.at, entry)) is None:
            if (further := self._past_a_beat(replayed)) is None:
                is_gone = route.may_skip(start.at, entry.action_id) and route.may_skip(replayed.at, entry.action_id)
                spare_beats = replayed.spare_beats + _BEATS_FOR_A_MOVE
                return start._replace(has_skipped=True, spare_beats=spare_beats) if is_gone else None
            replayed = further
        is_later = route.converted_at is not None and entry.seq > route.converted_at
        dice = Dice(self._seed, entry.seq, self._rolls, seq=entry.seq - is_later)
        at = self._board.move(replayed.at.state, choice, _typed(entry), dice)
        if at.state is None:
            return None
        is_a_twin = self._rolls is None and self._board.mark_of(replayed.at.state, choice) is not None
        has_guessed = replayed.has_guessed or (is_a_twin and not route.has_its_threads)
        had_luck, spare_beats = replayed.had_luck or dice.matter or is_a_twin, replayed.spare_beats + _BEATS_FOR_A_MOVE
        return Replayed(at, dice, replayed.has_skipped, had_luck, spare_beats, has_guessed, replayed.was_given_values)

    def _meant(self, at: Reached, entry: ActionEntry) -> Any:
        """A choice that had no twin, and has none now, is the same whatever it is offered with."""
        mark, was_alone = (self._rolls or {}).get((_MARK, entry.seq), [None, False])
        choice = self._route.meant(at, entry.action_id, mark)
        if choice is None and was_alone and (other := self._route.meant(at, entry.action_id, None)) is not None:
            return other if _is_alone(self._board, at.state, other) else None
        return choice

    def _past_a_beat(self, replayed: Replayed) -> Replayed | None:
        choices = self._board.open_choices(replayed.at.state)
        if len(choices) != 1 or replayed.spare_beats <= 0 or not self._route.may_pass(replayed.at, choices[0]):
            return None
        dice = replayed.dice.continued()
        at = self._board.move(replayed.at.state, choices[0], None, dice)
        if at.state is None:
            return None
        return replayed._replace(
            at=at,
            dice=dice,
            had_luck=replayed.had_luck or dice.matter,
            spare_beats=replayed.spare_beats - 1,
            was_given_values=replayed.was_given_values or at.state.variables != replayed.at.state.variables,
        )


def _is_alone(board: Board[Any, Any], state: Any, choice: Any) -> bool:
    names = [board.choice_id(state, each) for each in board.open_choices(state)]
    return names.count(board.choice_id(state, choice)) == 1


def _has_crossed_epochs(log: Log) -> bool:
    """Then some of its rolls were made on other dice than its epoch has."""
    return any(not isinstance(entry, ActionEntry) and entry.from_ != entry.to for entry in log)


def _typed(entry: ActionEntry) -> str | None:
    text = (entry.params or {}).get(INPUT_PARAM)
    return text.strip() if isinstance(text, str) else None
