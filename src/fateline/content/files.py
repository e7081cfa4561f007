"""Portable documents on disk: single files, folders and manifests."""

import contextlib
import io
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import msgspec

from fateline.content.busy_files import patiently, replace_file
from fateline.content.consulted import note_consulted
from fateline.content.file_sources import FileSources, sources_beside
from fateline.content.foreign_files import advice_on_data, advice_on_file
from fateline.content.kinds import known_kinds
from fateline.content.versions import block_of
from fateline.core.canonical import MAX_DOCUMENT_BYTES, Json, JsonError, digest_of, parse_json, plain, too_large
from fateline.core.decoding import Model, decode
from fateline.core.findings import ContentError, Finding, Report, path_of, quoted
from fateline.core.fingerprints import NO_IDENTITY, Identity

MANIFEST = "manifest.json"
YAML_SUFFIXES = (".yaml", ".yml")

ContentSource: TypeAlias = str | os.PathLike[str] | Mapping[str, Json]


class IdentifiedDocument(dict[str, Json]):
    """A document that was built from a file. It equals its JSON, which holds neither of these."""

    identity = NO_IDENTITY
    file_sources: FileSources = {}


class SourcedDocument(NamedTuple):
    """A document as plain JSON data, and the file it came from."""

    data: Json
    file: str | None = None
    locator: Callable[[Finding], Finding] | None = None
    """Gives a finding its line, where the document was built from a source."""
    identity: Identity = NO_IDENTITY
    file_sources: FileSources = {}

    def locate(self, finding: Finding) -> Finding:
        in_file = msgspec.structs.replace(finding, file=self.file)
        return in_file if self.locator is None else self.locator(in_file)


class ManifestEntry(Model, frozen=True):
    file: str
    id: str
    version: str
    digest: str
    identity: Identity = NO_IDENTITY


class Manifest(Model, frozen=True):
    format_version: Literal[2]
    campaigns: tuple[ManifestEntry, ...]
    resolution: str


def source_suffixes() -> tuple[str, ...]:
    return (*YAML_SUFFIXES, *(suffix for kind in known_kinds().values() for suffix in kind.languages))


def is_source(path: Path) -> bool:
    """Whether a file is named as a source that has to be built."""
    return path.suffix.lower() in source_suffixes()


def read_bytes(path: Path, most: int = MAX_DOCUMENT_BYTES) -> bytes:
    """Raises `JsonError` past `most`. A pipe or a device has no size to ask for, and has the limit of a document."""
    note_consulted(path)
    most = most if path.is_file() else min(most, MAX_DOCUMENT_BYTES)
    with patiently(lambda: path.open("rb")) as file:
        if path.stat().st_size > most or len(data := file.read(most + 1)) > most:
            raise too_large(most)
    return data


def decoded(data: bytes) -> str:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()


def read_text(path: Path, most: int = MAX_DOCUMENT_BYTES) -> str:
    """A user's text file, with or without a byte-order mark. Raises `ContentError`."""
    try:
        return decoded(read_bytes(path, most))
    except JsonError as error:
        raise _content_error(error, str(path)) from None
    except OSError as error:
        cause = f"can't read it: {error.strerror}."
    except UnicodeDecodeError:
        cause = "it is not UTF-8 text. Save it again as UTF-8."
    raise _unreadable(path, cause)


def read_json(path: Path) -> Json:
    """A user's JSON file as plain data. Raises `ContentError`."""
    try:
        return parse_json(read_text(path))
    except JsonError as error:
        raise _content_error(error, str(path)) from None


def read_document(path: Path) -> Json:
    """A portable file's data. Raises `ContentError`, with advice for what is easily mistaken for one."""
    if is_source(path) and path.is_file():
        raise _unreadable(path, "this is a source file. Build it first, with fateline.authoring.build.")
    try:
        data = read_json(path)
    except ContentError:
        refuse_foreign_file(path)
        raise
    if not isinstance(data, dict) or "formatVersion" not in data:
        refuse_foreign_file(path)
        refuse_foreign_data(data, path)
    if isinstance(data, dict) and "saveFormatVersion" in data:
        raise _unreadable(path, "this is a save, not a game. Open it with: fateline play GAME --import FILE")
    return data


def refuse_foreign_file(path: Path) -> None:
    if advice := advice_on_file(path):
        raise _unreadable(path, advice)


def refuse_foreign_data(data: object, path: Path | None = None) -> None:
    if advice := advice_on_data(data):
        raise ContentError([Finding("unreadable_file", "", advice, "error", file=str(path) if path else None)])


