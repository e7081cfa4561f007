"""A fixed set of validated campaigns."""

import os
from collections.abc import Iterable, Mapping

from fateline.content.compilation import compile_document
from fateline.content.files import ContentSource, Sourced, documents_in
from fateline.core.campaign import Campaign
from fateline.core.events import Emitter, Events
from fateline.core.findings import ContentError, Finding, Report, quoted
from fateline.core.text import Texts


class Registry:
    """One epoch of each campaign. `warnings` holds the Tier 2 findings."""

    def __init__(self, campaigns: Iterable[Campaign]) -> None:
        self._campaigns = {campaign.id: campaign for campaign in campaigns}
        self.warnings = tuple(finding for campaign in self._campaigns.values() for finding in campaign.warnings)

    def campaigns(self) -> Iterable[Campaign]:
        return self._campaigns.values()

    def latest(self, campaign_id: str) -> Campaign | None:
        return self._campaigns.get(campaign_id)

    def epoch(self, campaign_id: str, version: str) -> Campaign | None:
        campaign = self._campaigns.get(campaign_id)
        return campaign if campaign is not None and campaign.version == version else None

    def texts(self, campaign: Campaign, locale: str) -> Texts:
        return campaign.texts


def load_registry(sources: Iterable[ContentSource] | ContentSource, *, emitter: Emitter | None = None) -> Registry:
    """Validate portable files, folders and dicts. Raises `ContentError` with every fault of every one of them."""
    listed = [sources] if isinstance(sources, str | os.PathLike | Mapping) else sources
    faults: list[Finding] = []
    documents = [document for source in listed for document in documents_in(source, faults)]
    return build_registry(documents, faults, emitter)


def build_registry(
    documents: Iterable[Sourced], earlier_faults: Iterable[Finding] = (), emitter: Emitter | None = None
) -> Registry:
    faults = list(earlier_faults)
    campaigns: dict[str, Campaign] = {}
    for data, file in documents:
        report = Report(file)
        campaign = compile_document(data, report)
        if campaign is not None and campaigns.setdefault(campaign.id, campaign) is not campaign:
            report.error("duplicate_campaign_id", ("campaign", "id"), f"another game is called {quoted(campaign.id)}.")
        faults += (finding for finding in report.findings if finding.severity == "error")
    registry = Registry(campaigns.values())
    if emitter is not None:
        Events((emitter,)).core("validation.completed", errors=len(faults), warnings=len(registry.warnings))
    if faults:
        raise ContentError(faults)
    return registry
