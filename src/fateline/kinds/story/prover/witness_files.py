"""Witnesses as files that `fateline play` opens: a fixture where there is a seed, and a save where there is none."""

import hashlib
import re
from pathlib import Path

from fateline.core.campaign import Campaign
from fateline.core.epochs import follows_from_log
from fateline.core.kind import Rejected
from fateline.core.loaded_dice import Roll, loaded_seed
from fateline.core.results import Status
from fateline.core.saves import write_save
from fateline.core.state import ActionEntry, GameState, Log
from fateline.kinds.story.prover.playing import ForcedContext
from fateline.kinds.story.prover.results import Witness
from fateline.replay.fixtures import to_text

FIXTURE, SAVE = ".fixture.json", ".save.json"
_SEED = "check"


def file_stem(name: str) -> str:
    """A name that is safe on every file system, and as unique as the one given."""
    plain = name.replace(":", "-", 1)
    safe = re.sub(r"[^a-z0-9_-]+", "-", plain.lower())[:80]
    return plain if safe == plain else f"{safe}-{hashlib.sha256(ascii(name).encode()).hexdigest()[:8]}"


def write_witness(campaign: Campaign, name: str, witness: Witness, folder: Path) -> Path | None:
    """Write a witness's file. Returns None if forced draws trip the settle guard in the opening: there is no game."""
    fixture = witness.fixture(campaign, name)
    text = saved(campaign, witness) if fixture is None else to_text(fixture)
    if text is None:
        return None
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (file_stem(name) + (SAVE if fixture is None else FIXTURE))
    path.write_text(text, encoding="utf-8")
    return path


def saved(campaign: Campaign, witness: Witness) -> str | None:
    """The game at a witness's end, or before its last move if that is refused. None if that is the opening."""
    opening, *moves = witness.moves
    step, log = campaign.rules.start(ForcedContext(opening), None), Log()
    if isinstance(step, Rejected):
        return None
    for move in moves:
        after = campaign.rules.advance(step.state, str(move.choice), move.params, ForcedContext(move))
        if not isinstance(after, Rejected):
            step, log = after, Log(log.length + 1, ActionEntry(log.length, str(move.choice), move.params), log)
    status: Status = "ended" if step.ended else "active"
    rolls = ([Roll(draw.low, draw.bound) for draw in move.rolls] for move in witness.moves)
    seed = witness.seed or loaded_seed(_SEED, rolls)
    state = GameState(seed, campaign.kind.id, campaign.id, campaign.version, seed, status, step.state, log)
    return write_save(campaign, state, replay_compatible=follows_from_log(campaign, state))
