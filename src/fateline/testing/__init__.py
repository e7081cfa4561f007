"""Checks to run on your own games and storage adapters."""

from fateline.testing.contract import ContractError, check_persistence, check_profile_store
from fateline.testing.determinism import DeterminismError, check_determinism
from fateline.testing.playing import random_fixture

__all__ = [
    "ContractError",
    "DeterminismError",
    "check_determinism",
    "check_persistence",
    "check_profile_store",
    "random_fixture",
]
