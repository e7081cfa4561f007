"""A player's progress across games. It is recorded after a move, and can never fail or change that move."""

from collections import OrderedDict, deque
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import msgspec

from fateline.core.campaign import Campaign
from fateline.core.canonical import Json, canonical, canonical_bytes, parse_json
from fateline.core.decoding import Model
from fateline.core.kind import Kind
from fateline.core.results import Change, Reason
from fateline.core.state import GameState
from fateline.sessions.errors import is_conflict, warning
from fateline.sessions.locks import Locks
from fateline.sessions.ports import ProfileRecord, ProfileStore

FORMAT = 3
MAX_KIND_DATA_BYTES = 65_536
_UNWRITTEN_PROFILES, _UNWRITTEN_EACH = 1000, 100
_MAX_SWAPS = 100
"""A compare-and-swap fails only when another writer succeeded, so only a faulty store reaches this limit."""


class EarnedAchievement(Model, frozen=True):
    campaign_id: str
    achievement_id: str


class ReachedEnding(Model, frozen=True):
    campaign_id: str
    terminal_id: str


class KindData(Model, frozen=True):
    kind_id: str
    data_version: int
    data: Json


class Profile(msgspec.Struct, frozen=True, rename="camel"):
    """Format 1 has only achievements, and format 2 adds terminals; what they lack reads as empty."""

    format_version: Literal[1, 2, 3]
    achievements: tuple[EarnedAchievement, ...]
    profile_id: str = ""
    terminals: tuple[ReachedEnding, ...] = ()
    kind_data: tuple[KindData, ...] = ()
    unreadable: str | msgspec.UnsetType = msgspec.UNSET
    """The text of a corrupt profile that this one replaced, kept for whoever wants to repair it."""


class LoadedProfile(msgspec.Struct, frozen=True):
    profile: Profile
    warnings: tuple[Reason, ...] = ()
    next_revision: int | None = None
    """None where the stored profile must not be overwritten."""


class _Progress(NamedTuple):
    campaign: Campaign
    achievement_ids: Sequence[str]
    terminal_id: str | None
    changes: Sequence[Change]


class Profiles:
    def __init__(self, store: ProfileStore) -> None:
        self._store = store
        self._locks = Locks()
        self._unwritten: OrderedDict[str, deque[_Progress]] = OrderedDict()

    async def read(self, profile_id: str) -> LoadedProfile:
        """A profile that is missing, corrupt or out of reach reads as empty, with a warning."""
        if profile_id in self._unwritten:
            await self._write(profile_id)
        return await self._read(profile_id)

    async def _read(self, profile_id: str) -> LoadedProfile:
        empty = Profile(3, (), profile_id)
        try:
            record = await self._store.get_profile(profile_id)
        except Exception:
            return LoadedProfile(empty, (warning("profile_unavailable"),))
        if record is None:
            return LoadedProfile(empty, (warning("profile_missing"),), 0)
        data = None
        try:
            data = parse_json(record.document)
            return LoadedProfile(msgspec.convert(data, Profile), (), record.revision + 1)
        except (ValueError, msgspec.ValidationError):
            version = data.get("formatVersion") if isinstance(data, dict) else None
            newer = isinstance(version, int) and version > FORMAT
            replacement = msgspec.structs.replace(empty, unreadable=record.document)
            return LoadedProfile(replacement, (warning("profile_corrupt"),), None if newer else record.revision + 1)

    async def starting_data(self, profile_id: str, kind: Kind) -> tuple[Json, tuple[Reason, ...]]:
        """The kind's profile data for a new game, and any warnings."""
        if kind.profile is None:
            return None, ()
        loaded = await self.read(profile_id)
        data, readable = _kind_data(loaded.profile, kind)
        return data, loaded.warnings if readable else (*loaded.warnings, warning("profile_data_unreadable"))

    async def record_progress(
        self, profile_id: str, campaign: Campaign, state: GameState, changes: Sequence[Change]
    ) -> tuple[Reason, ...]:
        """Record what a game has achieved so far. Returns warnings.

        What can't be written now is written when the profile is next used, since an ended game makes no more moves.
        """
        # All that the game has unlocked, and not only this move's, so that a later move repairs what a crash lost.
        rules = campaign.rules
        progress = _Progress(
            campaign, rules.unlocked(state.kind_state), rules.outcome(state.kind_state).terminal_id, changes
        )
        return await self._write(profile_id, progress)

    async def _write(self, profile_id: str, *new: _Progress) -> tuple[Reason, ...]:
        async with self._locks(profile_id):
            waiting = deque((*self._unwritten.get(profile_id, ()), *new), _UNWRITTEN_EACH)
            self._unwritten[profile_id] = waiting
            if len(self._unwritten) > _UNWRITTEN_PROFILES:
                self._unwritten.popitem(last=False)
            for _ in range(_MAX_SWAPS):
                loaded = await self._read(profile_id)
                if loaded.next_revision is None:
                    break
                profile, warnings = loaded.profile, loaded.warnings
                for each in waiting:
                    profile, more = _with_kind_data(_with_progress(profile, each), each.campaign, each.changes)
                    warnings += more
                try:
                    if canonical(profile) != canonical(loaded.profile):
                        record = ProfileRecord(profile_id, loaded.next_revision, _document(profile, profile_id))
                        await self._store.put_profile(record)
                except Exception as error:
                    if not is_conflict(error):
                        break
                else:
                    self._unwritten.pop(profile_id, None)
                    return tuple(dict.fromkeys(warnings))
        return (
            *(each for each in loaded.warnings if each.code != "profile_unavailable"),
            warning("profile_write_failed"),
        )


