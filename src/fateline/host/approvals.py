"""What the owner has approved: their token, destinations and modules. Every guard reads the files again."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

import msgspec

from fateline.host.folder import FolderError, HostFolder
from fateline.table.tokens import digest_of

T = TypeVar("T")
DESTINATIONS = "destinations"
MODULES = "modules"


class Destination(msgspec.Struct, frozen=True):
    extension: str
    settings: dict[str, str]


class InstalledModule(msgspec.Struct, frozen=True):
    path: str
    options: dict[str, str]


def destinations(folder: HostFolder) -> Mapping[str, Destination]:
    return _entries(folder, DESTINATIONS, dict[str, Destination])


def installed_modules(folder: HostFolder) -> Mapping[str, InstalledModule]:
    return _entries(folder, MODULES, dict[str, InstalledModule])


def _entries(folder: HostFolder, name: str, shape: type[T]) -> T:
    try:
        return msgspec.convert(folder.read(name), shape)
    except msgspec.ValidationError as error:
        raise FolderError(f"{folder.path / name}.json is damaged: {error}") from None


def owner_digest(folder: HostFolder) -> str:
    return digest_of(folder.owner_token())


@dataclass(frozen=True)
class Approval:
    """The token and destination that a run started with. `approved` is None if `name` is an extension's own id."""

    folder: HostFolder
    owner: str
    name: str
    approved: Destination | None

    def revocation(self) -> str | None:
        """Why the approval no longer holds, or None if it does."""
        try:
            if owner_digest(self.folder) != self.owner:
                return "The owner's token was renewed."
            if self.approved is not None and destinations(self.folder).get(self.name) != self.approved:
                return f"The destination {self.name} was changed or removed."
        except (FolderError, OSError):
            return "The host's folder can't be read."
        return None