def write_atomically(path: Path, data: bytes) -> None:
    """Write a temporary file and move it into place, so that a full disk never leaves a partial file."""
    temporary = path.with_name(f".{path.name}.part")
    try:
        temporary.write_bytes(data)
        replace_file(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def documents_in(source: ContentSource, faults: list[Finding]) -> Iterator[SourcedDocument]:
    """The documents that a file, folder or dict holds. What can't be read is added to `faults`."""
    try:
        if isinstance(source, Mapping):
            refuse_foreign_data(source)
            built = source if isinstance(source, IdentifiedDocument) else IdentifiedDocument()
            yield SourcedDocument(plain(source), None, None, built.identity, built.file_sources)
        elif (path := Path(source)).is_dir():
            yield from _documents_in_folder(path, faults)
        elif path.name == MANIFEST:
            yield from _documents_in_manifest(path, faults)
        else:
            data = read_document(path)
            yield SourcedDocument(data, str(path), None, _listed_identity(path, data), sources_beside(data, path))
    except JsonError as error:
        faults += _content_error(error, None).findings
    except ContentError as error:
        faults += error.findings


def manifest_of(documents: Mapping[str, Json], identities: Mapping[str, Identity]) -> Manifest:
    """The manifest of documents, given by file name and in order. `identities` are by id."""

    def entry(file: str, document: Json) -> ManifestEntry:
        name, version = block_of(document)["id"], block_of(document)["version"]
        return ManifestEntry(file, name, version, digest_of(document), identities.get(name, NO_IDENTITY))

    entries = tuple(entry(*each) for each in documents.items())
    return Manifest(2, entries, resolution_of(entries))


def resolution_of(entries: Sequence[ManifestEntry]) -> str:
    return digest_of([{"id": entry.id, "version": entry.version} for entry in entries])


def _documents_in_folder(folder: Path, faults: list[Finding]) -> Iterator[SourcedDocument]:
    if (folder / MANIFEST).exists():
        yield from _documents_in_manifest(folder / MANIFEST, faults)
        return
    listed = sorted(path for path in folder.glob("*") if path.is_file() and not path.name.startswith("."))
    files = [path for path in listed if path.suffix.lower() == ".json"]
    sources = list(filter(is_source, listed))
    if sources:  # Other tools leave what they compile beside its source.
        files = [path for path in files if not advice_on_file(path)]
    # With no portable file to load, whatever was meant as the game is read for the advice that it gets.
    files = files or sources or list(filter(advice_on_file, listed))
    if not files:
        faults += _unreadable(folder, "the folder holds no game to load.").findings
    for path in files:
        yield from documents_in(path, faults)


def _documents_in_manifest(path: Path, faults: list[Finding]) -> Iterator[SourcedDocument]:
    report = Report(str(path))
    manifest = decode(read_json(path), Manifest, (), report)
    if manifest is not None:
        if manifest.resolution != resolution_of(manifest.campaigns):
            report.error("digest_mismatch", ("resolution",), "this is not the digest of the campaigns listed.")
        for index, entry in enumerate(manifest.campaigns):
            try:
                yield from _verified(path.parent, entry, index, report)
            except ContentError as error:
                faults += error.findings
    faults += report.findings


def _verified(folder: Path, entry: ManifestEntry, index: int, report: Report) -> Iterator[SourcedDocument]:
    path = folder / entry.file
    if "\0" in entry.file or Path(entry.file).is_absolute() or ".." in Path(entry.file).parts:
        report.error("unreadable_file", ("campaigns", index, "file"), f"{quoted(entry.file)} is outside this folder.")
        return
    data = read_json(path)
    block = data.get("campaign", data.get("pack")) if isinstance(data, dict) else None
    if digest_of(data) != entry.digest:
        message = f"{entry.file} has changed since this manifest was written. Build it again."
        report.error("digest_mismatch", ("campaigns", index, "digest"), message)
    elif isinstance(block, dict) and (block.get("id"), block.get("version")) != (entry.id, entry.version):
        report.error("digest_mismatch", ("campaigns", index), f"{entry.file} holds another id or version.")
    else:
        yield SourcedDocument(data, str(path), None, entry.identity, sources_beside(data, path))


def _listed_identity(path: Path, data: Json) -> Identity:
    """The identity that the manifest beside a file gives it."""
    with contextlib.suppress(ContentError, msgspec.ValidationError):
        for entry in msgspec.convert(read_json(path.with_name(MANIFEST)), Manifest).campaigns:
            if entry.file == path.name and entry.identity != NO_IDENTITY and entry.digest == digest_of(data):
                return entry.identity
    return NO_IDENTITY


def _unreadable(path: Path, cause: str) -> ContentError:
    return ContentError.in_file(path, "unreadable_file", cause)


def _content_error(error: JsonError, file: str | None) -> ContentError:
    line, column = error.position or (None, None)
    finding = Finding(error.code, path_of(error.trail), f"{error}.", "error", error.trail, file, line, column)
    return ContentError([finding])
