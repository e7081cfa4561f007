"""The part of a lock file that says which game a source is."""

import hashlib
import secrets
from pathlib import Path

import msgspec

from fateline.authoring.source import BuiltDocument
from fateline.core.decoding import Model
from fateline.core.findings import Finding
from fateline.core.fingerprints import Identity


class IdentityRecord(Model, frozen=True):
    identity: str
    id: str
    title: str = ""
    was: tuple[str, ...] = ()
    written: bool = False
    folder: str = ""
    """A hash of the name of the folder in which the id, the title or most of the text last changed."""
    directory: str = ""

    def as_identity(self) -> Identity:
        return Identity(self.identity, self.was, not self.title, self.folder, self.directory)


def new_identity() -> str:
    """Two words, so that YAML never reads it as a number."""
    return f"{secrets.token_hex(4)}-{secrets.token_hex(4)}"


def renewed(
    record: IdentityRecord | None,
    source: Path,
    built: BuiltDocument,
    title: str,
    *,
    is_rewritten: bool,
    was: tuple[str, ...] = (),
) -> tuple[IdentityRecord, tuple[Finding, ...]]:
    """The record after this build, and any warning. `was` are the ids known for a game that has no record yet."""
    name, written = built.document["campaign"]["id"], built.document.get("identity")
    parent = source.resolve().parent
    folder = _hash(parent.name)
    fresh = IdentityRecord(written or new_identity(), name, title, (), bool(written), folder, _hash(str(parent)))
    if record is None:
        return msgspec.structs.replace(fresh, was=tuple(each for each in was if each != name)), ()
    if written and written not in (record.identity, record.id, *record.was):
        message = (
            "with a new identity this is a new game, and saves made so far stay with the old one. "
            f'To go on with them, write "{record.identity}" here instead.'
        )
        warning = built.source_map.locate(Finding("identity_changed", "", message, "warning", ("identity",)))
        return fresh, () if record.written else (warning,)
    if name != record.id and title and record.title not in ("", title) and folder != record.folder:
        return fresh, ()  # A folder has been copied to start another game.
    was = tuple(each for each in dict.fromkeys((*record.was, record.id)) if each != name)
    folder = record.folder if (name, title) == (record.id, record.title) and not is_rewritten else folder
    return IdentityRecord(written or record.identity, name, title, was, bool(written), folder, record.directory), ()


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
