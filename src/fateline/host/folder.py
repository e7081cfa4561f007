"""The host's data folder, which is private to the owner. Whoever can write here can run code in the host."""

import atexit
import hashlib
import hmac
import json
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from fateline.core.reasons import GameError
from fateline.storage.connecting import file_of, is_in_memory, name_of, url_of
from fateline.storage.privacy import data_folder

CREDENTIALS = "credentials"
HOST_KEYS = "host-keys"
SHORTEST_SECRET = 8
_FORMAT = 1


class FolderError(GameError):
    """Something in the folder can't be used, or a change to it is refused. The message is for the owner."""

    def __init__(self, message: str) -> None:
        super().__init__("host_configuration")
        self.args = (message,)

    def __str__(self) -> str:
        return str(self.args[0])


class HostFolder:
    """Each named file holds one JSON object, and is read afresh when asked for, so a change needs no restart."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.mkdir(mode=0o700, exist_ok=True)

    @classmethod
    def of(cls, database: str | None) -> "HostFolder":
        """`FILE-host` beside an SQLite file. For PostgreSQL, a folder in the user's data folder."""
        data = data_folder()
        url = url_of(database or data / "fateline.db")
        if is_in_memory(url):
            temporary = tempfile.mkdtemp(prefix="fateline-host-")
            atexit.register(shutil.rmtree, temporary, ignore_errors=True)
            return cls(Path(temporary))
        if file := file_of(url):
            return cls(Path(f"{file.resolve()}-host"))
        return cls(data / "hosts" / hashlib.sha256(name_of(url).encode()).hexdigest()[:16])

    def read(self, name: str) -> dict[str, Any]:
        path = self.path / f"{name}.json"
        try:
            data = json.loads(path.read_bytes())
        except FileNotFoundError:
            return {}
        except ValueError:
            data = None
        if not (isinstance(data, dict) and isinstance(data.get("entries"), dict) and "format" in data):
            raise FolderError(f"{path} is damaged. Mend it, or delete it and add its entries again.")
        if data["format"] != _FORMAT:
            raise FolderError(f"{path} was written by a newer release of Fateline.")
        return dict(data["entries"])

    @contextmanager
    def editing(self, name: str) -> Iterator[dict[str, Any]]:
        """Change the entries in place. They are written atomically, under a lock that keeps out other editors."""
        with FileLock(self.path / "edit.lock"):
            entries = self.read(name)
            yield entries
            self._write(f"{name}.json", json.dumps({"format": _FORMAT, "entries": entries}, indent=2))

    def state_dir(self, extension_id: str) -> Path:
        path = self.path / "state" / extension_id
        for each in (path.parent, path):
            each.mkdir(mode=0o700, exist_ok=True)
        return path

    def owner_token(self, *, renew: bool = False) -> str:
        """The token is created on first use. Renewing it revokes every run that was started with the old one."""
        if not renew and (token := self._token()):
            return token
        with FileLock(self.path / "edit.lock"):
            if renew or not self._token():
                self._write("owner-token", f"flo_{secrets.token_urlsafe(32)}")
            return self._token()

    def is_owner(self, token: str) -> bool:
        return hmac.compare_digest(token.encode(errors="replace"), self.owner_token().encode())

    def secrets(self) -> list[str]:
        """Everything that must never be shown."""
        return [self.owner_token(), *self.read(CREDENTIALS).values(), *self.read(HOST_KEYS).values()]

    def _token(self) -> str:
        try:
            return (self.path / "owner-token").read_text(encoding="utf-8-sig", errors="replace").strip()
        except FileNotFoundError:
            return ""

    def _write(self, name: str, text: str) -> None:
        handle, temporary = tempfile.mkstemp(dir=self.path)  # Only its owner can read it.
        try:
            with os.fdopen(handle, "w", encoding="utf-8") as file:
                file.write(f"{text}\n")
                file.flush()
                os.fsync(handle)
            Path(temporary).replace(self.path / name)
        finally:
            Path(temporary).unlink(missing_ok=True)
