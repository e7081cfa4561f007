"""A stat as a feature."""

from fateline.agents.encoding import log_scaled

_LONGEST_LINEAR_RANGE = 10_000


def scaled(value: float, low: int | None, high: int | None) -> float:
    if isinstance(value, bool):
        return float(value)
    if low is None or high is None or not 0 < high - low <= _LONGEST_LINEAR_RANGE:
        return log_scaled(value)
    return (value - low) / (high - low)
