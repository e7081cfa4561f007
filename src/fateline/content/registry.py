"""A fixed set of validated campaigns."""

import os
from collections.abc import Iterable, Mapping

from fateline.content.assembly import Assembly
from fateline.content.files import ContentSource, Sourced, documents_in
from fateline.content.translations import Translations
from fateline.core.campaign import Campaign
from fateline.core.events import Emitter, Events
from fateline.core.findings import ContentError, Finding
from fateline.core.text import Texts


class Registry:
    """One epoch of each campaign. `warnings` holds the Tier 2 findings."""

    def __init__(self, campaigns: Iterable[Campaign], translations: Translations | None = None) -> None:
        self._campaigns = {campaign.id: campaign for campaign in campaigns}
        self.warnings = tuple(finding for campaign in self._campaigns.values() for finding in campaign.warnings)
        self.translations = translations or Translations()
        self.experiments: Mapping[str, Mapping[str, int]] = {}
        """For each experiment, the percentage of players in each variant that has content of its own."""

    def campaigns(self) -> Iterable[Campaign]:
        return self._campaigns.values()

    def latest(self, campaign_id: str) -> Campaign | None:
        return self._campaigns.get(campaign_id)

    def epoch(self, campaign_id: str, version: str) -> Campaign | None:
        campaign = self._campaigns.get(campaign_id)
        return campaign if campaign is not None and campaign.version == version else None

    def texts(self, campaign: Campaign, locale: str) -> Texts:
        return self.translations.texts(campaign, locale)

    def locales(self, campaign: Campaign) -> tuple[str, ...]:
        return self.translations.locales(campaign)

    def variant(self, assignments: Mapping[str, str]) -> "Registry":
        """The content for players who are in these variants of `experiments`."""
        return self


def load_registry(
    sources: Iterable[ContentSource] | ContentSource,
    *,
    translations: Iterable[str | os.PathLike[str]] | str | os.PathLike[str] = (),
    emitter: Emitter | None = None,
) -> Registry:
    """Validate portable files, folders and dicts. Raises `ContentError` with every fault of every one of them.

    `translations` are PO files, or folders of them.
    """
    listed = [sources] if isinstance(sources, str | os.PathLike | Mapping) else sources
    faults: list[Finding] = []
    documents = [document for source in listed for document in documents_in(source, faults)]
    held = Translations()
    if translations:
        from fateline.content.po import read_translations

        try:
            held.update(read_translations([translations] if isinstance(translations, str | os.PathLike) else translations))
        except ContentError as error:
            faults += error.findings
    registry = build_registry(documents, faults, emitter)
    registry.translations = held
    return registry


def build_registry(
    documents: Iterable[Sourced], earlier_faults: Iterable[Finding] = (), emitter: Emitter | None = None
) -> Registry:
    campaigns, errors = Assembly(documents).run()
    faults = [*earlier_faults, *errors]
    registry = Registry(campaigns)
    if emitter is not None:
        Events((emitter,)).core("validation.completed", errors=len(faults), warnings=len(registry.warnings))
    if faults:
        raise ContentError(faults)
    return registry
