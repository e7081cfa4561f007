"""All thirteen operations, in any order and with failing writes, against a model that knows only the engine."""

import asyncio
import itertools
from dataclasses import dataclass, field
from types import SimpleNamespace

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import fateline
from fateline import to_wire
from fateline.storage import MemoryStore
from tests.storage.support import TABLES
from tests.support import engine_of, harbour

pytestmark = pytest.mark.slow

ENGINE = engine_of(harbour(), ids=SimpleNamespace(new_game_id=lambda: "game"))
PROFILES = st.sampled_from(["ann", "bob"])
ACTIONS = st.sampled_from(["work", "work", "wander", "wander", "sail", "sail", "tunnel", "nonsense"])
PICKS = st.integers(0, 20)
# A write is "lost" when it never lands, and "unheard" when it lands but its answer does not come back.
FAULTS = st.sampled_from([None, None, None, "lost", "unheard"])


class Faulty:
    """A store whose writes fail as `fault` says."""

    fault = None

    def __init__(self, store):
        self._store = store

    def __getattr__(self, name):
        method = getattr(self._store, name)

        async def failing(*arguments):
            if self.fault == "unheard":
                await method(*arguments)
            raise OSError(self.fault)

        return failing if self.fault and name.startswith(("put_", "delete_")) else method


class Counting:
    """A clock and record ids that the model can foresee."""

    def __init__(self):
        self._count = itertools.count()

    def now(self):
        self.time = f"{next(self._count):08}"
        return self.time

    def new_session_id(self):
        self.id = f"id-{next(self._count)}"
        return self.id

    new_save_id = new_session_id


@dataclass
class Played:
    profile_id: str | None
    results: list
    """The opening and each accepted move."""
    revision: int = 0

    @property
    def state(self):
        return self.results[-1].state


@dataclass
class Model:
    sessions: dict = field(default_factory=dict)
    saves: dict = field(default_factory=dict)
    last_played: dict = field(default_factory=dict)
    earners: set = field(default_factory=set)
    sailors: set = field(default_factory=set)


