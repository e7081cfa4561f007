"""The author's key, and the list of this user's running watches. Both are in a folder that only that user can read."""

import os
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from filelock import FileLock

from fateline.extensions import processes
from fateline.storage.privacy import create_private, data_folder

_KEY = re.compile(rb"[\w-]{32}")


class RunningWatch(msgspec.Struct, frozen=True):
    """It names its process, so that the key is never sent to another program that has taken the port since."""

    url: str
    """Where this machine reaches it."""
    stories: list[str]
    pid: int
    process: str


def author_key() -> str:
    """It is made once, and again if its file is deleted. Raises `OSError`."""
    file = _folder() / "key"
    create_private(file)
    with FileLock(file.with_suffix(".lock")):
        if not _KEY.fullmatch(key := file.read_bytes().strip()):
            file.write_bytes(key := secrets.token_urlsafe(24).encode())
    return key.decode()


def publish_watch(url: str, stories: Iterable[str | Path]) -> None:
    """List this process as the watch of these main files."""
    pid = os.getpid()
    listed = RunningWatch(url, [_name_of(each) for each in stories], pid, _identity(pid))
    with suppress(OSError):  # An editor then starts a watch of its own.
        create_private(part := _folder() / f"{pid}.part")
        part.write_bytes(msgspec.json.encode(listed))
        part.replace(part.with_suffix(".json"))


def withdraw_watch() -> None:
    with suppress(OSError):
        (_folder() / f"{os.getpid()}.json").unlink()


def watches_of(story: Path) -> Iterator[RunningWatch]:
    """What a watch that was killed has left in the list is removed."""
    for file in sorted(_folder().glob("*.json")):
        with suppress(OSError, msgspec.DecodeError):
            listed = msgspec.json.decode(file.read_bytes(), type=RunningWatch)
            if listed.process != _identity(listed.pid):
                file.unlink()
            elif _name_of(story) in listed.stories:
                yield listed


def _folder() -> Path:
    return data_folder() / "author"


def _name_of(file: str | Path) -> str:
    return ascii(os.path.normcase(os.path.realpath(file)))


def _identity(pid: int) -> str:
    return f"{processes.boot_id()}/{processes.start_time(pid)}"
