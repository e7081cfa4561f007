// The game and the people that examples share.

import { KINDS } from "../kinds.js";

/** @import { Achievement, CampaignSummary, Member } from "../types/protocol.js" */

export const THEN = new Date(Date.now() - 20 * 60_000).toISOString();

/** @type {CampaignSummary} */
export const CAMPAIGN = {
  campaignId: "night-ferry",
  kindId: Object.keys(KINDS)[0],
  version: "1.0.0",
  titleKey: "title",
  title: "The Night Ferry",
  description: "One boat leaves after dark, and the ferryman takes nothing so simple as money.",
  duration: "10 minutes",
  contentNotice: "Deep water.",
  featured: false,
  hidden: false,
  achievementCount: 3,
};

/** @type {Achievement} */
export const ACHIEVEMENT = {
  id: "dry",
  nameKey: "dry.name",
  name: "Dry Shod",
  descriptionKey: "dry.about",
  description: "Cross without getting your feet wet.",
};

/** @type {Member[]} */
export const MEMBERS = [
  { id: "ada", name: "Ada", role: "owner", runs: [] },
  { id: "bo", name: "Bo", role: "player", runs: [] },
  { id: "cyd", name: "Cyd", role: "spectator", runs: [] },
  { id: "pilot", name: "Pilot", role: "ai", runs: ["run"] },
];
