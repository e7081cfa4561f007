"""From the session API's results to the protocol's replies. It is pure, so the static export runs it in a browser."""

from collections.abc import Sequence

from fateline.core.scene import Scene as LazyScene
from fateline.sessions.results import Catalog, MoveResult, SaveSummary, SessionHandle
from fateline.table.protocol.replies import ActionReply, Outcome, PreviewReply, Shelf, Story, TableSummary
from fateline.table.protocol.table import Acted, Clock, Member, Person, Scene, Settings, Snapshot, View, WatchNotice

PAUSED = Clock(0, None, None)
STARTING_SETTINGS = Settings(allow_preview=False, debug_for_players=False)
CLOCKED_KIND = "world-graph"
TICK = "advance_ticks"
"""The action that a world's clock submits, with the parameter `ticks`."""
_PLACEMENT = "build"
_STORY_PAGE, _LONGEST_STORY_PAGE = 200, 1000


def scene_of(scene: LazyScene) -> Scene:
    view = scene.view
    return Scene(
        scene.game_id, scene.status, scene.body, scene.actions, View(view.game_id, view.status, view.kind_view)
    )


def snapshot_of(
    handle: SessionHandle,
    *,
    table_id: str,
    stamp: int,
    scene_seq: int,
    members: tuple[Member, ...],
    settings: Settings = STARTING_SETTINGS,
    clock: Clock = PAUSED,
    closed: bool = False,
) -> Snapshot:
    return Snapshot(
        table_id=table_id,
        stamp=stamp,
        scene_seq=scene_seq,
        session_id=handle.session_id,
        campaign_id=handle.campaign_id,
        kind_id=handle.kind_id,
        scene=scene_of(handle.scene),
        passages=handle.passages,
        messages=handle.messages,
        achievements=handle.achievements,
        action_count=handle.action_count,
        undo_at=handle.undo_at,
        sealed=handle.sealed,
        members=members,
        settings=settings,
        clock=clock,
        closed=closed,
    )


def story_page(handle: SessionHandle, before_action_count: int | None = None, limit: int | None = None) -> Story:
    """The newest turns below `before_action_count`. `handle` comes from `resume_session(transcript=True)`."""
    size = story_size(limit)
    turns = handle.transcript or ()
    if before_action_count is not None:
        turns = tuple(turn for turn in turns if turn.action_count < before_action_count)
    return Story(handle.session_id, turns[-size:], len(turns) > size)


def story_size(limit: int | None) -> int:
    return _STORY_PAGE if limit is None or limit < 1 else min(limit, _LONGEST_STORY_PAGE)


def acted(before: SessionHandle, action_id: str, move: MoveResult) -> Acted:
    """The log's notice of an accepted move, with the label that the action had on the scene it was chosen from."""
    label = next((action.label for action in before.scene.actions if action.id == action_id), action_id)
    if before.kind_id == "simulation" and action_id in ("plan.add", "plan.remove"):
        label = ": ".join([label, *_replanned(before, move, added=action_id == "plan.add")])
    return Acted(action_id, label, move.action_count)


def _replanned(before: SessionHandle, move: MoveResult, *, added: bool) -> list[str]:
    """The label of the entry that a plan gained or lost, without which every edit would read the same."""
    planned = move.scene.view.kind_view.plan.actions
    if added:
        return [entry.label for entry in planned[-1:]]
    kept = {entry.id for entry in planned}
    return [entry.label for entry in before.scene.view.kind_view.plan.actions if entry.id not in kept]


def outcome_of(move: MoveResult) -> Outcome:
    return Outcome(move.ok, move.error, move.passages, move.messages, move.changes, move.achievements)


def action_reply(outcome: Outcome, seq: int | None, snapshot: Snapshot, *, duplicate: bool = False) -> ActionReply:
    told = outcome.passages, outcome.messages, outcome.changes, outcome.achievements
    return ActionReply(outcome.ok, outcome.error, *told, seq, duplicate, snapshot)


def preview_reply(move: MoveResult, *, with_scene: bool) -> PreviewReply:
    told = move.passages, move.messages, move.changes, move.achievements
    return PreviewReply(move.ok, move.error, *told, scene_of(move.scene) if with_scene else None)


def may_preview(settings: Settings, kind_id: str, action_id: str) -> bool:
    """A placement draws nothing at random, so its preview gives nothing away."""
    return settings.allow_preview or (kind_id, action_id) == (CLOCKED_KIND, _PLACEMENT)


def shelf_of(
    me: Person,
    catalog: Catalog,
    saves: Sequence[SaveSummary],
    tables: Sequence[TableSummary],
    *,
    sealed: bool = False,
    watch: WatchNotice | None = None,
) -> Shelf:
    locales = {campaign.campaign_id: campaign.locales for campaign in catalog.campaigns}
    return Shelf(tuple(tables), me, catalog.campaigns, tuple(saves), locales, sealed, watch)
