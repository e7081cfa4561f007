"""Request bodies and query strings."""

from typing import Annotated, Literal

from msgspec import Meta

from fateline.table.protocol.values import (
    ClientId,
    Count,
    GuestRole,
    Id,
    Locale,
    Name,
    Params,
    Seed,
    Strict,
    Text,
    Wire,
)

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


class GamesQuery(LocaleQuery, frozen=True):
    before: Text | None = None
    limit: int | None = None


class AiTurnsQuery(Wire, frozen=True):
    before: Id | None = None
    limit: int | None = None


class Nothing(Strict, frozen=True):
    """`{}`, or no body at all."""


class NewSession(Strict, frozen=True):
    campaign_id: Text
    seed: Seed | None = None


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


class SignIn(Strict, frozen=True, kw_only=True):
    """`existing` says what becomes of the guest that this browser is now: `merge` into the other, or `keep` apart."""

    existing: Literal["merge", "keep"] | None = None


class Handoff(SignIn, frozen=True, kw_only=True):
    """`attempt` is random. A request that repeats it may use the grant again."""

    table_id: str
    grant: str
    attempt: ClientId | None = None


class Recovery(SignIn, frozen=True, kw_only=True):
    key: Annotated[str, Meta(max_length=4096)]


class Proof(Strict, frozen=True):
    """Give a recovery `key`, or a handoff's `tableId`, `grant` and any `attempt`."""

    key: Annotated[str, Meta(max_length=4096)] | None = None
    table_id: str | None = None
    grant: str | None = None
    attempt: ClientId | None = None


class KeyRequest(Strict, frozen=True):
    """`replace` makes a new key, and ends every earlier one."""

    replace: bool = False


class SaveImport(Strict, frozen=True):
    """`text` is the whole file. Without a `name`, the save has the one that it was downloaded with."""

    text: str
    name: Text | None = None


class InviteCode(Strict, frozen=True):
    code: Text


class NewTable(Strict, frozen=True):
    """Give one of `campaignId` (a new game), `sessionId` (continue; its open table is reused) and `saveId`."""

    campaign_id: Text | None = None
    session_id: Id | None = None
    save_id: Id | None = None
    seed: Seed | None = None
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