class Machine(RuleBasedStateMachine):
    def __init__(self, store, run):
        super().__init__()
        self.store, self.run, self.model, self.counting = store, run, Model(), Counting()
        self.records, self.profiles = Faulty(store), Faulty(store)

    def layer(self, store, profiles, cache_limit):
        ports = {"clock": self.counting, "record_ids": self.counting, "cache_limit": cache_limit}
        return fateline.Sessions(ENGINE, persistence=store, profiles=profiles, **ports)

    def pick(self, table, number):
        return list(table.items())[number % len(table)]

    def refused(self, call):
        with pytest.raises(fateline.SessionError) as caught:
            self.run(call)
        return caught.value.code

    def write(self, call, fault, is_read_back=True):
        """What the call returned, or None if it failed as it had to."""
        self.records.fault = fault
        try:
            if fault is None or (fault == "unheard" and is_read_back):
                return self.run(call)
            assert self.refused(call) == "storage_failure"
            return None
        finally:
            self.records.fault = None

    def open(self, call, fault, profile_id, results):
        handle = self.write(call, fault)
        if fault != "lost":
            self.model.sessions[self.counting.id] = Played(profile_id, results)
            self.model.last_played[profile_id] = self.counting.id
        if handle:
            assert (handle.session_id, handle.revision) == (self.counting.id, 0)
            self.assert_shows(handle, results[-1])

    def assert_shows(self, answer, result):
        assert to_wire(answer.scene) == to_wire(ENGINE.scene(result.state))
        assert to_wire(answer.passages) == to_wire(result.passages)
        assert answer.action_count == len(result.state.log)

    @initialize(cache_limit=st.sampled_from([1, 100]))
    def begin(self, cache_limit):
        self.restart(cache_limit)
        self.create_session("ann", "s", None)

    @rule(cache_limit=st.sampled_from([0, 1, 100]))
    def restart(self, cache_limit):
        self.sessions = self.layer(self.records, self.profiles, cache_limit)

    @rule(profile_id=st.none() | PROFILES, seed=st.sampled_from("st"), fault=FAULTS)
    def create_session(self, profile_id, seed, fault):
        call = self.sessions.create_session("harbour", seed, profile_id=profile_id)
        self.open(call, fault, profile_id, [ENGINE.create_game("harbour", seed=seed)])

    @rule(number=PICKS, moves=st.lists(st.tuples(ACTIONS, FAULTS, FAULTS), min_size=1, max_size=4))
    def submit_action(self, number, moves):
        for move in moves:
            self.submit(*self.pick(self.model.sessions, number), *move)

    def submit(self, session_id, played, action, fault, profile_fault):
        expected = ENGINE.submit_action(played.state, action)
        self.profiles.fault = profile_fault
        move = self.write(self.sessions.submit_action(session_id, action), fault if expected.ok else None)
        self.profiles.fault = None
        if expected.ok and fault != "lost":
            played.results.append(expected)
            played.revision += 1
            self.model.last_played[played.profile_id] = session_id
        if move is None:
            return
        assert (move.ok, move.error, move.revision) == (expected.ok, expected.error, played.revision)
        self.assert_shows(move, expected)
        # Every first move earns the achievement. What a profile's store loses is written when it is next read.
        if move.ok:
            if action == "sail" or len(played.results) == 2:
                self.model.earners.add(played.profile_id)
            if action == "sail":
                self.model.sailors.add(played.profile_id)

    @rule(number=PICKS, off_by=st.sampled_from([-1, 1]))
    def submit_on_another_revision(self, number, off_by):
        session_id, played = self.pick(self.model.sessions, number)
        call = self.sessions.submit_action(session_id, "work", expected_revision=played.revision + off_by)
        assert self.refused(call) == "concurrent_modification"

    @rule(number=PICKS, action=ACTIONS)
    def preview_action(self, number, action):
        session_id, played = self.pick(self.model.sessions, number)
        preview, expected = (
            self.run(self.sessions.preview_action(session_id, action)),
            ENGINE.submit_action(played.state, action),
        )
        assert (preview.ok, preview.revision) == (expected.ok, played.revision)
        assert to_wire(preview.scene) == to_wire(ENGINE.scene(expected.state))

    @rule(number=PICKS)
    def resume_session_get_scene_get_view_and_get_strings(self, number):
        session_id, played = self.pick(self.model.sessions, number)
        handle = self.run(self.sessions.resume_session(session_id, transcript=True))
        self.assert_shows(handle, played.results[-1])
        assert [turn.passages for turn in handle.transcript] == [result.passages for result in played.results]
        assert to_wire(self.run(self.sessions.get_scene(session_id))) == to_wire(ENGINE.scene(played.state))
        assert to_wire(self.run(self.sessions.get_view(session_id))) == to_wire(ENGINE.view(played.state))
        strings = self.run(self.sessions.get_strings(session_id))
        assert ("Dice roll." in strings.values()) == any(result.passages for result in played.results)
        assert "MARKER" not in str(strings)

    @rule(number=PICKS, at=st.integers(0, 3), fault=FAULTS)
    def branch_session(self, number, at, fault):
        session_id, played = self.pick(self.model.sessions, number)
        call = self.sessions.branch_session(session_id, at)
        if at >= len(played.results):
            assert self.refused(call) == "invalid_branch_point"
        else:
            self.open(call, fault, played.profile_id, played.results[: at + 1])

    @rule(number=PICKS, fault=FAULTS)
    def save_game(self, number, fault):
        session_id, played = self.pick(self.model.sessions, number)
        self.write(self.sessions.save_game(session_id), fault, is_read_back=False)
        if fault == "lost":
            assert self.refused(self.sessions.load_game(self.counting.id)) == "unknown_save"
        else:
            self.model.saves[self.counting.id] = (self.counting.time, Played(played.profile_id, played.results[:]))

    @precondition(lambda self: self.model.saves)
    @rule(number=PICKS, fault=FAULTS)
    def load_game(self, number, fault):
        save_id, (_, played) = self.pick(self.model.saves, number)
        self.open(self.sessions.load_game(save_id), fault, played.profile_id, played.results[:])

    @precondition(lambda self: self.model.saves)
    @rule(number=PICKS, profile_id=PROFILES, stale=st.booleans(), fault=FAULTS)
    def delete_save(self, number, profile_id, stale, fault):
        save_id, (saved_at, played) = self.pick(self.model.saves, number)
        call = self.sessions.delete_save(profile_id, save_id, "long ago" if stale else saved_at)
        if profile_id != played.profile_id:
            assert self.refused(call) == "unknown_save"
        elif stale:
            assert self.refused(call) == "concurrent_modification"
        else:
            self.write(call, fault, is_read_back=False)
            if fault != "lost":
                del self.model.saves[save_id]

    @invariant()
    def list_saves_and_list_campaigns_agree_with_the_model(self):
        model = self.model
        for profile_id in ("ann", "bob"):
            own = [save_id for save_id, (_, played) in model.saves.items() if played.profile_id == profile_id]
            assert [save.save_id for save in self.run(self.sessions.list_saves(profile_id))] == own[::-1]
            (game,) = self.run(self.sessions.list_campaigns(profile_id)).campaigns
            last = model.last_played.get(profile_id)
            assert game.resume_session_id == (last if last and model.sessions[last].state.status == "active" else None)
            assert len(game.achievements) == (profile_id in model.earners)
            assert game.progress.discovered == (profile_id in model.sailors)

    @invariant()
    def another_process_would_find_what_the_model_holds(self):
        # Asking the layer under test would refresh its cache, and so hide a stale one.
        other = self.layer(self.store, self.store, 0)
        for session_id, played in self.model.sessions.items():
            handle = self.run(other.resume_session(session_id))
            assert handle.revision == played.revision
            self.assert_shows(handle, played.results[-1])


def explore(new_store, examples):
    with asyncio.Runner() as runner:
        options = settings(max_examples=examples, stateful_step_count=30)
        run_state_machine_as_test(lambda: Machine(new_store(), runner.run), settings=options)


def test_the_operations_agree_with_the_model_in_memory():
    explore(MemoryStore, 60)


def test_the_operations_agree_with_the_model_on_each_database(store):
    def emptied():
        names = (*TABLES, "fateline_logs")
        store.database.write_blocking(lambda each: [each.exec_driver_sql(f"DELETE FROM {name}") for name in names])
        return store

    explore(emptied, 15)
