"""The lock file: the ids of a story's choices and lines, with enough of each to know it again after an edit."""

import json
import os
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from fateline.authoring.source import SourcePosition
from fateline.core.decoding import Model
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.scanner import LETTER

Id = Annotated[str, msgspec.Meta(pattern=rf"\A{LETTER}(?:{LETTER}|[.-])*+\Z")]
_MAX_BYTES = 64 * 1024 * 1024


class Entry(Model, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """`near` is what follows a choice, or the choice that anything else stands under.

    An entry that is `gone` keeps its id from being given to something else, and gets it back if it is restored.
    """

    id: Id
    within: str
    text: str
    label: str = ""
    near: str = ""
    gone: bool = False


class MenuEntry(Model, frozen=True, forbid_unknown_fields=True):
    """Menus have no ids now. Those that a lock file holds are kept, as older saves stand at them."""

    id: Id
    choices: tuple[str, ...]


class Lock(Model, frozen=True, forbid_unknown_fields=True):
    lock_version: Literal[1]
    menus: list[MenuEntry] = []
    choices: list[Entry] = []
    lines: list[Entry] = []
    alternatives: list[Entry] = []
    calls: list[Entry] = []


def lock_path(source: Path) -> Path:
    return source.with_name(source.name + ".lock")


def read_lock(path: Path) -> Lock:
    line = 1
    try:
        if not path.is_file():
            return Lock(1)
        if path.stat().st_size > _MAX_BYTES:
            raise ValueError(f"it is over {_MAX_BYTES >> 20} MB")
        lock = msgspec.convert(json.loads(path.read_text(encoding="utf-8-sig")), Lock)
        for entries in (lock.menus, lock.choices, lock.lines, lock.alternatives, lock.calls):
            if len({entry.id for entry in entries}) < len(entries):
                raise ValueError("two entries have the same id")
        return lock
    except json.JSONDecodeError as error:
        cause, line = error.msg, error.lineno
    except (OSError, ValueError, RecursionError) as error:
        cause = str(error)
    advice = "Restore it from version control. Deleting it gives new ids, which can cost saves and translations."
    raise ast.InkError(
        "ink_bad_lock", SourcePosition(str(path), line, 1), f"cannot read the lock file: {cause}. {advice}"
    )


def write_lock(path: Path, lock: Lock) -> None:
    """One entry a line, so that version control can merge it. Raises `OSError`."""
    sections = []
    for name, value in msgspec.to_builtins(lock).items():
        rows = [json.dumps(each, ensure_ascii=False) for each in value] if isinstance(value, list) else None
        body = json.dumps(value) if not rows else "[\n    " + ",\n    ".join(rows) + "\n  ]"
        sections.append(f'  "{name}": {body}')
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        draft.write_text("{\n" + ",\n".join(sections) + "\n}\n", encoding="utf-8", newline="\n")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
