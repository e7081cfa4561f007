"""How far each profile chain has got, carried from one game to the next."""

from collections.abc import Sequence

import msgspec

from fateline.core.canonical import Json
from fateline.core.renames import Renames
from fateline.core.results import Change
from fateline.kinds.simulation.rules.state import CarriedChain, StateModel

_ADVANCED = "profile_chain_advanced"


class _ProfileRecord(StateModel, frozen=True):
    chains: tuple[CarriedChain, ...]


def read_chains(data: Json) -> tuple[CarriedChain, ...]:
    """The chains in profile data, once each and in order. Malformed data counts as empty."""
    try:
        return _furthest(msgspec.convert(data, _ProfileRecord).chains)
    except msgspec.ValidationError:
        return ()


def renamed_chains(chains: Sequence[CarriedChain], renames: Renames) -> tuple[CarriedChain, ...]:
    """A profile keeps a chain under each name that it has had, and the furthest of them counts."""
    named = ((chain, renames("chain", chain.chain_id)) for chain in chains)
    return _furthest([msgspec.structs.replace(chain, chain_id=name) for chain, name in named if name])


def write_chains(chains: Sequence[CarriedChain]) -> Json:
    return {"chains": [msgspec.to_builtins(chain) for chain in chains]}


def _furthest(chains: Sequence[CarriedChain]) -> tuple[CarriedChain, ...]:
    ordered = sorted(chains, key=msgspec.structs.astuple)
    return tuple({(chain.campaign_id, chain.chain_id): chain for chain in ordered}.values())


class ChainProgress:
    version = 1

    def upgrade(self, data: Json, from_version: int) -> Json | None:
        return data if from_version == self.version else None

    def fold(self, data: Json, campaign_id: str, changes: Sequence[Change]) -> Json:
        reached = [
            CarriedChain(campaign_id, change.path.removeprefix("chain."), change.value)
            for change in changes
            if change.reason == _ADVANCED
        ]
        return write_chains(_furthest([*read_chains(data), *reached]))

    def is_touched_by(self, changes: Sequence[Change]) -> bool:
        return any(change.reason == _ADVANCED for change in changes)
