"""What every command shares: exit codes, common options and safe output."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from fateline.core.errors import FatelineError
from fateline.core.findings import ContentError
from fateline.core.plain_text import terminal_safe
from fateline.core.results import to_wire

FAULTS_FOUND = 1
BAD_INPUT = 2
NOT_PROVEN = 3

_UNREADABLE = {"unreadable_file", "document_too_large", "nesting_too_deep"}

JsonOption = Annotated[bool, typer.Option("--json", help="Print the report as JSON.")]
DatabaseOption = Annotated[
    str | None,
    typer.Option(
        "--db", envvar="FATELINE_DB", metavar="URL", help="A database URL or SQLite file. Default: your data folder."
    ),
]
TraceOption = Annotated[
    Path | None, typer.Option("--trace", metavar="FILE", help="Append the engine's events to FILE as JSON Lines.")
]


class CommandError(FatelineError):
    """Ends a command with a message and no traceback. `ContentError`, `GameError` and `OSError` do too."""

    def __init__(self, message: str, exit_code: int = BAD_INPUT) -> None:
        super().__init__(message)
        self.exit_code = exit_code


def exit_code_for(error: ContentError) -> int:
    return BAD_INPUT if any(finding.code in _UNREADABLE for finding in error.findings) else FAULTS_FOUND


def say(text: str = "") -> None:
    """Print text that may quote an author or a player."""
    print(terminal_safe(text))


def complain(text: str) -> None:
    print(terminal_safe(text), file=sys.stderr)


def say_json(value: object) -> None:
    print(json.dumps(to_wire(value), indent=2))


def columns(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    table = [headings, *rows]
    widths = [max(len(row[column]) for row in table) for column in range(len(headings))]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)
