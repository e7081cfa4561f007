// The table: the frame that every kind of game shares, around that kind's own screen.

import { KINDS } from "../kinds.js";
import { wantedLanguages } from "../lobby/language.js";
import { messagePage } from "../lobby/messages.js";
import { lineOf, overtakingLine, updateSince } from "../models/table.js";
import { TableClient } from "../transport/table.js";
import { closeDialogs } from "../ui/dialog.js";
import { h, loadStylesheet, render } from "../ui/dom.js";
import { announce, toast } from "../ui/toast.js";
import { refusalText, t, tn } from "../ui/words.js";
import { banners, tableBar, titleOf } from "./bar.js";
import { Drawer } from "./drawer.js";
import { ReachedFiles } from "./files.js";
import { Gestures } from "./gestures.js";
import { openInvitations } from "./links.js";
import { restart, tableMenu } from "./menu.js";

/** @import { App, Intent, Page } from "../app.js" */
/** @import { TableState } from "../state/table.js" */
/** @import { Achievement, Bootstrap, Entry, ServerFrame, Snapshot } from "../types/protocol.js" */
/** @import { Controls, ScreenModule } from "../types/screen.js" */

/**
 * @param {App} app
 * @param {string} tableId
 * @param {Intent} intent
 * @returns {Promise<Page>}
 */
export async function openTable(app, tableId, intent) {
  const load = () => app.api.call("bootstrap", { path: { table: tableId } });
  const wanted = wantedLanguages(app.ports.preferences);
  const bootstrap = await app.api.inSuitedLanguage(wanted, load, ({ locales }) => locales);
  const kind = await KINDS[bootstrap.snapshot.kindId]?.screen();
  if (!kind) return messagePage(app, "unknown_kind", t("This kind of game can't be shown in a browser."));
  await loadStylesheet(kind.stylesheet);
  return tablePage(app, bootstrap, kind, intent);
}

/**
 * @param {App} app
 * @param {Bootstrap} bootstrap
 * @param {ScreenModule} kind
 * @param {Intent} intent
 * @returns {Page}
 */
