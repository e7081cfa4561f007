"""The lock file: the ids of a story's choices and lines, with enough of each to know it again after an edit."""

import json
from pathlib import Path
from typing import Annotated, Final, Literal

import msgspec

from fateline.authoring.identity_records import IdentityRecord
from fateline.authoring.source import SourcePosition
from fateline.core.canonical import check_values
from fateline.core.decoding import Model
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.scanner import LETTER
from fateline.kinds.story.rules.matching.parts import Part
from fateline.kinds.story.rules.program.updates.origins import Origin

Id = Annotated[str, msgspec.Meta(pattern=rf"\A{LETTER}(?:{LETTER}|[.-])*+\Z")]
LOCK_VERSION: Final = 2
_MAX_BYTES = 256 * 1024 * 1024
_dumped = json.JSONEncoder(ensure_ascii=False).encode


class Entry(Part, frozen=True):
    """An entry that is `gone` keeps its id from being given to something else, and gets it back if it is restored."""

    id: Id
    origin: Origin = ""
    """A digest of the build that first gave the id."""
    under: str = ""
    """For a call of a tunnel or a set of alternatives, the id of the choice that it stands under."""


class Place(Model, frozen=True, forbid_unknown_fields=True):
    """A knot, stitch, function or labelled gather, with enough to know it under another name."""

    id: str
    shape: str
    """A digest of its logic."""
    uses: tuple[str, ...] = ()
    """The first few knots and stitches that name it."""
    text: str | None = None
    """What follows a gather."""
    temps: dict[str, str] = {}
    """For each temp and parameter, a digest of its uses."""


class MenuEntry(Model, frozen=True, forbid_unknown_fields=True):
    """Menus have no ids now. Those that a lock file holds are kept, as older saves stand at them."""

    id: Id
    choices: tuple[str, ...]


class Lock(Model, frozen=True, forbid_unknown_fields=True):
    lock_version: Literal[1, 2]
    game: IdentityRecord | None = None
    menus: list[MenuEntry] = []
    choices: list[Entry] = []
    lines: list[Entry] = []
    alternatives: list[Entry] = []
    calls: list[Entry] = []
    places: list[Place] = []
    renamed_places: dict[str, str] = {}
    """The renames that builds have recognised, from each id that a place has had to its present one."""
    renamed_temps: dict[str, dict[str, str]] = {}
    """Likewise, by the present id of their knot, stitch or function."""


def read_lock(path: Path) -> Lock:
    line = 1
    try:
        if not path.is_file():
            return Lock(LOCK_VERSION)
        if path.stat().st_size > _MAX_BYTES:
            raise ValueError(f"it is over {_MAX_BYTES >> 20} MB")
        check_values(text := path.read_text(encoding="utf-8-sig"))
        lock = msgspec.convert(json.loads(text), Lock)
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


def lock_text(lock: Lock) -> str:
    """One entry a line, so that version control can merge it."""
    sections = []
    for name, value in msgspec.to_builtins(lock).items():
        if isinstance(value, list):
            body = "[\n    " + ",\n    ".join(map(_dumped, value)) + "\n  ]"
        elif isinstance(value, dict):
            body = "{\n    " + ",\n    ".join(_dumped({key: each})[1:-1] for key, each in value.items()) + "\n  }"
        else:
            body = _dumped(value)
        sections.append(f'  "{name}": {body}')
    return "{\n" + ",\n".join(sections) + "\n}\n"
