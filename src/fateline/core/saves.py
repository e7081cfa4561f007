"""The save envelope, and the order in which a save is checked and migrated."""

import copy
from collections.abc import Iterable

import msgspec

from fateline.core.campaign import Campaign, Content, authored_version
from fateline.core.canonical import Json, JsonError, canonical, hash_of
from fateline.core.decoding import Model
from fateline.core.envelope import (
    Head,
    assemble_state,
    campaign_of,
    check_stored_size,
    decode_stored,
    parse,
    split_state,
    state_data,
)
from fateline.core.epochs import Pinned, as_if_on, can_adopt, follows_from_log
from fateline.core.events import Events
from fateline.core.fingerprints import Fingerprint
from fateline.core.kind import History
from fateline.core.layouts import upgrade_layout
from fateline.core.reasons import GameError
from fateline.core.save_owners import fingerprint_to_save, owner_of
from fateline.core.state import EpochEntry, GameState, Log, LogEntry
from fateline.core.version import VERSION

SAVE_FORMAT = 1
SERIALIZATION = 1
MAX_FILE_BYTES = 256 * 1024 * 1024


class _Versions(Model, frozen=True):
    save_format_version: int
    serialization_version: int


class _Save(_Versions, frozen=True):
    engine_version: str
    kind_id: str
    kind_version: str
    campaign_id: str
    campaign_version: str
    replay_compatible: bool
    state: Json
    checksum: str
    game: Fingerprint | None = None
    outline: Json = None


class Loaded(msgspec.Struct, frozen=True):
    state: GameState
    replay_compatible: bool
    """False once a migration has touched the game, unless its log is known to lead to its state still."""


def write_save(campaign: Campaign, state: GameState, replay_compatible: bool) -> str:
    data = state_data(campaign, state)
    checksum = _checksum(replay_compatible, data)
    mark = fingerprint_to_save(campaign)
    is_built = mark is not None or authored_version(campaign.version) != campaign.version
    outline = campaign.rules.outline(state.kind_state) if is_built and state.status == "active" else None
    ids = (campaign.kind.id, campaign.kind.version, campaign.id, campaign.version)
    text = canonical(_Save(SAVE_FORMAT, SERIALIZATION, VERSION, *ids, replay_compatible, data, checksum, mark, outline))
    try:
        check_stored_size(text)
    except JsonError as error:
        raise GameError(error.code, f"the save would not load: {error}") from None
    return text


def with_log(text: str, log: Iterable[LogEntry]) -> str:
    """A save with its log replaced: by nothing, where the log is stored apart, or by that log again."""
    save = _checked(text)
    state = save.state | {"actionLog": list(log)}
    return canonical(msgspec.structs.replace(save, state=state, checksum=_checksum(save.replay_compatible, state)))


def read_save(content: Content, text: str, events: Events | None = None, log: Log | None = None) -> Loaded:
    """`log` is for a save whose own is stored apart."""
    save = _checked(text)
    head, log = split_state(save.state, log)
    outside = (save.kind_id, save.campaign_id, save.campaign_version)
    if outside != (head.kind_id, head.campaign_id, head.campaign_version):
        raise GameError("invalid_state", "the save and the state inside it name different games")
    head = msgspec.structs.replace(head, campaign_id=owner_of(content, head, save.game))
    loaded = restore(content, head, log, save.kind_version, events, save.outline)
    return Loaded(loaded.state, loaded.replay_compatible and save.replay_compatible)


def _checked(text: str) -> _Save:
    data = parse(text)
    versions = decode_stored(data, _Versions)
    if (versions.save_format_version, versions.serialization_version) != (SAVE_FORMAT, SERIALIZATION):
        raise GameError("save_requires_migration", "it is in a save format that this release does not know")
    save = decode_stored(data, _Save)
    if save.checksum != _checksum(save.replay_compatible, save.state):
        raise GameError("invalid_state", "the checksum does not match")
    return save


