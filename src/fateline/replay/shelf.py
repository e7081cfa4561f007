"""Several epochs of one game side by side, for fixtures that cross an update."""

from collections.abc import Iterable

from fateline.core.campaign import Campaign, Content, authored_version
from fateline.core.text import Texts


class Shelf:
    """The campaigns given, the last of each id being its latest, in front of an archive if there is one.

    A version without `+<digest>` also finds the last campaign given that was built from that version.
    """

    def __init__(self, campaigns: Iterable[Campaign], archive: Content | None = None) -> None:
        given = list(campaigns)
        self._archive = archive
        self._latest = {campaign.id: campaign for campaign in given}
        self._exact = {(campaign.id, campaign.version): campaign for campaign in given}
        self._authored = {(campaign.id, authored_version(campaign.version)): campaign for campaign in given}

    def campaigns(self) -> Iterable[Campaign]:
        return self._latest.values()

    def latest(self, campaign_id: str) -> Campaign | None:
        return self._latest.get(campaign_id) or (self._archive.latest(campaign_id) if self._archive else None)

    def epoch(self, campaign_id: str, version: str) -> Campaign | None:
        archived = self._archive.epoch(campaign_id, version) if self._archive else None
        return self._exact.get((campaign_id, version)) or archived or self._authored.get((campaign_id, version))

    def texts(self, campaign: Campaign, locale: str) -> Texts:
        return campaign.texts

    def locales(self, campaign: Campaign) -> tuple[str, ...]:
        return ()
