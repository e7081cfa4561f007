"""The file that gives commands the host's URL. It names the process too, since another may have reused the port."""

import os
from contextlib import suppress

from fateline.extensions import processes
from fateline.host.folder import FolderError, HostFolder

_FILE = "address"


def publish(folder: HostFolder, url: str | None) -> None:
    (folder.path / f"{_FILE}.json").unlink(missing_ok=True)
    with folder.editing(_FILE) as address:
        address.update(url=url, pid=os.getpid(), process=_identity(os.getpid()))


def withdraw(folder: HostFolder, url: str | None) -> None:
    with suppress(FolderError, OSError), folder.editing(_FILE) as address:
        if address.get("url") == url:
            address.clear()


def published(folder: HostFolder) -> str | None:
    address = folder.read(_FILE)
    return address["url"] if address and address["process"] == _identity(address["pid"]) else None


def _identity(pid: int) -> str:
    return f"{processes.boot_id()}/{processes.start_time(pid)}"
