"""Pieces of the plain-text description of a view, for players that have no screen."""

from collections.abc import Iterable

from fateline.core.results import Action


def listed(title: str, parts: Iterable[str]) -> list[str]:
    """One line, or none if there is nothing to list."""
    text = "; ".join(parts)
    return [f"{title}: {text}"] if text else []


def locked(actions: Iterable[Action]) -> list[str]:
    """A line for each action that is shown but not available."""
    return [f"Locked: {action.label} ({action.reason})" for action in actions if not action.available]
