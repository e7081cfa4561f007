"""Compiling documents that may include one another, each module before its hosts."""

from collections.abc import Iterable
from dataclasses import dataclass

from fateline.content.compilation import compile_document
from fateline.content.composition import Ref, compose
from fateline.content.files import Sourced
from fateline.core.campaign import Campaign
from fateline.core.canonical import Json, Trail
from fateline.core.findings import Finding, Report, quoted

MAX_INCLUDE_DEPTH = 32


@dataclass(eq=False)
class _Entry:
    data: Json
    report: Report
    is_done: bool = False
    campaign: Campaign | None = None
    pinnable: Json = None
    """The composed document under its own version, which is what an include pins."""
    depth: int = 0


class Assembly:
    """`version`, if given, replaces that of every campaign once the includes have been matched."""

    def __init__(self, documents: Iterable[Sourced], version: str | None = None) -> None:
        self._entries = [_Entry(data, Report(file)) for data, file in documents]
        self._by_id = {name: entry for entry in reversed(self._entries) if (name := id_of(entry.data)) is not None}
        self._version = version
        self._open: list[_Entry] = []

    def run(self) -> tuple[list[Campaign], list[Finding]]:
        """The sound campaigns in the order given, and the errors of all the others."""
        for entry in self._entries:
            self._compile(entry)
            if entry.campaign is not None and self._by_id[entry.campaign.id] is not entry:
                message = f"another game is called {quoted(entry.campaign.id)}."
                entry.report.error("duplicate_campaign_id", ("campaign", "id"), message)
        campaigns = [entry.campaign for entry in self._entries if entry.campaign and not entry.report.error_count]
        findings = (finding for entry in self._entries for finding in entry.report.findings)
        return campaigns, [finding for finding in findings if finding.severity == "error"]

    def _compile(self, entry: _Entry) -> None:
        if entry.is_done:
            return
        self._open.append(entry)
        document = compose(entry.data, self._module, entry.report)
        self._open.pop()
        entry.is_done = True
        if document is None and entry.data is not None:
            return
        entry.pinnable = document
        if self._version is not None and id_of(document) is not None:
            document = with_version(document, self._version)
        entry.campaign = compile_document(document, entry.report)

    def _module(self, ref: Ref, trail: Trail) -> Json | None:
        host = self._open[-1]
        if not host.report.require("dangling_reference", trail, "game to include called", ref.id, self._by_id):
            return None
        module = self._by_id[ref.id]
        if module in self._open:
            circle = [id_of(entry.data) for entry in (*self._open[self._open.index(module) :], module)]
            host.report.error("include_cycle", trail, f"these include each other: {' > '.join(map(str, circle))}.")
            return None
        if len(self._open) <= MAX_INCLUDE_DEPTH:
            self._compile(module)
        if not module.is_done or module.depth >= MAX_INCLUDE_DEPTH:
            host.report.error("nesting_too_deep", trail, f"includes are nested more than {MAX_INCLUDE_DEPTH} deep.")
            return None
        host.depth = max(host.depth, module.depth + 1)
        return module.campaign and module.pinnable


def id_of(document: Json) -> str | None:
    """The id in a document that has not been validated, if it has one."""
    block = document.get("campaign") if isinstance(document, dict) else None
    name = block.get("id") if isinstance(block, dict) else None
    return name if isinstance(name, str) else None


def with_version(document: Json, version: str) -> Json:
    return {**document, "campaign": document["campaign"] | {"version": version}}
