"""Games that include other games as modules. The kind does the merging, so that play sees one campaign."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from fateline.content.compilation import Document
from fateline.content.kinds import known_kinds, load_part
from fateline.core.canonical import Json, Trail
from fateline.core.decoding import StrictModel, decode
from fateline.core.findings import Report

INCLUDES: Trail = ("campaign", "includes")

FindModule: TypeAlias = Callable[["Ref", Trail], Json | None]
"""Gives the composed and validated document that a reference names, or None once it has reported why not."""


class Ref(StrictModel, frozen=True):
    id: str
    version: str


class Binding(StrictModel, frozen=True):
    exits: dict[str, str] = {}
    inputs: dict[str, str] = {}
    outputs: dict[str, str] = {}


class Include(StrictModel, frozen=True):
    alias: str
    ref: Ref
    binding: Binding = Binding()


class Payload(StrictModel, frozen=True):
    host_node_id: str
    choice: dict[str, Json]


class Attachment(StrictModel, frozen=True):
    host_campaign_id: str
    include: Include
    payload: Payload
    was: tuple[str, ...] = ()
    """Its earlier aliases."""


class AttachResult(NamedTuple):
    """A host's document with an attachment added. `origins` gives each new part's trail within the attachment."""

    document: Json
    origins: dict[Trail, Trail]


class Modules(ABC):
    """How one kind's games include each other. No method changes its arguments."""

    @abstractmethod
    def refusal(self, document: Json) -> str | None:
        """Why a game, which need not be valid, can neither be a module nor take one. None if it can."""

    @abstractmethod
    def is_well_formed(self, document: Json, report: Report) -> bool:
        """Whether a document has the shape that `merge` and `attach` rely on. Faults are reported."""

    @abstractmethod
    def merge(self, document: Json, includes: Sequence[Include], find: FindModule, report: Report) -> Json | None:
        """The document with its modules merged in and `includes` removed. None if a fault was reported."""

    @abstractmethod
    def attach(self, document: Json, attachment: Attachment, trail: Trail, report: Report) -> AttachResult | None:
        """Add a pack's attachment, which is at `trail` in the pack. None if a fault was reported."""

    @abstractmethod
    def entry_trail(self, alias: str) -> Trail:
        """The part of a merged document that leads into an include."""

    @abstractmethod
    def trail_in_host(self, trail: Trail, alias: str, earlier: Sequence[Json]) -> Trail | None:
        """The trail of a module's part once it is merged after the `earlier` documents. None if it is left out."""

    @abstractmethod
    def trail_in_module(self, trail: Trail, alias: str) -> Trail | None:
        """The trail of a merged part in the module with this alias. None if it is not that module's."""


def has_includes(document: Json) -> bool:
    block = document.get("campaign") if isinstance(document, dict) else None
    return isinstance(block, dict) and block.get("includes") not in (None, [])


def is_module(document: Json) -> bool:
    block = document.get("campaign") if isinstance(document, dict) else None
    content = block.get("content") if isinstance(block, dict) else None
    return isinstance(content, dict) and "module" in content


def modules_of(document: Json) -> Modules | None:
    """The module system of a game's kind. The document need not have been validated."""
    kind = known_kinds().get(str(document["campaign"].get("kindId")))
    return load_part(kind.modules, None) if kind else None


def kinds_with_modules() -> str:
    return " or ".join(kind.name for kind in known_kinds().values() if kind.modules)


def compose(document: Json, find: FindModule, report: Report) -> Json | None:
    """The document with any modules merged in. None if a fault was reported."""
    if not has_includes(document):
        return document
    includes = decode(document["campaign"]["includes"], list[Include], INCLUDES, report)
    if decode(document, Document, (), report) is None:
        return None
    if (modules := modules_of(document)) is None:
        report.error("invalid_content", INCLUDES, f"only a {kinds_with_modules()} can include a module.")
        return None
    if refusal := modules.refusal(document):
        report.error("invalid_content", INCLUDES, refusal)
        return None
    if not modules.is_well_formed(document, report) or includes is None:
        return None
    return modules.merge(document, includes, find, report)