def restore(
    content: Content,
    head: Head,
    log: Log,
    kind_version: str,
    events: Events | None = None,
    outline: Json = None,
) -> Loaded:
    """Migrate a stored state as far as it needs, the kind's layout first and then the content, and validate it.

    Raises `UnreadLog` if that takes a log that is still in storage.
    """
    campaign = campaign_of(content, head)
    if kind_version == campaign.kind.version and head.campaign_version == campaign.version:
        return Loaded(assemble_state(campaign, head, log), replay_compatible=True)
    data = copy.deepcopy(head.kind_state)
    if kind_version != campaign.kind.version:
        data = upgrade_layout(data, kind_version, campaign.kind.layouts)
        if data is None:
            raise GameError("save_requires_migration", f"it was made for {head.kind_id} {kind_version}")
    head = msgspec.structs.replace(head, kind_state=data)
    state = replayed_on(campaign, head, log, outline)
    loaded = Loaded(state or _converted(campaign, head, log, outline), replay_compatible=state is not None)
    if events:
        events.core("migration.applied", fromVersion=head.campaign_version, toVersion=campaign.version)
    return loaded


def replayed_on(campaign: Campaign, head: Head, log: Log, outline: Json = None) -> GameState | None:
    """A game of another epoch as if it had been played on this one. None unless that would be the same game."""
    if not campaign.rules.keeps_history:
        return None
    log = as_if_on(log, campaign.version)
    try:
        data = _migrated(campaign, head, History(head.seed, log, is_logged=False, outline=outline))
        state = assemble_state(campaign, msgspec.structs.replace(head, kind_state=data), log)
    except GameError:
        return None
    return state if follows_from_log(campaign, state) else None


def _converted(campaign: Campaign, head: Head, log: Log, outline: Json) -> GameState:
    if head.campaign_version != campaign.version:
        history = History(head.seed, log, is_logged=head.format_version == 2, outline=outline)
        head = msgspec.structs.replace(head, kind_state=_migrated(campaign, head, history))
        if history.is_logged:
            log = Log(log.length + 1, EpochEntry(log.length, "migration", head.campaign_version, campaign.version), log)
    try:
        return assemble_state(campaign, head, log)
    except GameError as error:
        raise GameError("migration_failed", error.detail) from None


def _migrated(campaign: Campaign, head: Head, history: History) -> Json:
    data, from_version = head.kind_state, head.campaign_version
    history = msgspec.structs.replace(history, stored=data, versions=(from_version,))
    missing = f"it was made on version {from_version} of {campaign.id}, and only {campaign.version} is here"
    try:
        migrated = campaign.rules.migrate(copy.deepcopy(data), from_version)
        if migrated is not None:
            is_judged = head.status == "active" and can_adopt(campaign.rules)
            return campaign.rules.adopt(migrated, None, history) if is_judged else migrated
    except GameError as error:
        raise _refusal("migration_failed", error.detail, error) from None
    is_an_edit = authored_version(from_version) == authored_version(campaign.version)
    if not (is_an_edit or campaign.rules.adopts_any_version or history.outline is not None):
        raise GameError(campaign.rules.unmigrated_code, missing)
    # A save that could have adopted this version needs no migration.
    try:
        return campaign.rules.adopt(copy.deepcopy(data), None, history)
    except GameError as error:
        code = (
            "save_requires_migration"
            if is_an_edit or campaign.rules.adopts_any_version
            else campaign.rules.unmigrated_code
        )
        raise _refusal(code, f"{missing}: {error.detail}", error) from None


def _refusal(code: str, why: str, cause: GameError) -> GameError:
    return (
        Pinned(why, advice=cause.advice, at=cause.at, code=code) if isinstance(cause, Pinned) else GameError(code, why)
    )


def _checksum(replay_compatible: bool, state: Json) -> str:
    return hash_of({"replayCompatible": replay_compatible, "state": state})
