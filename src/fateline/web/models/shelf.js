// The lobby's data as the shelf shows it.

import { listed } from "./text.js";

/** @import { CampaignSummary, SaveSummary, Shelf, TableSummary } from "../types/protocol.js" */

/**
 * @typedef {object} Card
 * @property {CampaignSummary} campaign
 * @property {readonly SaveSummary[]} saves Newest first.
 * @property {readonly TableSummary[]} games The caller's own that are unfinished, the last played first.
 *
 * @typedef {{ table: TableSummary, title: string, withWhom: string }} SharedTable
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
      const { campaignId } = campaign;
      return {
        campaign,
        saves: savesOf(saves, campaignId),
        games: tables.filter((table) => table.campaignId === campaignId && table.role === "owner" && !table.ended),
      };
    })
    .filter(({ campaign, saves }) => showsAll || !campaign.hidden || campaign.resumeSessionId || saves.length > 0)
    .sort((one, other) => Number(other.campaign.featured) - Number(one.campaign.featured));
}

/**
 * @param {readonly SaveSummary[]} saves
 * @param {string} campaignId
 */
export function savesOf(saves, campaignId) {
  return saves
    .filter((save) => save.campaignId === campaignId)
    .sort((one, other) => Date.parse(other.savedAt) - Date.parse(one.savedAt));
}

/**
 * The tables that the caller shares with someone.
 * @param {Shelf} shelf
 * @returns {SharedTable[]}
 */
export function sharedTablesOf({ tables, campaigns, me }) {
  return tables
    .filter(({ members }) => members.length > 1)
    .map((table) => {
      const others = table.members.filter(({ id }) => id !== me.id).map(({ name }) => name);
      const named = others.length > 3 ? [...others.slice(0, 2), `${others.length - 2} others`] : others;
      const title = campaigns.find(({ campaignId }) => campaignId === table.campaignId)?.title ?? table.campaignId;
      return { table, title, withWhom: `With ${listed(named)}` };
    });
}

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
