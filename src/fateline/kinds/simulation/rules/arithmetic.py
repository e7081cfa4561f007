"""Exact arithmetic. Halves round up, as JavaScript's do, and never to even, as Python's do."""

import math

from fateline.core.canonical import MAX_INTEGER


def clamp(value: int) -> int:
    """The value held to 0..100."""
    return 0 if value < 0 else 100 if value > 100 else value


def bounded(value: int) -> int:
    """The value held to what JSON carries exactly, so that no compounding can make a state unsaveable."""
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
