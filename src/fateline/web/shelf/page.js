// The shelf: the player's latest games, and every game on offer.

import { openAccount } from "../lobby/account.js";
import { avatar } from "../lobby/identity.js";
import { wantedLanguages } from "../lobby/language.js";
import { Loading } from "../lobby/loading.js";
import { openRecoveryKey } from "../lobby/recovery.js";
import { saveActions } from "../lobby/saves.js";
import { openSettings } from "../lobby/settings.js";
import { gameRowsOf } from "../models/games.js";
import { cardsOf, isPlayed, localesOf } from "../models/shelf.js";
import { nullIfFailed } from "../transport/api.js";
import { button, empty, iconButton } from "../ui/controls.js";
import { confirm, openDialog } from "../ui/dialog.js";
import { h, render, svg } from "../ui/dom.js";
import { t, tn } from "../ui/words.js";
import { gameCard, gameDetails, keyOffer } from "./cards.js";
import { gameActions, gameList } from "./games.js";
import { openLibrary } from "./library.js";

/** @import { App, Intent, Page } from "../app.js" */
/** @import { NewTable } from "../types/protocol.js" */
/** @import { Dialog } from "../ui/dialog.js" */
/** @import { Child } from "../ui/dom.js" */

const WATCH_POLL_MS = 1500;
/** The rest are in the library. A phone shows fewer, to leave room for the games on offer. */
const [LATEST_GAMES, LATEST_ON_A_PHONE] = [4, 2];

/**
 * @param {App} app
 * @returns {Promise<Page>}
 */