def merged(profile_id: str, kept: str, other: str, kinds: Iterable[Kind]) -> str:
    """The document of a profile that has taken in another's. The text of one that can't be read is kept in it."""
    own, added = (_parsed(document, profile_id) for document in (kept, other))
    data = {each.kind_id: each for each in (*added.kind_data, *own.kind_data)}
    for kind in kinds:
        (first, _), (second, _) = _kind_data(own, kind), _kind_data(added, kind)
        if kind.profile is not None and first is not None and second is not None:
            data[kind.id] = KindData(kind.id, kind.profile.version, kind.profile.merged(first, second))
    both = msgspec.structs.replace(
        own,
        achievements=tuple(dict.fromkeys(own.achievements + added.achievements)),
        terminals=tuple(dict.fromkeys(own.terminals + added.terminals)),
        kind_data=tuple(data.values()),
        unreadable=own.unreadable or added.unreadable,
    )
    return _document(both, profile_id)


def _parsed(document: str, profile_id: str) -> Profile:
    try:
        return msgspec.convert(parse_json(document), Profile)
    except (ValueError, msgspec.ValidationError):
        return Profile(3, (), profile_id, unreadable=document)


def _document(profile: Profile, profile_id: str) -> str:
    return canonical(msgspec.structs.replace(profile, format_version=FORMAT, profile_id=profile_id))


def _with_progress(profile: Profile, progress: _Progress) -> Profile:
    campaign_id = progress.campaign.id
    earned = [EarnedAchievement(campaign_id, each) for each in progress.achievement_ids]
    reached = [] if progress.terminal_id is None else [ReachedEnding(campaign_id, progress.terminal_id)]
    return msgspec.structs.replace(
        profile,
        achievements=tuple(dict.fromkeys([*profile.achievements, *earned])),
        terminals=tuple(dict.fromkeys([*profile.terminals, *reached])),
    )


def _with_kind_data(
    profile: Profile, campaign: Campaign, changes: Sequence[Change]
) -> tuple[Profile, tuple[Reason, ...]]:
    kind = campaign.kind
    if kind.profile is None or not kind.profile.is_touched_by(changes):
        return profile, ()
    data, readable = _kind_data(profile, kind)
    if not readable:
        return profile, (warning("profile_data_unreadable"),)
    folded = (campaign.rules.profile or kind.profile).fold(data, campaign.id, changes)
    if len(canonical_bytes(folded)) > MAX_KIND_DATA_BYTES:
        return profile, (warning("profile_data_too_large"),)
    by_kind = {each.kind_id: each for each in (*profile.kind_data, KindData(kind.id, kind.profile.version, folded))}
    return msgspec.structs.replace(profile, kind_data=tuple(by_kind.values())), ()


def _kind_data(profile: Profile, kind: Kind) -> tuple[Json, bool]:
    """The kind's data in its current version, and whether what is stored could be read."""
    found = next((each for each in profile.kind_data if each.kind_id == kind.id), None)
    if found is None or kind.profile is None:
        return None, True
    if found.data_version == kind.profile.version:
        return found.data, True
    upgraded = kind.profile.upgrade(found.data, found.data_version)
    return upgraded, upgraded is not None
