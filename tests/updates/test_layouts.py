"""The other axis of migration: the layout of a kind's state."""

import json

import pytest

import fateline
from fateline.core.layouts import LayoutStep, upgrade_layout
from fateline.kinds.story import StoryKind
from fateline.storage import MemoryStore
from tests.support import engine_of
from tests.updates.support import DECLARED, Live, harbour


def test_steps_chain_from_the_stored_version_and_leave_their_input_alone():
    steps = [
        LayoutStep("1", renamed={"staff.*.pay": "wage"}, dropped=["weather"]),
        LayoutStep("2", added={"staff.*.wage": 0, "rooms.*.keys": []}),
    ]
    old = {"staff": [{"pay": 3}, {}], "rooms": {"a": {}}, "weather": "wet"}
    before = json.dumps(old)
    assert upgrade_layout(old, "1", steps) == {"staff": [{"wage": 3}, {"wage": 0}], "rooms": {"a": {"keys": []}}}
    assert upgrade_layout(old, "2", steps)["staff"][0] == {"pay": 3, "wage": 0}
    assert (upgrade_layout(old, "4", steps), json.dumps(old)) == (None, before)


@pytest.mark.anyio
async def test_a_session_and_a_save_of_an_older_layout_migrate_on_both_axes_or_stay_intact(monkeypatch):
    def release(*steps, edits=None):
        monkeypatch.setattr(StoryKind, "version", "2.0.0")
        monkeypatch.setattr(StoryKind, "layouts", steps)
        return fateline.Sessions(engine_of(harbour(edits)), persistence=store)

    old = Live(harbour(), persistence=(store := MemoryStore()))
    game = await old.start("work", "drink")
    save_id = (await old.sessions.save_game(game)).save_id
    record = await store.get_session(game)
    for steps, code in (((), "save_requires_migration"), ([LayoutStep("1.0.0", dropped=["turn"])], "migration_failed")):
        with pytest.raises(fateline.SessionError) as refusal:
            await release(*steps).resume_session(game)
        assert (refusal.value.code, await store.get_session(game)) == (code, record)

    sessions = release(LayoutStep("1.0.0", {"turn": "tick"}), LayoutStep("1.1.0", {"tick": "turn"}), edits=DECLARED)
    for each in (game, (await sessions.load_game(save_id)).session_id):
        move = await sessions.submit_action(each, "leave")
        assert [(stat.var, stat.value) for stat in move.scene.view.kind_view.stats] == [("money", 5)]
        assert (move.scene.view.kind_view.turn, move.undo_at) == (3, None)
