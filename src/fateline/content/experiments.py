"""Which players get which variant of a game."""

import hashlib
from collections.abc import Mapping
from typing import Protocol, TypeAlias

from fateline.core.decoding import Model

Splits: TypeAlias = Mapping[str, Mapping[str, int]]
"""For each experiment, the percentage of players in each of its variants."""


class ExperimentSource(Protocol):
    def resolve(self, experiment_id: str, bucket_key: str) -> str | None:
        """A variant, or None for a player who is not enrolled. The same arguments must give the same answer."""


class HashBuckets:
    """Spreads players over variants by percentage, as in `{"ferry": {"cheap": 10, "control": 10}}`.

    The remaining players are not enrolled. Each experiment spreads them independently of the others.
    """

    def __init__(self, splits: Splits) -> None:
        for experiment_id, shares in splits.items():
            if min(shares.values(), default=0) < 0 or sum(shares.values()) > 100:
                raise ValueError(f"the percentages of {experiment_id} must not be negative, nor add up to over 100")
        self._splits = {experiment_id: sorted(shares.items()) for experiment_id, shares in splits.items()}

    def resolve(self, experiment_id: str, bucket_key: str) -> str | None:
        digest = hashlib.sha256(f"{len(experiment_id)}:{experiment_id}:{bucket_key}".encode()).digest()
        bucket = int.from_bytes(digest[:8]) % 100
        for variant, percent in self._splits.get(experiment_id, ()):
            if bucket < percent:
                return variant
            bucket -= percent
        return None


class Variant(Model, frozen=True):
    version: str
    assignments: dict[str, str] = {}


class Offer(Model, frozen=True):
    """The epochs of one campaign that are on offer together: one for each combination of variants that has it."""

    variants: tuple[Variant, ...]
    splits: dict[str, dict[str, int]] = {}

    @property
    def versions(self) -> list[str]:
        return [variant.version for variant in self.variants]

    def assignments(self, bucket_key: str | None, source: ExperimentSource | None) -> dict[str, str]:
        """A player's variants, according to `source` or else to the offer's own percentages."""
        if bucket_key is None or not self.splits:
            return {}
        resolve = (source or HashBuckets(self.splits)).resolve
        answers = {experiment_id: resolve(experiment_id, bucket_key) for experiment_id in self.splits}
        return {experiment_id: variant for experiment_id, variant in answers.items() if variant is not None}

    def version_for(self, assignments: Mapping[str, str]) -> str | None:
        gated = gated_among(assignments, self.splits) if assignments else assignments
        for variant in self.variants:
            if variant.assignments == gated:
                return variant.version
        return None


def gated_among(assignments: Mapping[str, str], splits: Splits) -> dict[str, str]:
    """The assignments that some pack is gated on."""
    return {name: variant for name, variant in assignments.items() if variant in splits.get(name, ())}