export async function openShelf(app) {
  const { api } = app;
  /** @type {Dialog | null} */
  let details = null;
  let showing = false;
  /** Whether the saves may have changed since `shelf` came. */
  let outdated = false;
  let cancelPoll = () => {};
  const element = h("div", { class: "shelf" });
  const phone = matchMedia("(width < 30rem)");
  const played = new Loading(
    t("Your games could not be loaded."),
    async () => {
      const latest = api.briefly("list_games", { query: { limit: LATEST_GAMES } });
      const [{ games }, account] = await Promise.all([latest, app.solo ? null : api.briefly("account")]);
      return { games, account };
    },
    redraw,
  );
  const load = () => Promise.all([api.call("shelf"), played.load()]);
  let [shelf] = await api.inSuitedLanguage(wantedLanguages(app.ports.preferences), load, ([each]) => localesOf(each));
  const onGame = gameActions(app, { open, refresh });

  function redraw() {
    if (!showing) return;
    draw();
    details?.redraw();
  }

  async function refreshShelf() {
    const fresh = await api.briefly("shelf").catch(nullIfFailed);
    [shelf, outdated] = [fresh ?? shelf, !fresh];
    redraw();
  }

  async function refresh() {
    if (showing) await Promise.all([refreshShelf(), played.load()]);
  }

  /** The shelf has no socket, so it polls while an author's files are watched. */
  function poll() {
    if (!showing || !shelf.watch) return;
    cancelPoll = app.ports.timers.after(WATCH_POLL_MS, () => (document.hidden ? poll() : refreshShelf().then(poll)));
  }

  /**
   * @param {NewTable} body
   * @param {Intent} [intent]
   */
  async function open(body, intent) {
    if (element.hasAttribute("aria-busy") || (app.solo && !(await mayReplaceGame(body)))) return;
    element.setAttribute("aria-busy", "true");
    await app.play(body, refresh, intent);
    element.removeAttribute("aria-busy");
  }

  /**
   * Without a server there is one game in progress.
   * @param {NewTable} body
   */
  async function mayReplaceGame({ sessionId, saveId }) {
    if (sessionId || !shelf.campaigns.some((each) => each.resumeSessionId)) return true;
    const text = t("The game in progress is set aside among your saves. Achievements stay.");
    const [title, verb] = saveId ? [t("Load this save?"), t("Load")] : [t("Start a new game?"), t("Start again")];
    return confirm({ title, text, verb });
  }

  /** @param {string} [search] */
  function showLibrary(search) {
    details?.close();
    openLibrary(app, { search }).then(refresh);
  }

  /** @param {{ campaignId: string, title: string }} campaign */
  function showDetails({ campaignId, title }) {
    const saves = saveActions(app, { load: ({ saveId }) => open({ saveId }), refresh, campaignId });
    details = openDialog({ title }, () => {
      const card = cardsOf(shelf).find(({ campaign }) => campaign.campaignId === campaignId);
      const games = card && !app.solo && isPlayed(card.campaign) ? () => showLibrary(title) : null;
      return card && gameDetails(card, { saves, games, retry: outdated ? refresh : null });
    });
  }

  function header() {
    const account = () => openAccount(app, shelf.me, { library: () => showLibrary(), refresh });
    const name = [avatar(shelf.me), h("span", { class: "shelf-name", dir: "auto" }, shelf.me.name)];
    return h(
      "header",
      { class: "shelf-head" },
      h("h1", { tabindex: -1 }, "Fateline"),
      flourish(),
      !app.solo && button(name, { look: "quiet", title: t("Your name, key and games"), onclick: account }),
      iconButton("settings", t("Settings"), { onclick: () => openSettings(app, localesOf(shelf)) }),
    );
  }

  /** False for a player who has no game. */
  function playedSection() {
    const rows = gameRowsOf(played.value?.games ?? [], shelf);
    if (played.value && rows.length === 0) return false;
    const total = (played.value?.account?.usage.games ?? 0) + rows.filter(({ game }) => !game).length;
    const most = phone.matches ? LATEST_ON_A_PHONE : LATEST_GAMES;
    const all = total > most && aside(tn("All {n} game", "All {n} games", total), () => showLibrary());
    return h(
      "section",
      { key: "played" },
      h("div", { class: "shelf-heading" }, h("h2", null, app.solo ? t("Your game") : t("Your games")), all),
      played.show(() => gameList(rows.slice(0, most), onGame, { covers: true })),
      offerOfKey(),
    );
  }

  function offerOfKey() {
    const { me } = shelf;
    if (played.value?.account?.hasRecoveryKey !== false || app.notes.has("keyOffered", me.id)) return false;
    const dismiss = () => (app.notes.add("keyOffered", me.id), draw());
    return keyOffer({ show: () => openRecoveryKey(app, me).then(refresh), dismiss });
  }

  function draw() {
    const invite = app.solo ? null : (/** @type {NewTable} */ what) => open(what, { invite: true });
    const games = cardsOf(shelf).map((card) =>
      gameCard(card, { open, invite, details: () => showDetails(card.campaign) }),
    );
    const mine = playedSection();
    const signIn = !app.solo && !mine && aside(t("Sign in with a key"), () => app.askForKey());
    render(
      element,
      header(),
      h(
        "main",
        { class: [games.length === 1 && "single"] },
        games.length > 1 && mine,
        h(
          "section",
          { key: "games" },
          h(
            "div",
            { class: "shelf-heading" },
            h("h2", { class: [games.length === 1 && "unseen"] }, t("What will you play?")),
            signIn,
          ),
          games.length > 0 ? h("div", { class: "games" }, games) : empty(t("This server offers no game.")),
        ),
        games.length <= 1 && mine,
      ),
    );
  }

  const onReturn = () => document.hidden || refresh();
  draw();
  return {
    element,
    title: "Fateline",
    refresh,
    start() {
      showing = true;
      document.addEventListener("visibilitychange", onReturn);
      phone.addEventListener("change", redraw);
      poll();
    },
    destroy() {
      showing = false;
      document.removeEventListener("visibilitychange", onReturn);
      phone.removeEventListener("change", redraw);
      cancelPoll();
    },
  };
}

/**
 * A quiet button beside a heading.
 * @param {Child} label
 * @param {() => unknown} onclick
 */
function aside(label, onclick) {
  return button(label, { look: "quiet", small: true, onclick });
}

/** The decorative line after the title. */
function flourish() {
  const d = "M1 31c20 2 38 0 48-10s-2-19-8-12 4 22 30 22 40-9 70-9 50 6 90 6 60-4 110-4 600 0 1000 0";
  const frame = { viewBox: "0 0 1400 40", preserveAspectRatio: "xMinYMid slice", "aria-hidden": true };
  return svg("svg", { class: "flourish", ...frame }, svg("path", { d }));
}
