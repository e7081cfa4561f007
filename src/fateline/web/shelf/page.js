// The shelf: every game on offer, and the tables at which the player has a seat.

import { askName, avatar, signOut } from "../lobby/identity.js";
import { buildFaults, deleteSave } from "../lobby/progress.js";
import { openSettings } from "../lobby/settings.js";
import { cardsOf, sharedTablesOf, localesOf } from "../models/shelf.js";
import { tableAddress } from "../state/route.js";
import { asServiceError } from "../transport/api.js";
import { button, empty, iconButton } from "../ui/controls.js";
import { confirm, openDialog } from "../ui/dialog.js";
import { h, render, svg } from "../ui/dom.js";
import { gameCard, gameDetails, sharedTableCard } from "./cards.js";

/** @import { App, Intent, Page } from "../app.js" */
/** @import { NewTable } from "../types/protocol.js" */
/** @import { Dialog } from "../ui/dialog.js" */

const WATCH_POLL_MS = 1500;

/**
 * @param {App} app
 * @returns {Promise<Page>}
 */
export async function openShelf(app) {
  let shelf = await app.api.call("shelf");
  /** @type {Dialog | null} */
  let details = null;
  let opening = false;
  let showing = false;
  let cancelPoll = () => {};
  const element = h("div", { class: "shelf" });

  async function refresh() {
    shelf = await app.api.once("shelf").catch((error) => (asServiceError(error), shelf));
    if (!showing) return;
    draw();
    details?.redraw();
  }

  /** The shelf has no socket, so it polls while an author's files are watched. */
  function poll() {
    if (!showing || !shelf.watch) return;
    cancelPoll = app.ports.timers.after(WATCH_POLL_MS, () => (document.hidden ? poll() : refresh().then(poll)));
  }

  /**
   * @param {NewTable} body
   * @param {Intent} [intent]
   */
  async function open(body, intent) {
    if (opening || (app.solo && !(await mayReplaceGame(body)))) return;
    opening = true;
    element.setAttribute("aria-busy", "true");
    const table = await app.ask("open_table", { body });
    await (table ? app.go(tableAddress(table.tableId), intent) : refresh());
    element.removeAttribute("aria-busy");
    opening = false;
  }

  /**
   * Without a server there is one game in progress, and nothing brings it back.
   * @param {NewTable} body
   */
  async function mayReplaceGame({ campaignId }) {
    if (!shelf.campaigns.some((each) => each.resumeSessionId && each.campaignId === campaignId)) return true;
    const text = "It takes the place of the game in progress. Saves and achievements stay.";
    return confirm({ title: "Start a new game?", text, verb: "Start again" });
  }

  /** @param {{ campaignId: string, title: string }} campaign */
  function showDetails({ campaignId, title }) {
    details = openDialog({ title }, () => {
      const card = cardsOf(shelf).find(({ campaign }) => campaign.campaignId === campaignId);
      return card && gameDetails(card, { open, remove: (save) => deleteSave(app, save).then(refresh) });
    });
  }

  function header() {
    const leave = () => !app.solo && button("Sign out", { onclick: () => signOut(app) });
    const rename = () => askName(app, shelf.me).then(refresh);
    const name = [avatar(shelf.me), h("span", { class: "shelf-name" }, shelf.me.name)];
    return h(
      "header",
      { class: "shelf-head" },
      h("h1", { tabindex: -1 }, "Fateline"),
      flourish(),
      !app.solo && button(name, { look: "quiet", title: "Change your name", onclick: rename }),
      iconButton("settings", "Settings", { onclick: () => openSettings(app, localesOf(shelf), leave) }),
    );
  }

  function draw() {
    const invite = app.solo ? null : (/** @type {NewTable} */ what) => open(what, { invite: true });
    const games = cardsOf(shelf).map((card) =>
      gameCard(card, { open, invite, details: () => showDetails(card.campaign) }),
    );
    const tables = sharedTablesOf(shelf).map((each) =>
      sharedTableCard(each, app.linkTo(tableAddress(each.table.tableId))),
    );
    render(
      element,
      header(),
      h(
        "main",
        null,
        buildFaults(shelf.watch),
        tables.length > 0 &&
          h("section", { key: "tables" }, h("h2", null, "Your tables"), h("div", { class: "shared-tables" }, tables)),
        h(
          "section",
          { key: "games" },
          h("h2", { class: [games.length === 1 && "unseen"] }, "What will you play?"),
          games.length > 0 ? h("div", { class: "games" }, games) : empty("This server offers no game."),
        ),
      ),
    );
  }

  const onReturn = () => document.hidden || refresh();
  draw();
  return {
    element,
    title: "Fateline",
    start() {
      showing = true;
      document.addEventListener("visibilitychange", onReturn);
      poll();
    },
    destroy() {
      showing = false;
      document.removeEventListener("visibilitychange", onReturn);
      cancelPoll();
    },
  };
}

/** The decorative line after the title. */
function flourish() {
  const d = "M1 31c20 2 38 0 48-10s-2-19-8-12 4 22 30 22 40-9 70-9 50 6 90 6 60-4 110-4 600 0 1000 0";
  const frame = { viewBox: "0 0 1400 40", preserveAspectRatio: "xMinYMid slice", "aria-hidden": true };
  return svg("svg", { class: "flourish", ...frame }, svg("path", { d }));
}
