"""Writes an export to disk. It replaces the files of an earlier export, and never any others."""

import zipfile
from collections.abc import Mapping, Set
from pathlib import Path, PurePosixPath

import msgspec

from fateline.content.files import write_atomically
from fateline.core.decoding import Model
from fateline.export.errors import ExportError
from fateline.export.zipping import zipped

INDEX = "index.html"
MANIFEST = "fateline-export.json"


class Manifest(Model, frozen=True):
    """Marks a folder as an export, and lists the files that the next one may replace or remove."""

    format_version: int
    files: tuple[str, ...]


def zip_beside(folder: Path) -> Path:
    named = folder if folder.name not in ("", "..") else folder.resolve()
    if not named.name:
        raise ExportError(f"{folder} can't hold an export. Choose another folder with --output.")
    return named.with_name(f"{named.name}.zip")


def earlier_files(folder: Path) -> Set[str]:
    """What an earlier export wrote there. Raises `ExportError` if the folder, or its zip, is something else."""
    archive = zip_beside(folder)
    if archive.exists() and not _is_exported(archive):
        raise ExportError(f"{archive} is not an earlier export. Move it, or choose another folder with --output.")
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return set()
    try:
        listed = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest).files
    except (FileNotFoundError, NotADirectoryError, msgspec.MsgspecError):
        raise ExportError(f"{folder} is not an earlier export. Choose a new or empty folder with --output.") from None
    root = folder.resolve()
    return {name for name in listed if "\0" not in name and root in (root / name).resolve().parents}


def write_site(files: Mapping[str, bytes], folder: Path) -> None:
    """Write the folder and its zip. What the author has added to an earlier export stays, and is not zipped."""
    earlier = earlier_files(folder)
    for name in files.keys() - earlier:
        if (folder / name).exists() and (folder / name).read_bytes() != files[name]:
            raise ExportError(f"{folder / name} was not written by an export, and is in the way. Move it.")
    # This order keeps the folder playable throughout, and lets an interrupted export be run again.
    _write(folder / MANIFEST, _manifest(earlier | files.keys()))
    for name in sorted(files, key=lambda name: name == INDEX):
        _write(folder / name, files[name])
    for name in earlier - files.keys():
        (folder / name).unlink(missing_ok=True)
        for parent in PurePosixPath(name).parents[:-1]:
            if (folder / parent).is_dir() and not any((folder / parent).iterdir()):
                (folder / parent).rmdir()
    _write(folder / MANIFEST, _manifest(files.keys()))
    _write(zip_beside(folder), zipped({**files, MANIFEST: _manifest(files.keys())}))


def _is_exported(archive: Path) -> bool:
    try:
        with zipfile.ZipFile(archive) as opened:
            return MANIFEST in opened.namelist()
    except (zipfile.BadZipFile, IsADirectoryError):
        return False


def _manifest(names: Set[str]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(Manifest(1, tuple(sorted(names))))) + b"\n"


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, data)
