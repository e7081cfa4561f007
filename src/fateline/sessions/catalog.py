"""Builds the catalog, which describes each game without revealing its content."""

from collections.abc import Iterable, Mapping

from fateline.core.campaign import DURATION_KEY, NOTICE_KEY, Campaign, Content
from fateline.core.text import Texts
from fateline.sessions.profiles import LoadedProfile, Profile
from fateline.sessions.results import CampaignSummary, Catalog, Progress
from fateline.sessions.turns import texts_of


def catalog(
    content: Content,
    campaigns: Iterable[Campaign],
    locale: str | None,
    loaded: LoadedProfile | None,
    resumable: Mapping[str, str],
) -> Catalog:
    summaries = []
    strings: dict[str, str] = {}
    for campaign in campaigns:
        texts = texts_of(content, campaign, locale)
        profile = loaded.profile if loaded else None
        summary = _summary(campaign, texts, content.locales(campaign), profile, resumable.get(campaign.id))
        summaries.append(summary)
        earned = [key for each in summary.achievements for key in (each.name_key, each.description_key)]
        strings |= {key: texts.get(key) for key in (summary.title_key, summary.description_key, *earned) if key}
    return Catalog(tuple(summaries), strings, loaded.warnings if loaded else ())


def _summary(
    campaign: Campaign, texts: Texts, locales: tuple[str, ...], profile: Profile | None, session_id: str | None
) -> CampaignSummary:
    listing, rules = campaign.listing, campaign.rules
    recorded = (
        (each.achievement_id for each in profile.achievements if each.campaign_id == campaign.id) if profile else ()
    )
    earned = dict.fromkeys(map(rules.current_achievement_id, recorded))
    return CampaignSummary(
        campaign_id=campaign.id,
        kind_id=campaign.kind.id,
        version=campaign.version,
        title_key=campaign.title_key,
        title=texts.get(campaign.title_key),
        description_key=rules.description_key,
        description=texts.get(rules.description_key) if rules.description_key else listing.description,
        duration=texts.table.get(DURATION_KEY, listing.duration),
        content_notice=texts.table.get(NOTICE_KEY, listing.content_notice),
        featured=listing.featured,
        hidden=listing.hidden,
        sources=listing.sources,
        progress=_progress(campaign, profile) if profile else None,
        achievement_count=sum(not keys.hidden or each in earned for each, keys in rules.achievements.items()),
        achievements=tuple(campaign.achievement(each, texts) for each in earned if each in rules.achievements),
        resume_session_id=session_id,
        locales=locales,
    )


def _progress(campaign: Campaign, profile: Profile) -> Progress | None:
    declared = campaign.rules.terminal_ids
    if declared is None:
        return None
    reached = {
        campaign.rules.current_terminal_id(each.terminal_id)
        for each in profile.terminals
        if each.campaign_id == campaign.id
    }
    return Progress(len(reached.intersection(declared)), len(declared))
