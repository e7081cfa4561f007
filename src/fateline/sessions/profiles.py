"""A player's progress across games. It is recorded after a move, and can never fail or change that move."""

from collections.abc import Sequence
from typing import Literal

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


class Profiles:
    def __init__(self, store: ProfileStore) -> None:
        self._store = store
        self._locks = Locks()

    async def read(self, profile_id: str) -> LoadedProfile:
        """A profile that is missing, corrupt or out of reach reads as empty, with a warning."""
        empty = Profile(3, (), profile_id)
        try:
            record = await self._store.get_profile(profile_id)
        except Exception:
            return LoadedProfile(empty, (warning("storage_failure"),))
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
        """Record what a game has achieved so far. Returns warnings."""
        async with self._locks(profile_id):
            for _ in range(_MAX_SWAPS):
                loaded = await self.read(profile_id)
                if loaded.next_revision is None:
                    break
                profile, warnings = _with_kind_data(_with_progress(loaded.profile, campaign, state), campaign, changes)
                if canonical(profile) == canonical(loaded.profile):
                    return loaded.warnings + warnings
                document = canonical(msgspec.structs.replace(profile, format_version=FORMAT, profile_id=profile_id))
                try:
                    await self._store.put_profile(ProfileRecord(profile_id, loaded.next_revision, document))
                except Exception as error:
                    if not is_conflict(error):
                        break
                else:
                    return loaded.warnings + warnings
        return (*loaded.warnings, warning("profile_write_failed"))


def _with_progress(profile: Profile, campaign: Campaign, state: GameState) -> Profile:
    # Record all that the game has unlocked, not only this move's, so that the next write repairs a failed one.
    earned = [EarnedAchievement(campaign.id, each) for each in campaign.rules.unlocked(state.kind_state)]
    terminal_id = campaign.rules.outcome(state.kind_state).terminal_id
    reached = [] if terminal_id is None else [ReachedEnding(campaign.id, terminal_id)]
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
