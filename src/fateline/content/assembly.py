"""Compiling documents that may include one another, each module before its hosts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from fateline.content.compilation import compile_document
from fateline.content.files import SourcedDocument
from fateline.content.modules import Ref, compose
from fateline.content.versions import id_of, resolved_as
from fateline.core.campaign import Campaign
from fateline.core.canonical import Json, Trail
from fateline.core.findings import Finding, Report, quoted

MAX_INCLUDE_DEPTH = 32

_OWN_ID = 'Give one of them an id of its own: "id: NAME" in YAML, or "# id: NAME" at the top of an ink story.'


@dataclass(eq=False)
class _Compilation:
    source: SourcedDocument
    report: Report
    is_done: bool = False
    campaign: Campaign | None = None
    composed: Json = None
    """The composed document under its own version, which is what an include pins."""
    depth: int = 0


class Assembly:
    """`versions`, by campaign id, replace the documents' own once the includes have been matched."""

    def __init__(self, documents: Iterable[SourcedDocument], versions: Mapping[str, str]) -> None:
        self._entries = [_Compilation(source, Report(source.file)) for source in documents]
        self._by_id = {
            name: entry for entry in reversed(self._entries) if (name := id_of(entry.source.data)) is not None
        }
        self._versions = versions
        self._stack: list[_Compilation] = []

    def run(self) -> tuple[list[Campaign], list[Finding]]:
        """The valid campaigns in the order given, and every finding, located."""
        for entry in self._entries:
            self._compile(entry)
            if entry.campaign is not None and self._by_id[entry.campaign.id] is not entry:
                message = f"another game is called {quoted(entry.campaign.id)}. {_OWN_ID}"
                entry.report.error("duplicate_campaign_id", ("campaign", "id"), message)
        campaigns = [entry.campaign for entry in self._entries if entry.campaign and not entry.report.error_count]
        return campaigns, [entry.source.locate(each) for entry in self._entries for each in entry.report.findings]

    def _compile(self, entry: _Compilation) -> None:
        if entry.is_done:
            return
        self._stack.append(entry)
        document = compose(entry.source.data, self._module, entry.report)
        self._stack.pop()
        entry.is_done = True
        if document is None and entry.source.data is not None:
            return
        entry.composed = document
        if version := self._versions.get(id_of(document) or ""):
            document = resolved_as(document, version)
        entry.campaign = compile_document(document, entry.report)

    def _module(self, ref: Ref, trail: Trail) -> Json | None:
        host = self._stack[-1]
        if not host.report.require("dangling_reference", trail, "game to include called", ref.id, self._by_id):
            return None
        module = self._by_id[ref.id]
        if module in self._stack:
            cycle = [id_of(entry.source.data) for entry in (*self._stack[self._stack.index(module) :], module)]
            host.report.error("include_cycle", trail, f"these include each other: {' > '.join(map(str, cycle))}.")
            return None
        if len(self._stack) <= MAX_INCLUDE_DEPTH:
            self._compile(module)
        if not module.is_done or module.depth >= MAX_INCLUDE_DEPTH:
            host.report.error("nesting_too_deep", trail, f"includes are nested more than {MAX_INCLUDE_DEPTH} deep.")
            return None
        host.depth = max(host.depth, module.depth + 1)
        return module.campaign and module.composed
