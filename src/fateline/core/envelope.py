"""A game state as canonical JSON, and back."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeVar

import msgspec

from fateline.core.campaign import Campaign, Content
from fateline.core.canonical import Json, JsonError, check_size, parse_any_size
from fateline.core.decoding import Model, StrictModel
from fateline.core.inputs import MAX_PARAMS
from fateline.core.reasons import GameError
from fateline.core.results import Params, Status
from fateline.core.state import EpochEntry, GameState, Log, LogEntry, entry_from

T = TypeVar("T")


class Head(StrictModel, frozen=True):
    """A state without its log, and with the kind's part still encoded."""

    format_version: Literal[1, 2]
    game_id: str
    kind_id: str
    campaign_id: str
    campaign_version: Annotated[str, msgspec.Meta(min_length=1)]
    seed: str
    status: Status
    kind_state: Json


class _Logged(Model, frozen=True):
    """A serialized state, or a save with one inside."""

    action_log: msgspec.Raw = msgspec.Raw()
    state: "_Logged | None" = None


class _EntryShape(StrictModel, frozen=True, gc=False):
    seq: int
    action_id: str = ""
    params: Annotated[Params, msgspec.Meta(max_length=MAX_PARAMS)] | None = None
    system: str = ""
    from_: str = msgspec.field(name="from", default="")
    to: str = ""
    derived: msgspec.Raw = msgspec.Raw()


def head_data(campaign: Campaign, state: GameState) -> dict[str, Json]:
    return {
        "formatVersion": state.format_version,
        "gameId": state.game_id,
        "kindId": state.kind_id,
        "campaignId": state.campaign_id,
        "campaignVersion": state.campaign_version,
        "seed": state.seed,
        "status": state.status,
        "kindState": campaign.rules.encode(state.kind_state),
    }


def state_data(campaign: Campaign, state: GameState) -> dict[str, Json]:
    return head_data(campaign, state) | {"actionLog": list(state.log)}


def parse(text: str) -> Json:
    if not isinstance(text, str):
        raise GameError("invalid_state", f"expected text, not a {type(text).__name__}")
    try:
        check_stored_size(text)
        return parse_any_size(text)
    except JsonError as error:
        raise GameError("invalid_state", str(error)) from None


def check_stored_size(text: str) -> None:
    """A state or a save has the limits of a document, but its log may be of any length. Raises `JsonError`."""
    try:
        check_size(text)
    except JsonError:
        check_size(_without_moves(text))


def _without_moves(text: str) -> str:
    """The text with only what updates derived in place of its log. Unchanged, unless it has a well-formed log."""
    try:
        found = msgspec.json.decode(text.removeprefix("\ufeff"), type=_Logged)
        log = (found.state or found).action_log
        entries = msgspec.json.decode(log, type=list[_EntryShape])
    except (msgspec.MsgspecError, RecursionError, UnicodeError):
        return text
    if any(entry.seq != index for index, entry in enumerate(entries)):
        return text
    return text.replace(bytes(log).decode(), b"".join(entry.derived for entry in entries if entry.derived).decode(), 1)


def decode_stored(data: Json, shape: type[T]) -> T:
    """`data` as `shape`. Raises `GameError("invalid_state")`."""
    try:
        return msgspec.convert(data, shape)
    except msgspec.ValidationError as error:
        raise GameError("invalid_state", str(error)) from None


def split_state(data: Json, log: Log | None = None) -> tuple[Head, Log]:
    """Check the shape of a whole serialized state, leaving the kind's part to the kind. `log` replaces its own."""
    if not isinstance(data, dict) or not isinstance(data.get("actionLog"), list):
        raise GameError("invalid_state", "there is no action log")
    head = decode_stored({key: value for key, value in data.items() if key != "actionLog"}, Head)
    return head, checked_log(data["actionLog"], head.format_version, head.campaign_version) if log is None else log


def checked_log(data: Sequence[Json], format_version: int, campaign_version: str) -> Log:
    try:
        entries: list[LogEntry] = [entry_from(item) for item in data]
    except msgspec.ValidationError as error:
        raise GameError("invalid_state", f"action log: {error}") from None
    if any(entry.seq != index for index, entry in enumerate(entries)):
        raise GameError("invalid_state", "the action log is not numbered from 0 without gaps")
    moves = [entry for entry in entries if isinstance(entry, EpochEntry)]
    if bool(moves) != (format_version == 2):
        raise GameError("invalid_state", "the format version does not fit the action log")
    if moves and [move.to for move in moves] != [*(move.from_ for move in moves[1:]), campaign_version]:
        raise GameError("invalid_state", "the versions in the action log do not lead to the state's own")
    return Log.of(entries)


def campaign_of(content: Content, head: Head) -> Campaign:
    """The state's own epoch if the content has it, else the latest."""
    campaign = content.epoch(head.campaign_id, head.campaign_version) or content.latest(head.campaign_id)
    if campaign is None:
        raise GameError("unknown_campaign", head.campaign_id)
    if campaign.kind.id != head.kind_id:
        known = any(other.kind.id == head.kind_id for other in content.campaigns())
        raise GameError("invalid_state" if known else "unknown_kind", f"{head.campaign_id} is not a {head.kind_id}")
    return campaign


def assemble_state(campaign: Campaign, head: Head, log: Log) -> GameState:
    """The state that a head and log make. Raises `GameError` if the kind's part is not valid."""
    kind_state = campaign.rules.decode(head.kind_state)
    if head.status != "abandoned" and campaign.rules.outcome(kind_state).terminal != (head.status == "ended"):
        raise GameError("invalid_state", "the status does not fit the game")
    return GameState(
        head.game_id, head.kind_id, campaign.id, campaign.version, head.seed, head.status, kind_state, log,
        head.format_version,
    )  # fmt: skip
