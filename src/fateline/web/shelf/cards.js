// The shelf's components: a game's card, its details, and the offer of a recovery key.

import { KINDS } from "../kinds.js";
import { achievementList, endingList, endingsFound } from "../lobby/progress.js";
import { saveList } from "../lobby/saves.js";
import { sourcesOf } from "../models/shelf.js";
import { typeset } from "../models/text.js";
import { button, iconButton, loadFailure, notice } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { cover } from "./cover.js";

/** @import { SaveActions } from "../lobby/saves.js" */
/** @import { Card } from "../models/shelf.js" */
/** @import { NewTable } from "../types/protocol.js" */
/** @import { Child } from "../ui/dom.js" */

/**
 * @param {Card} card
 * @param {{ open(what: NewTable): void, invite: ((what: NewTable) => void) | null, details(): void }} on
 */
export function gameCard({ campaign, saves, sessionId }, on) {
  const { campaignId, title, achievements = [], achievementCount } = campaign;
  const next = sessionId ? { sessionId } : { campaignId };
  const verb = sessionId ? "Continue" : "Play";
  const earned = achievements.length ? `${achievements.length} of ${achievementCount}` : `${achievementCount} to earn`;
  const found = (campaign.endings ?? []).map(({ name }) => name);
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
    found.length > 0 && h("small", { class: "game-endings", key: "found" }, `Found: ${typeset(found.join(" · "))}`),
    h(
      "div",
      { class: "game-actions", key: "actions" },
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
 * @param {{ saves: SaveActions, games: (() => void) | null, retry: (() => void) | null }} on `retry` is given if the
 *   saves could not be listed afresh.
 */
export function gameDetails({ campaign, saves }, on) {
  const sources = sourcesOf(campaign).map(({ label, href }) =>
    h("li", null, href ? h("a", { href, target: "_blank", rel: "noreferrer" }, label) : label),
  );
  return [
    h("p", { class: "game-about", dir: "auto" }, typeset(campaign.description)),
    campaign.contentNotice && notice("warn", "info", `Content notice: ${campaign.contentNotice}`),
    on.games &&
      h(
        "div",
        { key: "games" },
        button("Games that you have played", { small: true, icon: "clock", onclick: on.games }),
      ),
    Boolean(campaign.progress?.total || campaign.endings?.length) && part("Endings", endingList(campaign)),
    part("Saves", on.retry ? loadFailure("Your saves", on.retry) : saveList(saves, on.saves)),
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
  return h("section", { class: "stack game-part", key: title }, h("h3", { class: "eyebrow" }, title), content);
}

/** @param {{ show(): unknown, dismiss(): unknown }} on */
export function keyOffer(on) {
  return h(
    "p",
    { class: "key-offer", key: "key-offer" },
    icon("key"),
    h(
      "span",
      null,
      "Only this browser knows that your games are yours. ",
      h("button", { type: "button", onclick: on.show }, "Keep a recovery key"),
    ),
    iconButton("close", "Not now", { small: true, onclick: on.dismiss }),
  );
}
