"""The third-party files of an export: pinned by hash, fetched by the author's own pip and npm, and cached."""

import hashlib
import importlib.util
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from fateline.export.errors import ExportError


class Pin(NamedTuple):
    file: str
    size: int
    sha256: str


PYODIDE = "314.0.8"
PYTHON = "3.14"
_PLATFORM = "pyemscripten_2026_0_wasm32"
CDN = f"https://cdn.jsdelivr.net/npm/pyodide@{PYODIDE}/"
"""Pyodide's CDN, at the address that serves the very files of the npm package, which are what `RUNTIME` pins."""

RUNTIME = {
    "loader": Pin("pyodide.mjs", 17_758, "1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70"),
    "glue": Pin("pyodide.asm.mjs", 1_250_259, "22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972"),
    "wasm": Pin("pyodide.asm.wasm", 9_597_892, "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329"),
    "stdlib": Pin("python_stdlib.zip", 2_545_550, "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28"),
}
WHEELS = {
    "msgspec": Pin(
        f"msgspec-0.23.0-cp314-cp314-{_PLATFORM}.whl",
        141_266,
        "1836f50ad87e7c56600b648a1b75c3bbcce62835cb1f489435fc5fee8d068831",
    ),
    "numpy": Pin(
        f"numpy-2.6.0rc1-cp314-cp314-{_PLATFORM}.whl",
        5_271_487,
        "e716de8a724cf127b8a0accf200d13cc1f985021dfa99894085ea60c16755da8",
    ),
    "rfc8785": Pin(
        "rfc8785-0.1.4-py3-none-any.whl", 9240, "520d690b448ecf0703691c76e1a34a24ddcd4fc5bc41d589cb7c58ec651bcd48"
    ),
}
_FETCH_SECONDS = 600


class Downloader:
    """Fetches each file once, and reads it from `cache` afterwards. Calls `announce` with a message before a fetch."""

    def __init__(self, cache: Path, announce: Callable[[str], None]) -> None:
        self._cache = cache
        self._announce = announce

    def wheels(self, names: Sequence[str]) -> dict[str, bytes]:
        pins = {name: WHEELS[name] for name in names}
        cached = _matching_in(self._cache, pins)
        if missing := {name: pin for name, pin in pins.items() if name not in cached}:
            wanted = ["==".join(pin.file.split("-")[:2]) for pin in missing.values()]
            self._announce(f"Fetching {', '.join(wanted)} for WebAssembly with pip.")
            target = ["--platform", _PLATFORM, "--python-version", PYTHON, "--implementation", "cp"]
            options = ["--no-deps", "--only-binary=:all:", "--no-input", "--disable-pip-version-check"]
            with tempfile.TemporaryDirectory() as scratch:
                _run("pip", [*_pip(), "download", "--dest", scratch, *target, *options, *wanted], None)
                cached |= self._check_and_cache(_matching_in(Path(scratch), missing), missing, "What pip fetched")
        return {name: cached[name] for name in names}

    def runtime(self, local: Path | None) -> dict[str, bytes]:
        """Pyodide's files by role. `local` is a copy of its npm package, packed or not."""
        if local is not None:
            found = _matching_in(local, RUNTIME) if local.is_dir() else _matching_in_archive(local)
            return self._check_and_cache(found, RUNTIME, str(local))
        if len(cached := _matching_in(self._cache, RUNTIME)) == len(RUNTIME):
            return cached
        npm = shutil.which("npm")
        if npm is None:
            raise ExportError(
                f"--bundle needs Pyodide {PYODIDE}, and npm is not here to fetch it. "
                f"Download the npm package pyodide@{PYODIDE}, and give its .tgz file or its folder to --runtime."
            )
        self._announce(f"Fetching Pyodide {PYODIDE} with npm.")
        with tempfile.TemporaryDirectory() as scratch:
            _run("npm", [npm, "pack", "--ignore-scripts", f"pyodide@{PYODIDE}"], scratch)
            return self._check_and_cache(
                _matching_in_archive(Path(scratch, f"pyodide-{PYODIDE}.tgz")), RUNTIME, "What npm fetched"
            )

    def _check_and_cache(self, found: dict[str, bytes], pins: Mapping[str, Pin], origin: str) -> dict[str, bytes]:
        if missing := [pin.file for name, pin in pins.items() if name not in found]:
            release = f" of Pyodide {PYODIDE}" if pins is RUNTIME else ""
            raise ExportError(f"{origin} lacks {', '.join(missing)}{release}, or holds other bytes under that name.")
        try:
            self._cache.mkdir(parents=True, exist_ok=True)
            for name, data in found.items():  # A partly written file fails its hash, and is fetched again.
                (self._cache / pins[name].file).write_bytes(data)
        except OSError as error:
            self._announce(f"{self._cache}: {error.strerror}, so nothing is kept for the next export.")
        return found


def _matches(data: bytes, pin: Pin) -> bool:
    return hashlib.sha256(data).hexdigest() == pin.sha256


def _matching_in(folder: Path, pins: Mapping[str, Pin]) -> dict[str, bytes]:
    paths = {name: folder / pin.file for name, pin in pins.items()}
    sized = {name: path for name, path in paths.items() if path.is_file() and path.stat().st_size == pins[name].size}
    return {name: data for name, path in sized.items() if _matches(data := path.read_bytes(), pins[name])}


def _matching_in_archive(path: Path) -> dict[str, bytes]:
    roles = {(pin.file, pin.size): role for role, pin in RUNTIME.items()}
    found = {}
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                role = roles.get((PurePosixPath(member.name).name, member.size))
                if role and (file := archive.extractfile(member)) and _matches(data := file.read(), RUNTIME[role]):
                    found[role] = data
    except (tarfile.TarError, EOFError):
        raise ExportError(f"{path} is not a whole .tgz file of the npm package pyodide@{PYODIDE}.") from None
    return found


def _pip() -> list[str]:
    """The command for pip: this environment's, else the one on PATH, else the one bundled with Python."""
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    if found := shutil.which("pip") or shutil.which("pip3"):
        return [found]
    for wheel in Path(sysconfig.get_path("stdlib"), "ensurepip", "_bundled").glob("pip-*.whl"):
        return [sys.executable, str(wheel / "pip")]
    raise ExportError("An export needs WebAssembly wheels, and pip is not here to fetch them. Install pip.")


def _run(tool: str, command: Sequence[str], folder: str | None) -> None:
    try:
        run = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="locale",
            errors="replace",
            timeout=_FETCH_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise ExportError(f"{tool} had not finished after {_FETCH_SECONDS // 60} minutes.") from None
    if run.returncode:
        said = "\n".join(f"  {line}" for line in run.stderr.strip().splitlines()[-6:])
        raise ExportError(f"{tool} could not fetch what the export needs. It is needed once, and said:\n{said}")
