"""Keeps an SQLite file, which holds the key that signs links, from the machine's other users."""

import os
import stat
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import platformdirs

_COMPANIONS = ("-wal", "-shm", "-journal")
_HOST_FOLDER = "-host"
# Closing a file drops all of this process's locks on it, so no thread may connect while another is creating it.
_creating = threading.Lock()


def data_folder() -> Path:
    return platformdirs.user_data_path("fateline", appauthor=False)


def create_private(file: Path) -> None:
    """Create the file and its folders, where they are missing. SQLite gives the files beside it the same mode."""
    real = Path(os.path.realpath(file))
    with _creating:
        for folder in reversed([each for each in real.parents if not each.exists()]):
            with suppress(FileExistsError):
                folder.mkdir(0o700)
                folder.chmod(0o700)  # The umask may have taken even the owner's rights.
        if not real.exists():
            with suppress(FileExistsError):
                real.touch(0o600, exist_ok=False)
                real.chmod(0o600)


def make_private(file: Path) -> None:
    """Close a file that is known to be Fateline's to other users, and its folder too if that serves nothing else."""
    real = Path(os.path.realpath(file))
    if not _is_ours(real):  # Its owner would be locked out of the files that this process makes beside it.
        return
    for suffix in ("", *_COMPANIONS):
        _restrict(Path(f"{real}{suffix}"))
    for folder in {real.parent, file.parent.resolve()}:
        with suppress(OSError, RuntimeError):  # The second is for a user who has no home.
            if folder == data_folder().resolve() or (folder == real.parent and _holds_only(real)):
                _restrict(folder)


def _holds_only(file: Path) -> bool:
    folder = file.parent
    general = [Path.cwd(), Path.home(), Path(tempfile.gettempdir())]
    if folder in [each.resolve() for each in general] or folder.stat().st_mode & stat.S_ISVTX:
        return False
    own = {f"{file.name}{suffix}" for suffix in ("", *_COMPANIONS, _HOST_FOLDER)}
    return all(each.name in own for each in folder.iterdir())


def _is_ours(path: Path) -> bool:
    try:
        found = path.lstat()
    except OSError:
        return False
    is_plain = stat.S_ISREG(found.st_mode) or stat.S_ISDIR(found.st_mode)
    return os.name == "posix" and is_plain and found.st_uid == os.geteuid()


def _restrict(path: Path) -> None:
    with suppress(OSError):  # Its file system is read-only or has no modes.
        if _is_ours(path) and (mode := path.stat().st_mode) & 0o077:
            path.chmod(mode & 0o700)