function tablePage(app, bootstrap, kind, intent) {
  const client = new TableClient(app.api, bootstrap, {
    changed,
    frame: onFrame,
    lost: tellOfLoss,
    read: drawScreen,
    onProblem,
  });
  const files = new ReachedFiles();
  const drawer = app.solo ? null : new Drawer(app, client, drawFrame);
  const bar = h("div", { class: "bar" });
  const notices = h("div", { class: "banners", "aria-live": "polite" });
  const main = h("main", { class: "screen" });
  const element = h("div", { class: "table" }, h("header", null, bar, notices), main, drawer?.element);
  const gestures = new Gestures(main, client.reading, app.ports.timers, {
    lost: tellOfLoss,
    answering: () => client.holdAi(),
  });
  /** @type {ReturnType<ScreenModule["mount"]> | null} */
  let screen = null;
  /** Entries up to here were made while this page was disconnected, and are not announced. */
  let backfill = bootstrap.seq;
  /** Updates up to here have been told. A browser remembers that, unless the table lasts no longer than its page. */
  const toldKey = `told.${bootstrap.snapshot.tableId}`;
  let told = Number(app.ports.preferences.get(toldKey));
  const reconnect = () => client.connection.open();
  const onReturn = () => document.hidden || reconnect();

  function drawFrame() {
    const { state } = client;
    const drawerState = drawer && {
      tab: drawer.tab,
      unread: drawer.unread,
      toggle: drawer.toggle.bind(drawer),
      invite: () => openInvitations(app, client),
    };
    document.title = `${drawerState?.unread ? `(${drawerState.unread}) ` : ""}${titleOf(state)} · Fateline`;
    render(bar, tableBar(state, app.linkTo("/"), drawerState), tableMenu(app, client));
    render(notices, banners(state, reconnect, app.linkTo("/")));
    element.classList.toggle("closed", state.snapshot.closed);
    drawer?.draw();
  }

  function drawScreen() {
    const { reading, screenState } = client;
    files.learn(screenState.snapshot);
    app.ports.desk?.follow(client);
    const unread = reading.isOvertaken(reading.sceneSeq, screenState.snapshot.sceneSeq);
    return screen?.update({ ...screenState, unread, hasNewChoices: gestures.hasNewChoices });
  }

  /**
   * @param {Snapshot} was
   * @param {Snapshot} now
   */
  function drawScene(was, now) {
    const replacesAll = !screen?.keepsChoices?.(was, now);
    const changed = gestures.changing({ from: was.sceneSeq, to: now.sceneSeq, replacesAll });
    Promise.resolve(drawScreen()).then(() => {
      changed();
      client.reading.drawn(now.sceneSeq);
    });
  }

  /** @param {number} seen The scene on which the player chose. */
  async function tellOfLoss(seen) {
    const waits = client.screenState.canAct && client.holdAi();
    const detail = waits
      ? t("The game has moved on, so your choice was not played. AI players will wait for you.")
      : t("The game has moved on, so your choice was not played.");
    toast(overtakingLine(await client.overtaking(seen), client.state.me.id), { detail });
  }

  /**
   * @param {TableState} state
   * @param {TableState} before
   */
  function changed(state, before) {
    if (state.link === "removed" || state.link === "signed_out") {
      if (state.link === "signed_out") app.signedIn = false;
      closeDialogs();
      // Nobody is removed from a closed table, and a game's table closes before the game is deleted.
      app.show(messagePage(app, state.link === "removed" && state.snapshot.closed ? "deleted" : state.link));
      return app.follow();
    }
    if (frameKey(state) !== frameKey(before) || FRAME_FIELDS.some((name) => state[name] !== before[name])) drawFrame();
    const [now, was] = [state.snapshot, before.snapshot];
    if (now.sceneSeq !== was.sceneSeq) drawScene(was, now);
    else if (SCREEN_FIELDS.some((name) => state[name] !== before[name])) drawScreen();
    if (state.seq !== before.seq) tellOfUpdate();
    if (now.closed && !was.closed) closeDialogs();
    if (now.members.length > 1 && was.members.length === 1) drawer?.openIfShared();
    if (now.scene.status !== was.scene.status) client.refreshCampaign();
    const earned = now.achievements.filter(({ id }) => !was.achievements.some((each) => each.id === id));
    if (now.sessionId === was.sessionId && earned.length > 0) toastAchievements(earned);
  }

  /** Everyone is told, whoever brought the update in, and whether or not they were connected then. */
  function tellOfUpdate() {
    const update = updateSince(client.state, told);
    told = client.state.seq;
    if (!update) return;
    toast(lineOf(update).text, { tone: "accent" });
    if (!app.solo) app.ports.preferences.set(toldKey, String(update.seq));
  }

  /** @param {ServerFrame} frame */
  function onFrame(frame) {
    drawer?.receive(frame);
    if (frame.type === "play.ready") backfill = frame.payload.seq;
    else if (frame.type === "play.entry" && frame.payload.seq > backfill) announceEntry(frame.payload);
    else if (frame.type === "play.watch" && !frame.payload.faulty) {
      toast(frame.payload.message, { tone: "good" });
      client.refreshCampaign();
    }
    const event = frame.type === "play.entry" && frame.payload.event;
    if (event && event.kind === "session" && event.cause === "update") client.refreshCampaign();
  }

  /**
   * Announces what others do. A change of session or role also gets a toast.
   * @param {Entry} entry
   */
  function announceEntry(entry) {
    if (entry.author?.id === client.state.me.id) return;
    const line = lineOf(entry);
    const { event } = entry;
    if (line.kind === "chat") announce(`${line.name}: ${line.text}`);
    else if (event.kind === "session" && event.cause !== "rebuild" && event.cause !== "update") toast(line.text);
    else if (event.kind === "member" && event.change === "role" && event.member.id === client.state.me.id)
      toast(event.member.role === "spectator" ? t("You are now a spectator.") : t("You are now a player."));
    else if (event.kind === "member") (drawer?.tab ? announce : toast)(line.text);
  }

  /** @param {{ code: string, message: string }} problem */
  function onProblem(problem) {
    if (!app.explain(problem)) toast(problem.message, { tone: "warn" });
  }

  /** @type {Controls} */
  const controls = {
    async act(actionId, params, { quiet = false, seen = gestures.sceneSeq } = {}) {
      const reply = inOwnWords(await client.act(actionId, params, seen));
      if (reply?.error && !quiet) onProblem(reply.error);
      return reply;
    },
    seen: () => gestures.sceneSeq,
    dropped(seen) {
      if (client.reading.isOvertaken(seen, client.state.snapshot.sceneSeq)) tellOfLoss(seen);
    },
    preview: (actionId, params) =>
      client.call("preview", { body: { actionId, ...(params && { params }) } }, { quiet: true }).then(inOwnWords),
    async story(query) {
      const story = await client.call("story", { query }, { quiet: true });
      files.learn(story);
      return story;
    },
    file: (name) => files.urlOf(name),
    setClock: (speed) => client.setClock(speed),
    toggleClock: (speed) => client.toggleClock(speed),
    branch: (atActionCount, seen = gestures.sceneSeq) => client.branch(atActionCount, seen),
    restart: () => restart(app, client),
    leave: () => app.go("/"),
    preferences: app.ports.preferences,
    sourceControl: app.ports.desk?.sourceControl,
  };

  render(bar, tableBar(client.state, app.linkTo("/"), null));
  return {
    element,
    title: titleOf(client.state),
    start() {
      drawFrame();
      drawer?.openIfShared();
      screen = kind.mount(controls);
      main.append(screen.element);
      drawScreen();
      gestures.listen();
      tellOfUpdate();
      reconnect();
      addEventListener("online", reconnect);
      document.addEventListener("visibilitychange", onReturn);
      if (intent.invite) openInvitations(app, client);
    },
    destroy() {
      removeEventListener("online", reconnect);
      document.removeEventListener("visibilitychange", onReturn);
      client.close();
      gestures.destroy();
      screen?.destroy?.();
      app.ports.desk?.follow(null);
    },
  };
}

/**
 * A reply whose refusal, if it has one, is in the player's language.
 * @template {{ error?: { message: string } | null }} Reply
 * @param {Reply | null} reply
 */
function inOwnWords(reply) {
  return reply?.error ? { ...reply, error: { ...reply.error, message: refusalText(reply.error.message) } } : reply;
}

/**
 * One toast for them all, since a stack would hide the text that earned them.
 * @param {readonly Achievement[]} earned
 */
function toastAchievements(earned) {
  const [{ name, description }] = earned;
  if (earned.length === 1) toast(t("Achievement: {name}", { name }), { tone: "gold", detail: description });
  else
    toast(tn("{n} achievement", "{n} achievements", earned.length), {
      tone: "gold",
      detail: earned.map((each) => each.name).join(" · "),
    });
}

/** The parts of the state that the frame shows, and those that a screen is given. */
const FRAME_FIELDS = /** @type {const} */ (["campaign", "watch", "entries", "unsent", "typing", "present", "link"]);
const SCREEN_FIELDS = /** @type {const} */ (["snapshot", "campaign", "moves", "link"]);

/**
 * While a clock runs the snapshot changes at every tick, but the parts that the frame shows seldom do.
 * @param {TableState} state
 */
function frameKey({ snapshot: { members, settings, closed } }) {
  return JSON.stringify([members, settings, closed]);
}
