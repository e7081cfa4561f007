"""Formats runs and the catalog as text, for the commands and the screen."""

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby

from fateline.host.records import ExtensionCatalog, Run
from fateline.table.protocol.debug import AiTrace

RUN_HEADINGS = ("RUN", "STARTED", "PLAYER", "GAME", "STATE", "TURNS", "RESULT")
EXTENSION_HEADINGS = ("EXTENSION", "CONNECTOR", "HEALTH", "PLAYERS")
_UNLOADED = {
    "loading": "still loading",
    "failed": "failed to load; see the host's log",
    "waiting": "loads at the next boot",
}
_OUTCOMES = {
    "out_of_turns": "used its {}. --max-turns allows more.",
    "out_of_time": "ran out of time after {}. --max-seconds allows more.",
    "interrupted": "was interrupted after {}, when its host ended.",
    "revoked": "lost the right to play after {}.",
    "lapsed": "lost its lease after {}.",
}
_VERDICTS = {"win": "won", "loss": "lost"}


def result_of(run: Run) -> str:
    if run.ending is not None:
        word = _VERDICTS.get(run.ending.verdict or "", "finished")
        return f"{word} ({run.ending.id})" if run.ending.id not in (None, "", word) else word
    return (run.outcome or "").replace("_", " ")


def summary_of(run: Run) -> str:
    if run.outcome is None and run.state != "uncertain":
        return f"Run {run.run_id} is {run.state}."
    turns = f"{run.turns:,} turn{'s' * (run.turns != 1)}"
    how = _OUTCOMES.get(run.outcome or "lapsed", result_of(run) + " after {}.").replace("{}", turns)
    lines = [f"{run.player} {how} {run.message or ''}".strip()]
    if run.state == "uncertain":
        lines.append(f"It is not known to have left the game, so {run.player} can't start another run.")
        lines.append(f"To look for proof again: fateline games recover {run.run_id}")
    return "\n".join(lines)


def run_row(run: Run) -> tuple[str, ...]:
    started = datetime.fromisoformat(run.started_at).astimezone().strftime("%Y-%m-%d %H:%M")
    place = "" if run.destination == "native" else run.destination
    game = f"{run.game} at {place}" if run.game and place else run.game or place
    return run.run_id, started, run.player, game, run.state, str(run.turns), result_of(run)


def extension_rows(catalog: ExtensionCatalog) -> Iterator[tuple[str, ...]]:
    for entry in catalog.extensions:
        health = entry.health
        players = (f"{slot.player} {slot.state} ({slot.run_id})" for slot in entry.players if slot.run_id)
        state = f"{health.state}: {health.reason}" if health.reason else health.state
        yield entry.id, f"{entry.connector.kind}: {entry.connector.label}", state, ", ".join(players)
    for module in catalog.unloaded:
        yield module.id, "", _UNLOADED[module.state], ""


def turn_lines(number: int, trace: AiTrace, *, in_full: bool) -> Iterator[str]:
    """The move alone, or else every entry of the turn."""
    if in_full:
        yield f"Turn {number}"
        for kind, entries in groupby(trace.entries, lambda entry: entry.kind):
            text = ("" if kind == "reasoning" else "\n").join(entry.text for entry in entries)  # Reasoning is streamed.
            yield f"  {kind}: " + text.strip().replace("\n", "\n    ")
        return
    for entry in trace.entries:
        if entry.kind == "refused":
            yield f"     refused: {entry.text}"
        elif entry.kind in ("decision", "illegal"):
            yield f"{number:>3}. {entry.text}"
