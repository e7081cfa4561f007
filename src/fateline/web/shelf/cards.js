// The shelf's components: a game's card, its details, and the card of a shared table.

import { KINDS } from "../kinds.js";
import { avatar } from "../lobby/identity.js";
import { achievementList, endingsFound, saveList } from "../lobby/progress.js";
import { sourcesOf } from "../models/shelf.js";
import { relative, typeset } from "../models/text.js";
import { badge, button, iconButton, notice } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { cover } from "./cover.js";

/** @import { Card, SharedTable } from "../models/shelf.js" */
/** @import { NewTable, SaveSummary } from "../types/protocol.js" */
/** @import { Child, Props } from "../ui/dom.js" */

/**
 * @param {Card} card
 * @param {{ open(what: NewTable): void, invite: ((what: NewTable) => void) | null, details(): void }} on
 */
export function gameCard({ campaign, saves }, on) {
  const { campaignId, title, resumeSessionId: sessionId, achievements = [], achievementCount } = campaign;
  const next = sessionId ? { sessionId } : { campaignId };
  const verb = sessionId ? "Continue" : "Play";
  const earned = achievements.length ? `${achievements.length} of ${achievementCount}` : `${achievementCount} to earn`;
  const { invite } = on;
  return h(
    "article",
    { class: "game", key: campaignId },
    h("div", { class: "game-cover", onclick: () => on.open(next) }, cover(campaign)),
    h(
      "div",
      { class: "game-words" },
      h("p", { class: "eyebrow" }, [KINDS[campaign.kindId]?.label, campaign.duration].filter(Boolean).join(" · ")),
      h("h3", { dir: "auto" }, title),
      h("p", { class: "game-blurb", dir: "auto" }, typeset(campaign.description)),
      campaign.contentNotice && h("small", { class: "game-notice" }, `Content notice: ${campaign.contentNotice}`),
    ),
    h(
      "p",
      { class: "game-progress" },
      endingsFound(campaign.progress),
      achievementCount > 0 && h("span", null, icon("star"), h("span", { class: "unseen" }, "Achievements: "), earned),
    ),
    h(
      "div",
      { class: "game-actions" },
      button(verb, { look: "primary", icon: "play", "aria-label": `${verb} ${title}`, onclick: () => on.open(next) }),
      sessionId && button("New game", { "aria-label": `New game of ${title}`, onclick: () => on.open({ campaignId }) }),
      h("span"),
      invite && iconButton("invite", `Invite friends to ${title}`, { onclick: () => invite(next) }),
      iconButton("bookmark", `Saves and achievements of ${title}`, {
        class: saves.length > 0 && "marked",
        onclick: on.details,
      }),
    ),
  );
}

/**
 * @param {Card} card
 * @param {{ open(what: NewTable): void, remove(save: SaveSummary): void }} on
 */
export function gameDetails({ campaign, saves, games }, on) {
  const unfinished = games.map(({ sessionId, updatedAt }) =>
    h(
      "li",
      { key: sessionId },
      h("span", { class: "grow" }, `Played ${relative(updatedAt, Date.now())}`),
      button("Continue", { small: true, onclick: () => on.open({ sessionId }) }),
    ),
  );
  const sources = sourcesOf(campaign).map(({ label, href }) =>
    h("li", null, href ? h("a", { href, target: "_blank", rel: "noreferrer" }, label) : label),
  );
  return [
    h("p", { class: "game-about", dir: "auto" }, typeset(campaign.description)),
    campaign.contentNotice && notice("warn", "info", `Content notice: ${campaign.contentNotice}`),
    endingsFound(campaign.progress),
    games.length > 1 && part("Unfinished games", h("ul", { class: "list" }, unfinished)),
    part("Saves", saveList(saves, { load: ({ saveId }) => on.open({ saveId }), remove: on.remove })),
    campaign.achievementCount > 0 &&
      part("Achievements", achievementList(campaign.achievements ?? [], campaign.achievementCount)),
    sources.length > 0 && part("Sources", h("ul", null, sources)),
    h("small", null, `Version ${campaign.version.split("+")[0]}`),
  ];
}

/**
 * @param {string} title
 * @param {Child} content
 */
function part(title, content) {
  return h("section", { class: "stack", key: title }, h("h3", { class: "eyebrow" }, title), content);
}

/**
 * @param {SharedTable} sharedTable
 * @param {Props} link
 */
export function sharedTableCard({ table, title, withWhom }, link) {
  return h(
    "a",
    { class: "shared-table", key: table.tableId, ...link },
    cover(table),
    h(
      "span",
      { class: "grow" },
      h("strong", null, title, " ", table.ended && badge("Finished")),
      h("small", null, `${withWhom} · ${relative(table.updatedAt, Date.now())}`),
    ),
    h(
      "span",
      { class: "avatars" },
      table.members.slice(0, 3).map((member) => avatar(member)),
    ),
  );
}
