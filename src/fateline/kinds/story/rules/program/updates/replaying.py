"""Makes a game's moves again on a program, with the dice that they had."""

from typing import NamedTuple, Protocol

from fateline.core.kind import Context, History, Step
from fateline.core.state import ActionEntry, Log
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.linking import Block, Linked
from fateline.kinds.story.rules.program.menu import Menu
from fateline.kinds.story.rules.program.player import Failure, Player
from fateline.kinds.story.rules.program.run import Run, Watcher
from fateline.kinds.story.rules.program.state import Pending, ProgramState
from fateline.kinds.story.rules.view import INPUT_PARAM

_REMEMBERED = 256


class Playable(Protocol):
    """What an update uses of a program's rules."""

    linked: Linked
    player: Player
    menu: Menu
    blank: ProgramState

    def resolve(
        self, state: ProgramState, choice: Pending | None, text: str | None, ctx: Context, watcher: Watcher | None
    ) -> Step[ProgramState]: ...


class Replayed(NamedTuple):
    state: ProgramState
    passed: set[str]
    """The choices of its last menu, shown or not."""


class MenuWatcher:
    """Notes the choices that are passed on the way to each menu."""

    def __init__(self) -> None:
        self.menus: list[set[str]] = []
        self._passed: set[str] = set()

    def entered(self, block: Block) -> None:
        return

    def drawn(self, run: Run, site: model.Step, bound: int) -> int:
        assert run.ctx is not None
        return run.ctx.rng.below(bound)

    def offered(self, run: Run, offer: model.Offer, pending: Pending | None) -> None:
        self._passed.add(offer.id)

    def marked(self, run: Run, assertion: int) -> None:
        return

    def stopped(self, run: Run, block: Block) -> None:
        self.menus.append(self._passed)
        self._passed = set()


class Replayer:
    """It remembers how far recent games got, so that one that stays pinned pays only for its new moves."""

    def __init__(self, rules: Playable) -> None:
        self._rules = rules
        self._known: dict[tuple[str, int | None], tuple[Log, Replayed | None]] = {}

    def replay(self, history: History, converted_at: int | None) -> Replayed | None:
        """None if a move cannot be made here."""
        key = history.seed, converted_at
        done, replayed = self._known.get(key) or (None, None)
        entries, log = [], history.log
        while log is not done and log.last is not None and log.previous is not None:
            entries.append(log.last)
            log = log.previous
        entries.reverse()
        if log is not done:
            entries = list(history.log)
            replayed = self._move(self._rules.blank, None, None, Context(history.seed, 0, None, "system:start:0"))
        for entry in entries:
            if replayed is not None and isinstance(entry, ActionEntry):
                is_later = converted_at is not None and entry.seq > converted_at
                replayed = self._take(replayed.state, entry, Context(history.seed, entry.seq - is_later))
        if len(self._known) >= _REMEMBERED and key not in self._known:
            self._known = {}
        self._known[key] = history.log, replayed
        return replayed

    def _take(self, state: ProgramState, entry: ActionEntry, ctx: Context) -> Replayed | None:
        """A choice that has been given a label since is still known by its id."""
        rules, wanted = self._rules, entry.action_id
        by_id = [each for each in state.choices if each.id.rpartition(".")[2] == wanted]
        choice = rules.menu.find(state.choices, wanted) or (by_id[0] if len(by_id) == 1 else None)
        if choice is None or not choice.is_open:
            return None
        text = (entry.params or {}).get(INPUT_PARAM)
        is_asked = rules.linked.choices[choice.id].offer.input is not None
        return self._move(state, choice, text.strip() if is_asked and isinstance(text, str) else None, ctx)

    def _move(self, state: ProgramState, choice: Pending | None, text: str | None, ctx: Context) -> Replayed | None:
        watcher = MenuWatcher()
        try:
            after = self._rules.resolve(state, choice, text, ctx, watcher).state
        except Failure:
            return None
        return Replayed(after, watcher.menus[-1] if watcher.menus and after.ending_id is None else set())
