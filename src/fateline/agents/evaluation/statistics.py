"""Estimates with their 95% confidence intervals."""

import math
import statistics
from collections.abc import Sequence

import msgspec

_Z = statistics.NormalDist().inv_cdf(0.975)
_T_BY_FREEDOM = {1: 12.706205, 2: 4.302653, 3: 3.182446, 4: 2.776445}
_DIGITS = 4


class Estimate(msgspec.Struct, frozen=True):
    """`low` and `high` are None for the mean of a single game."""

    value: float
    low: float | None
    high: float | None


def proportion(count: int, total: int) -> Estimate:
    """Wilson's score interval, which stays valid at 0% and at 100%."""
    share, correction = count / total, _Z**2 / total
    centre = (share + correction / 2) / (1 + correction)
    margin = _Z * math.sqrt(share * (1 - share) / total + correction / (4 * total)) / (1 + correction)
    return _rounded(share, centre - margin, centre + margin)


def mean(counts: Sequence[int]) -> Estimate:
    """Student's t interval, cut off at 0."""
    value = statistics.fmean(counts)
    if len(counts) < 2:
        return Estimate(value, None, None)
    margin = _t(len(counts) - 1) * statistics.stdev(counts) / math.sqrt(len(counts))
    return _rounded(value, value - margin, value + margin)


def _t(freedom: int) -> float:
    """The 97.5th percentile, by the Cornish-Fisher expansion: within 0.0004 from 5 degrees of freedom."""
    z = _Z
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return _T_BY_FREEDOM.get(freedom) or sum(term / freedom**power for power, term in enumerate(terms))


def _rounded(value: float, low: float, high: float) -> Estimate:
    return Estimate(round(value, _DIGITS), round(max(0.0, low), _DIGITS), round(high, _DIGITS))
