"""Trying an update on games: those in a database, or some that are played for the purpose."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from fateline.authoring.diffing.report import AdoptionCounts, GameDiff, Pinned
from fateline.content.engine import Engine
from fateline.content.registry import Registry
from fateline.core.campaign import Campaign, Content
from fateline.core.envelope import Head, decode_stored, parse
from fateline.core.epochs import adopted
from fateline.core.reasons import CORE_REASONS, GameError
from fateline.core.rng import Rng
from fateline.core.saves import Loaded, read_save, restore
from fateline.core.state import GameState, Log, UnreadLog
from fateline.sessions.turns import from_records
from fateline.storage.scanning import active_sessions, ended_count, saves_of, turns_of
from fateline.storage.store import SqlStore

_GAMES, _MOVES, _TRIES = 4, 40, 8


class _AdoptionCounter:
    def __init__(self, ended: int = 0) -> None:
        self._outcomes = Counter({"ended": ended})
        self._pinned: Counter[tuple[str, str]] = Counter()

    def add(self, state: GameState, source: Campaign, target: Campaign) -> None:
        if state.status != "active":
            self._outcomes["ended"] += 1
        elif source.digest == target.digest:
            self._outcomes["current"] += 1
        else:
            try:
                adopted(state, source, target)
            except GameError as error:
                self.refuse(error)
            else:
                self.accept()

    def accept(self) -> None:
        self._outcomes["adopt"] += 1

    def refuse(self, error: GameError) -> None:
        self._pinned[error.code, error.detail or CORE_REASONS.get(error.code, error.code).removesuffix(".")] += 1

    def counts(self) -> AdoptionCounts:
        pinned = tuple(Pinned(*cause, count) for cause, count in self._pinned.most_common())
        return AdoptionCounts(self._outcomes["adopt"], pinned, self._outcomes["current"], self._outcomes["ended"])


def try_sample_games(source: Campaign, target: Campaign) -> AdoptionCounts:
    """Try the update at each state of a few games of seeded random moves."""
    count = _AdoptionCounter()
    for state in _sample_states(source):
        count.add(state, source, target)
    return count.counts()


def with_stored_games(
    diffs: Sequence[GameDiff], store: SqlStore, earlier: Sequence[Content], new: Registry
) -> list[GameDiff]:
    """Adds what would become of stored sessions and saves, each in its variant. `earlier` holds their epochs."""
    arriving = new.offers()
    return [_try_stored_games(each, store, earlier, new) if each.campaign_id in arriving else each for each in diffs]


def _try_stored_games(diff: GameDiff, store: SqlStore, earlier: Sequence[Content], new: Registry) -> GameDiff:
    campaign_id = diff.campaign_id
    offer = new.offers()[campaign_id]
    fallback = new.epochs()[campaign_id, offer.versions[0]]

    def add(count: _AdoptionCounter, version: str, profile_id: str | None, load: Callable[[Content], Loaded]) -> None:
        source = next(filter(None, (each.epoch(campaign_id, version) for each in earlier)), None)
        try:
            state = load(Registry.of([source or fallback])).state
        except GameError as error:
            count.refuse(error)
            return
        offered = offer.version_for(offer.assignments(profile_id or state.seed, None))
        if source is None and version != fallback.version:
            count.accept()  # Its epoch is not archived, so loading it has converted it.
        elif offered is None:
            count.refuse(GameError("unknown_campaign", "the game is not in this player's variant"))
        else:
            count.add(state, source or fallback, new.epochs()[campaign_id, offered])

    sessions, saves = _AdoptionCounter(ended_count(store, campaign_id)), _AdoptionCounter()
    for row in active_sessions(store, campaign_id):
        add_with = partial(add, sessions, row.campaign_version, row.profile_id)
        try:
            add_with(partial(_restored, row, None))
        except UnreadLog:
            add_with(partial(_restored, row, store))
    for row in saves_of(store, campaign_id):
        add(saves, row.campaign_version, row.profile_id, partial(read_save, text=row.blob))
    return GameDiff(campaign_id, diff.comparisons, sessions.counts(), saves.counts())


def _restored(row: Any, store: SqlStore | None, content: Content) -> Loaded:
    """A stored session, with its log if the store is given."""
    log = Log(row.log_length)
    if store is not None:
        turns = from_records(turns_of(store, row.session_id, log.length + 1), 0, log.length + 1)
        log = Log.of(turn.entry for turn in turns if turn.entry)
    return restore(content, decode_stored(parse(row.head), Head), log, row.kind_version)


def _sample_states(campaign: Campaign) -> Iterator[GameState]:
    engine = Engine(Registry.of([campaign]))
    for game in range(_GAMES):
        state, rng = engine.create_game(campaign.id, f"sample-{game}").state, Rng("sample", str(game))
        for _ in range(_MOVES):
            if not (moves := engine.moves(state)):
                break
            yield state
            # By action first, or the few moves that pass time would be lost among the many that don't.
            actions = list(dict.fromkeys(move.action_id for move in moves))
            for _ in range(_TRIES):
                action_id = actions[rng.below(len(actions))]
                alike = [move for move in moves if move.action_id == action_id]
                result = engine.submit_action(state, action_id, alike[rng.below(len(alike))].params)
                if result.ok:
                    state = result.state
                    break
