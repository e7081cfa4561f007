// The lobby's data as the shelf shows it.

/** @import { CampaignSummary, SaveSummary, Shelf } from "../types/protocol.js" */

/**
 * @typedef {object} Card
 * @property {CampaignSummary} campaign
 * @property {readonly SaveSummary[]} saves Newest first.
 * @property {string | undefined} sessionId The game to continue: the unfinished one that was played last.
 */

/**
 * Featured games come first. A hidden one shows to someone who has played it, to an author whose files are
 * watched, and if there is no other.
 * @param {Shelf} shelf
 * @returns {Card[]}
 */
export function cardsOf({ campaigns, saves, tables, watch }) {
  const showsAll = Boolean(watch) || campaigns.every(({ hidden }) => hidden);
  return campaigns
    .map((campaign) => {
      const { campaignId, resumeSessionId } = campaign;
      const earlier = tables.find((each) => each.campaignId === campaignId && each.role === "owner" && !each.ended);
      return { campaign, saves: savesOf(saves, campaignId), sessionId: resumeSessionId ?? earlier?.sessionId };
    })
    .filter(({ campaign, saves }) => showsAll || !campaign.hidden || isPlayed(campaign) || saves.length > 0)
    .sort((one, other) => Number(other.campaign.featured) - Number(one.campaign.featured));
}

/**
 * @param {readonly SaveSummary[]} saves
 * @param {string} campaignId
 */
export function savesOf(saves, campaignId) {
  return saves.filter((save) => save.campaignId === campaignId).sort(newestFirst);
}

/**
 * Every save, also of a game that is no longer offered.
 * @param {Shelf} shelf
 */
export function titledSavesOf({ saves, campaigns }) {
  const titles = new Map(campaigns.map(({ campaignId, title }) => [campaignId, title]));
  return saves.map((save) => ({ ...save, title: titles.get(save.campaignId) ?? save.campaignId })).sort(newestFirst);
}

/** @param {CampaignSummary} campaign */
export function isPlayed({ resumeSessionId, progress, achievements }) {
  return Boolean(resumeSessionId || progress?.discovered || achievements?.length);
}

/** @type {(one: SaveSummary, other: SaveSummary) => number} */
const newestFirst = (one, other) => Date.parse(other.savedAt) - Date.parse(one.savedAt);

/** @param {Shelf} shelf */
export function localesOf({ locales }) {
  return [...new Set(Object.values(locales).flat())].sort();
}

/**
 * An author's link is followed only if it leads to the web.
 * @param {CampaignSummary} campaign
 */
export function sourcesOf({ sources = [] }) {
  return sources.map(({ label, href }) => ({ label, href: /^https?:\/\//i.test(href) ? href : null }));
}
