"""Small pieces of a briefing."""

from collections.abc import Iterable


def listed(title: str, parts: Iterable[str]) -> list[str]:
    """One line, or none if there is nothing to list."""
    text = "; ".join(parts)
    return [f"{title}: {text}"] if text else []
