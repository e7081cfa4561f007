"""A state kept with a turn now and then, so that going back replays only the moves since."""

import zlib

import msgspec

from fateline.core.campaign import Campaign, Content
from fateline.core.canonical import canonical_bytes
from fateline.core.decoding import Model
from fateline.core.envelope import Head, assemble_state, head_data
from fateline.core.reasons import GameError
from fateline.core.state import GameState, Log

SPACING = 64
"""In moves and ticks together."""


class Checkpoint(Model, frozen=True, gc=False):
    """The field names are stored."""

    kind_version: str
    head: bytes
    """The state without its log, as compressed JSON."""


def is_due(campaign: Campaign, before: GameState, after: GameState) -> bool:
    elapsed, length = campaign.rules.elapsed, after.log.length
    return (length + elapsed(after.kind_state)) // SPACING != (length - 1 + elapsed(before.kind_state)) // SPACING


def checkpoint_of(campaign: Campaign, state: GameState) -> Checkpoint:
    return Checkpoint(campaign.kind.version, zlib.compress(canonical_bytes(head_data(campaign, state)), 1))


def state_at(content: Content, checkpoint: Checkpoint, length: int) -> GameState | None:
    """None if the checkpoint is damaged, or would have to be converted."""
    try:
        head = msgspec.json.decode(zlib.decompress(checkpoint.head), type=Head)
        campaign = content.epoch(head.campaign_id, head.campaign_version)
        is_current = campaign is not None and campaign.kind.version == checkpoint.kind_version
        return assemble_state(campaign, head, Log(length)) if campaign and is_current else None
    except (zlib.error, msgspec.MsgspecError, GameError):
        return None
