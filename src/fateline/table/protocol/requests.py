"""Request bodies and query strings."""

from typing import Annotated

from msgspec import Meta

from fateline.table.protocol.values import ClientId, Count, GuestRole, Id, Locale, Name, Params, Strict, Text, Wire

_DAY = 24 * 60 * 60


class LocaleQuery(Wire, frozen=True):
    locale: Locale | None = None


class DeleteSaveQuery(Wire, frozen=True):
    saved_at: Text


class HistoryQuery(Wire, frozen=True):
    before_seq: int | None = None
    limit: int | None = None


class StoryQuery(LocaleQuery, frozen=True):
    before_action_count: int | None = None
    limit: int | None = None


class AiTurnsQuery(Wire, frozen=True):
    before: Id | None = None
    limit: int | None = None


class Nothing(Strict, frozen=True):
    """`{}`, or no body at all."""


class NewSession(Strict, frozen=True):
    campaign_id: Text
    seed: Text | None = None


class ResumeSession(Strict, frozen=True):
    transcript: bool = False


class Move(Strict, frozen=True):
    action_id: Annotated[str, Meta(max_length=4096)]
    params: Params | None = None


class SessionMove(Move, frozen=True):
    expected_revision: Count | None = None


class NewSave(Strict, frozen=True):
    name: Text | None = None


class NewBranch(Strict, frozen=True):
    at_action_count: Count


class NewGuest(Strict, frozen=True):
    """A browser gets a cookie. A program asks for `bearer`, and gets a token instead."""

    name: Name | None = None
    bearer: bool = False


class Named(Strict, frozen=True):
    name: Name


class Handoff(Strict, frozen=True):
    table_id: str
    grant: str


class InviteCode(Strict, frozen=True):
    code: Text


class NewTable(Strict, frozen=True):
    """Give one of `campaignId` (a new game), `sessionId` (continue; its open table is reused) and `saveId`."""

    campaign_id: Text | None = None
    session_id: Id | None = None
    save_id: Id | None = None
    seed: Text | None = None
    allow_preview: bool = False


class TableMove(Move, frozen=True, kw_only=True):
    """`sceneSeq` is that of the snapshot acted on. An AI names its seat in `run`."""

    client_id: ClientId
    scene_seq: Count
    run: Id | None = None


class TablePreview(Move, frozen=True):
    """Without `scene`, the reply leaves out the scene that would follow, which may be large."""

    scene: bool = False


class Chat(Strict, frozen=True):
    client_id: ClientId
    body: str


class Restart(Strict, frozen=True):
    scene_seq: Count


class TableLoad(Restart, frozen=True):
    save_id: Id


class TableBranch(Restart, frozen=True):
    at_action_count: Count


class NewInvite(Strict, frozen=True):
    role: GuestRole = "player"
    uses: Annotated[int, Meta(ge=1, le=1000)] = 10
    expires_in_seconds: Annotated[int, Meta(ge=1, le=30 * _DAY)] = 7 * _DAY


class SettingsChange(Strict, frozen=True):
    allow_preview: bool | None = None
    debug_for_players: bool | None = None


class RoleChange(Strict, frozen=True):
    role: GuestRole


class ClockChange(Strict, frozen=True):
    """Set the speed in ticks a second, or pause with 0, and become the driver. Each page makes up its own `clockId`."""

    clock_id: Id
    speed: Annotated[int, Meta(ge=0, le=1000)]


class Ticks(Strict, frozen=True):
    clock_id: Id
    ticks: Annotated[int, Meta(ge=1, le=1000)] = 1
