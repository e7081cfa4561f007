"""Exact arithmetic. Halves round up, as in JavaScript, and not to even, as in Python."""

import math

from fateline.core.canonical import MAX_INTEGER


def clamp(value: int) -> int:
    """The value clamped to 0..100."""
    return 0 if value < 0 else 100 if value > 100 else value


def saturate(value: int) -> int:
    """The value clamped to the integers that JSON carries exactly, so that compounding cannot make a save invalid."""
    return MAX_INTEGER if value > MAX_INTEGER else -MAX_INTEGER if value < -MAX_INTEGER else value


def ratio(numerator: int, denominator: int) -> int:
    """The rounded quotient, for a positive denominator."""
    return (2 * numerator + denominator) // (2 * denominator)


def basis_points(amount: int, points: int) -> int:
    return ratio(amount * points, 10_000)


def rounded(value: float) -> int:
    return math.floor(value + 0.5)


def money(cents: int) -> str:
    """Cents as units with two decimals and no symbol."""
    units, rest = divmod(abs(cents), 100)
    return f"{'-' if cents < 0 else ''}{units}.{rest:02}"
