"""What the owner types: secrets, scripts and KEY=VALUE pairs."""

import getpass
import sys
from collections.abc import Sequence
from pathlib import Path

import typer

from fateline.cli.support import CommandError

_LONGEST_SECRET = 16 * 1024


def read_secret(name: str) -> str:
    """From standard input, since arguments show in the process list and the shell's history."""
    from fateline.host.folder import SHORTEST_SECRET

    if sys.stdin.isatty():
        secret = getpass.getpass(f"The secret for {name} (not shown): ").strip()
    else:
        try:
            secret = sys.stdin.buffer.read(4 * _LONGEST_SECRET + 8).decode("utf-8-sig").strip()
        except UnicodeDecodeError:
            raise CommandError("The secret must be UTF-8 text.") from None
    if not (SHORTEST_SECRET <= len(secret) <= _LONGEST_SECRET and secret.isprintable()):
        raise CommandError(f"Give one line of {SHORTEST_SECRET} to {_LONGEST_SECRET:,} characters on standard input.")
    return secret


def read_script(path: Path, most_bytes: int) -> tuple[str, ...]:
    with path.open("rb") as file:
        data = file.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise CommandError(f"{path}: a script may have {most_bytes:,} bytes.")
    try:
        text = data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    except UnicodeDecodeError:
        raise CommandError(f"{path}: save the script as UTF-8.") from None
    return tuple(line.strip() for line in text.splitlines() if line.strip())


def pairs_of(arguments: Sequence[str] | None) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for argument in arguments or ():
        key, equals, value = argument.partition("=")
        if not (key and equals):
            raise CommandError(f"{argument}: write each option as KEY=VALUE.")
        if key in pairs:
            raise CommandError(f"{key} is given twice.")
        pairs[key] = value
    return pairs


def database_of(context: typer.Context, given: str | None) -> str | None:
    """`--db` counts on either side of a subcommand's name, and on either it outranks `FATELINE_DB`."""
    source = context.get_parameter_source("database")
    if context.parent is None or (source is not None and source.name == "COMMANDLINE"):
        return given
    return context.parent.params.get("database") or given
