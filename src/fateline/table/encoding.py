"""Builds snapshots, and encodes each scene frame once for all sockets that share a language and a previous scene."""

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from fateline.core.results import wire_bytes
from fateline.core.scene import Scene as LazyScene
from fateline.sessions.results import SessionHandle
from fateline.table.protocol.frames import SceneFrame, SceneUpdate
from fateline.table.protocol.table import Scene, Snapshot, View
from fateline.table.store.records import TableRecord

_LARGE_VIEW, _LARGE_PART = 2048, 128
_fields = msgspec.json.Decoder(dict[str, Raw]).decode


def scene_of(scene: LazyScene) -> Scene:
    seen = scene.view
    view = View(seen.game_id, seen.status, seen.kind_view)
    return Scene(scene.game_id, scene.status, scene.body, scene.actions, view)


def snapshot_of(table: TableRecord, handle: SessionHandle) -> Snapshot:
    return Snapshot(
        table_id=table.table_id,
        stamp=table.stamp,
        scene_seq=table.scene_seq,
        session_id=handle.session_id,
        campaign_id=handle.campaign_id,
        kind_id=handle.kind_id,
        scene=scene_of(handle.scene),
        passages=handle.passages,
        messages=handle.messages,
        achievements=handle.achievements,
        action_count=handle.action_count,
        move_count=handle.move_count,
        undo_at=handle.undo_at,
        sealed=handle.sealed,
        members=table.members,
        settings=table.settings,
        clock=table.clock,
        closed=table.closed,
    )


class EncodedSnapshot:
    """A snapshot, with its view encoded part by part so that the parts a socket already has can be left out."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.stamp = snapshot.stamp
        self._view = Raw(wire_bytes(snapshot.scene.view.kind_view))
        self.snapshot = _with_view(snapshot, self._view)
        self._parts = _split(self._view) if len(self._view) >= _LARGE_VIEW else {}
        self._inner = {name: _split(part) for name, part in self._parts.items() if len(part) >= _LARGE_PART}
        self._frames: dict[tuple[str, ...], str] = {}

    def frame_after(self, shown: "EncodedSnapshot | None") -> str:
        """The `play.scene` frame for a socket whose last snapshot was `shown`."""
        kept = self._shared_with(shown) if shown and self._parts else ()
        if kept not in self._frames:
            snapshot = _with_view(self.snapshot, self._without(kept)) if kept else self.snapshot
            self._frames[kept] = wire_bytes(SceneFrame(SceneUpdate(snapshot, kept))).decode()
        return self._frames[kept]

    def _shared_with(self, shown: "EncodedSnapshot") -> tuple[str, ...]:
        kept = []
        for name, inner in self._inner.items():
            if self._parts[name] == shown._parts.get(name):
                kept.append(name)
            elif before := shown._inner.get(name):
                same = (key for key, part in inner.items() if len(part) >= _LARGE_PART and part == before.get(key))
                kept += (f"{name}.{key}" for key in same if "." not in key)
        return tuple(kept)

    def _without(self, kept: tuple[str, ...]) -> dict[str, object]:
        view: dict[str, object] = {name: part for name, part in self._parts.items() if name not in kept}
        for name in {path.partition(".")[0] for path in kept if "." in path}:
            view[name] = {key: part for key, part in self._inner[name].items() if f"{name}.{key}" not in kept}
        return view


def _split(encoded: Raw) -> dict[str, Raw]:
    return _fields(encoded) if memoryview(encoded)[0] == ord("{") else {}


def _with_view(snapshot: Snapshot, kind_view: object) -> Snapshot:
    scene = snapshot.scene
    return replace(snapshot, scene=replace(scene, view=replace(scene.view, kind_view=kind_view)))
