"""Websocket frames: one JSON text message each, `{type, requestId?, payload}`."""

from enum import IntEnum

from fateline.table.protocol.debug import AiTrace
from fateline.table.protocol.replies import ChatReply, Problem
from fateline.table.protocol.requests import Chat, Nothing
from fateline.table.protocol.table import Entry, Member, Snapshot, WatchNotice
from fateline.table.protocol.values import ClientId, Count, Id, Limits, Locale, Strict, Wire


class Close(IntEnum):
    POLICY = 1008
    TOO_LARGE = 1009
    FAILED = 1011
    RESTARTING = 1012
    TOO_SLOW = 1013
    SIGNED_OUT = 4401
    NOT_A_MEMBER = 4404
    SILENT = 4408
    RESYNC = 4409


class Connect(Strict, frozen=True):
    """If this page drives the clock as `clockId`, the clock pauses when the socket closes."""

    protocol: int
    last_seq: Count
    locale: Locale | None = None
    clock_id: Id | None = None


class Typing(Strict, frozen=True):
    active: bool


class _FromClient(Strict, frozen=True, tag_field="type", kw_only=True):
    request_id: ClientId | None = None


class ConnectFrame(_FromClient, frozen=True, tag="play.connect"):
    payload: Connect


class SendChatFrame(_FromClient, frozen=True, tag="play.chat.send"):
    payload: Chat


class SendTypingFrame(_FromClient, frozen=True, tag="play.typing"):
    payload: Typing


class PingFrame(_FromClient, frozen=True, tag="play.ping"):
    payload: Nothing | None = None


ClientFrame = ConnectFrame | SendChatFrame | SendTypingFrame | PingFrame


class Ready(Wire, frozen=True):
    """Entries after the client's `lastSeq` follow; those up to `seq` are backfill."""

    me: Member
    snapshot: Snapshot
    seq: int
    limits: Limits
    watch: WatchNotice | None


class SceneUpdate(Wire, frozen=True):
    """`kept` names parts of `kindView`, such as `catalog` or `map.scenery`, that are unchanged and so left out.

    Copy them from the snapshot that this socket delivered last.
    """

    snapshot: Snapshot
    kept: tuple[str, ...]


class Members(Wire, frozen=True):
    """Everyone who is now typing, or connected."""

    member_ids: tuple[str, ...]


class _FromServer(Wire, frozen=True, tag_field="type", kw_only=True, omit_defaults=True):
    request_id: str | None = None


class ReadyFrame(_FromServer, frozen=True, tag="play.ready"):
    payload: Ready


class EntryFrame(_FromServer, frozen=True, tag="play.entry"):
    payload: Entry


class SceneFrame(_FromServer, frozen=True, tag="play.scene"):
    payload: SceneUpdate


class TypingFrame(_FromServer, frozen=True, tag="play.typing"):
    payload: Members


class PresenceFrame(_FromServer, frozen=True, tag="play.presence"):
    payload: Members


class AiDebugFrame(_FromServer, frozen=True, tag="play.ai_debug"):
    payload: AiTrace


class WatchFrame(_FromServer, frozen=True, tag="play.watch"):
    payload: WatchNotice


class AckFrame(_FromServer, frozen=True, tag="play.ack"):
    payload: ChatReply


class PongFrame(_FromServer, frozen=True, tag="play.pong"):
    payload: Nothing


class ErrorFrame(_FromServer, frozen=True, tag="play.error"):
    payload: Problem


class ResyncFrame(_FromServer, frozen=True, tag="play.resync"):
    payload: Nothing


ServerFrame = (
    ReadyFrame
    | EntryFrame
    | SceneFrame
    | TypingFrame
    | PresenceFrame
    | AiDebugFrame
    | WatchFrame
    | AckFrame
    | PongFrame
    | ErrorFrame
    | ResyncFrame
)
