"""The lock file of a YAML source, which holds only the game's identity."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Literal

import msgspec

from fateline.authoring.identity_records import IdentityRecord, renewed
from fateline.authoring.lock_files import found_lock, save_lock
from fateline.authoring.source import BuiltDocument
from fateline.content.bundled import is_bundled
from fateline.content.files import YAML_SUFFIXES, read_text
from fateline.core.decoding import Model
from fateline.core.findings import ContentError
from fateline.core.fingerprints import fingerprint_of, weight_of

_SAMPLE = 16


class _YamlLock(Model, frozen=True):
    lock_version: Literal[1]
    game: IdentityRecord
    sentences: tuple[int, ...] = ()
    """Hashes of a few sentences, by which a renamed source finds its lock file."""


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
    left, title = share(old) if old else 0.0, built.document["catalog"]["title"]
    record, warnings = renewed(old.game if old else None, source, built, title, is_rewritten=left < 0.5)
    # The sample is renewed only once it has worn, so that most edits leave the lock file alone.
    lock = _YamlLock(1, record, old.sentences if old and left >= 0.75 else tuple(sorted(sentences)[:_SAMPLE]))
    try:
        save_lock(source, path, None if lock == old else _text_of(lock))
    except OSError:
        if old is None or old.game.identity != record.identity:  # An identity that is not kept would only mislead.
            return built
    return replace(built, identity=record.as_identity(), warnings=(*built.warnings, *warnings))


def _text_of(lock: _YamlLock) -> str:
    entries = (f'  "{key}": {json.dumps(value)}' for key, value in msgspec.to_builtins(lock).items())
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _read(path: Path) -> _YamlLock:
    try:
        return msgspec.json.decode(read_text(path), type=_YamlLock)
    except (msgspec.DecodeError, RecursionError) as error:
        message = f"cannot read the lock file: {error}. Restore it from version control, or else delete it."
        raise ContentError.in_file(path, "unreadable_file", message) from None
