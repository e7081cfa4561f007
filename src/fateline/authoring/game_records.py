"""The part of a lock file that says which game a source is. For YAML, it is all that the lock file holds."""

import contextlib
import hashlib
import json
import secrets
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import Literal

import msgspec

from fateline.authoring.source import BuiltDocument
from fateline.content.bundled import is_bundled
from fateline.content.files import YAML_SUFFIXES, read_text, write_atomically
from fateline.core.decoding import Model
from fateline.core.findings import ContentError, Finding
from fateline.core.fingerprints import Identity, fingerprint_of, weight_of

_SAMPLE = 16


class GameRecord(Model, frozen=True):
    identity: str
    id: str
    title: str = ""
    was: tuple[str, ...] = ()
    written: bool = False
    folder: str = ""
    """A hash of the name of the folder in which the id or title last changed."""

    def as_identity(self) -> Identity:
        return Identity(self.identity, self.was, not self.title, self.folder)


class _YamlLock(Model, frozen=True):
    lock_version: Literal[1]
    game: GameRecord
    sentences: tuple[int, ...] = ()
    """Hashes of a few sentences, by which a renamed source finds its lock file."""


def new_identity() -> str:
    """Two words, so that YAML never reads it as a number."""
    return f"{secrets.token_hex(4)}-{secrets.token_hex(4)}"


def lock_path(source: Path) -> Path:
    return source.with_name(source.name + ".lock")


def renewed(
    record: GameRecord | None, source: Path, built: BuiltDocument, title: str, was: tuple[str, ...] = ()
) -> tuple[GameRecord, tuple[Finding, ...]]:
    """The record after this build, and any warning. `was` are the ids known for a game that has no record yet."""
    name, written = built.document["campaign"]["id"], built.document.get("identity")
    folder = _hash(source.resolve().parent.name)
    fresh = GameRecord(written or new_identity(), name, title, (), bool(written), folder)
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
    folder = record.folder if (name, title) == (record.id, record.title) else folder
    return GameRecord(written or record.identity, name, title, was, bool(written), folder), ()


def found_lock(source: Path, suffixes: Collection[str], share: Callable[[Path], float]) -> Path:
    """The source's lock file, or else one that was left behind when it was renamed.

    `share` says how much of what a lock file describes is in the source. It may raise for one that can't be read.
    """
    own, shares = lock_path(source), {}
    if not own.exists():
        for path in sorted(source.parent.glob("*.lock")):
            if Path(path.stem).suffix.lower() in suffixes and not path.with_suffix("").exists():
                with contextlib.suppress(ContentError):
                    shares[path] = share(path)
    return max((path for path in shares if shares[path] >= 0.5), key=shares.__getitem__, default=own)


def with_yaml_identity(built: BuiltDocument, source: Path) -> BuiltDocument:
    """Brings the lock file beside a YAML source up to date, where it can be written. Raises `ContentError`."""
    if is_bundled(source):
        return built
    game = fingerprint_of(built.document)
    sentences = {*game.sentences, *game.borrowed}

    def share(lock: _YamlLock) -> float:
        return weight_of(sentences.intersection(lock.sentences)) / max(1, weight_of(lock.sentences))

    path = found_lock(source, YAML_SUFFIXES, lambda each: share(_read(each)))
    old = _read(path) if path.is_file() else None
    record, warnings = renewed(old.game if old else None, source, built, built.document["catalog"]["title"])
    # The sample is renewed only once it has worn, so that most edits leave the lock file alone.
    lock = _YamlLock(1, record, old.sentences if old and share(old) >= 0.75 else tuple(sorted(sentences)[:_SAMPLE]))
    try:
        if path != lock_path(source):
            path.replace(lock_path(source))
        if lock != old:
            entries = (f'  "{key}": {json.dumps(value)}' for key, value in msgspec.to_builtins(lock).items())
            write_atomically(lock_path(source), ("{\n" + ",\n".join(entries) + "\n}\n").encode())
    except OSError:
        if old is None or old.game.identity != record.identity:  # An identity that is not kept would only mislead.
            return built
    return replace(built, identity=record.as_identity(), warnings=(*built.warnings, *warnings))


def _read(path: Path) -> _YamlLock:
    try:
        return msgspec.json.decode(read_text(path), type=_YamlLock)
    except (msgspec.DecodeError, RecursionError) as error:
        message = f"cannot read the lock file: {error}. Restore it from version control, or else delete it."
        raise ContentError.in_file(path, "unreadable_file", message) from None


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
