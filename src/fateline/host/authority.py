"""What the owner has approved, read afresh at every guard: their token, and the destinations."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

import msgspec

from fateline.host.folder import FolderError, HostFolder

DESTINATIONS = "destinations"
MODULES = "modules"


class Destination(msgspec.Struct, frozen=True):
    extension: str
    settings: dict[str, str]


class Installation(msgspec.Struct, frozen=True):
    path: str
    options: dict[str, str]


def destinations(folder: HostFolder) -> Mapping[str, Destination]:
    try:
        return msgspec.convert(folder.read(DESTINATIONS), dict[str, Destination])
    except msgspec.ValidationError as error:
        raise FolderError(f"{folder.path / DESTINATIONS}.json is damaged: {error}") from None


def installations(folder: HostFolder) -> Mapping[str, Installation]:
    try:
        return msgspec.convert(folder.read(MODULES), dict[str, Installation])
    except msgspec.ValidationError as error:
        raise FolderError(f"{folder.path / MODULES}.json is damaged: {error}") from None


def owner_of(folder: HostFolder) -> str:
    return hashlib.sha256(folder.owner_token().encode()).hexdigest()


@dataclass(frozen=True)
class Authority:
    """What one run was started under. `approved` is None if its destination is an extension's own id."""

    folder: HostFolder
    owner: str
    name: str
    approved: Destination | None

    def lapse(self) -> str | None:
        """Why it no longer holds, if it does not."""
        try:
            if owner_of(self.folder) != self.owner:
                return "The owner's token was renewed."
            if self.approved is not None and destinations(self.folder).get(self.name) != self.approved:
                return f"The destination {self.name} was changed or removed."
        except (FolderError, OSError):
            return "The host's folder can't be read."
        return None
