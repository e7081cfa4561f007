// The author's panel: its frame and tabs, which follow the build and the table that is shown.

import { KINDS } from "../kinds.js";
import { button, empty, form, iconButton, notice, tabList } from "../ui/controls.js";
import { h, isComposing, loadStylesheet, render } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { Chart } from "./chart.js";
import { Dock } from "./dock.js";
import { Findings, tally } from "./findings.js";
import { Journeys } from "./journeys.js";
import { nameOf, sourceIcon } from "./parts.js";
import { editorUrl, placeOf, sectionsNamed, shortName } from "./places.js";
import { editorOf, openSettings } from "./settings.js";
import { Source } from "./source.js";
import { whyOf } from "./transport/link.js";
import { Variables } from "./variables.js";

/** @import { App } from "../app.js" */
/** @import { TableState } from "../state/table.js" */
/** @import { TableClient } from "../transport/table.js" */
/** @import { Desk, Ports } from "../types/ports.js" */
/** @import { Link } from "./transport/link.js" */
/** @import { DeskModule, Destination, Inspection, Status, Target, Tools, WatchedGame } from "./types.js" */
/** @typedef {"variables" | "check" | "source" | "map"} Tab */

const CONTROL = "desk-source-control";
const MOST_SUGGESTED = 200;

/** @implements {Desk} */
export class Panel {
  #element = h("aside", { class: "desk", "aria-label": "Author’s panel", lang: "en", dir: "ltr" });
  #body = h("div", { keep: true, role: "tabpanel", id: "desk-panel" });
  #listening = new AbortController();
  /** @type {App | null} */
  #app = null;
  /** @type {TableState | null} */
  #table = null;
  /** @type {Inspection | string | null} Or why there is none. */
  #inspection = null;
  /** The build and the scene that it was last asked for. */
  #inspected = "";
  /** Counts the builds that this page has heard of. A server counts its own afresh when it restarts. */
  #build = 0;
  /** @type {Map<string, DeskModule | null>} By kind. Null while it loads. */
  #kinds = new Map();
  /** @type {Element | null} The text on the screen whose source is shown. */
  #traced = null;
  /** @type {Tab} */
  #tab = "check";
  /** @type {Tab | null} */
  #drawnTab = null;
  #typed = "";
  #isConnected = true;
  #isLanding = false;
  /** @type {Destination | null} */
  #destination = null;

  /**
   * @param {Ports} ports
   * @param {Link} link
   * @param {Status} status
   * @param {() => void} forget Makes this browser a visitor's.
   */
  constructor(ports, link, status, forget) {
    this.ports = ports;
    this.link = link;
    this.status = status;
    this.forget = forget;
    /** @type {Tools} */
    const tools = {
      short: (file) => shortName(file, this.status.folder),
      editorUrl: (at) => editorUrl(editorOf(ports.preferences), at),
      showSource: (place) => this.#showSource([place], null),
      play: (target, name, campaignId) => this.#play(target, name, campaignId),
      redraw: () => this.#draw(),
    };
    this.tools = tools;
    this.dock = new Dock(ports.preferences);
    this.journeys = new Journeys(link, tools.redraw);
    this.variables = new Variables(tools);
    this.findings = new Findings(tools);
    this.source = new Source(tools, link, (by) => this.#step(by));
    this.chart = new Chart(tools, link);
    this.#tab = /** @type {Tab | null} */ (ports.preferences.get("desk.tab")) ?? "check";
  }

  /**
   * The page was opened by the author's address, or by an editor.
   * @param {Destination | null} destination
   */
  arriveAt(destination) {
    this.#isLanding = true;
    this.#destination = destination;
    this.dock.setOpen(true);
  }

  /** @param {App} app */
  async begin(app) {
    this.#app = app;
    const options = { signal: this.#listening.signal };
    document.addEventListener("click", this.#onClick, options);
    document.addEventListener("keydown", this.#onKey, options);
    addEventListener("focus", () => this.link.greet(), options);
    document.body.append(this.#element);
    this.#draw();
    const address = await this.#landing();
    if (address) this.ports.navigation.set(address, "replace");
    if (this.#destination) this.#go(this.#destination);
  }

  /** @param {TableClient | null} client */
  follow = (client) => {
    const isAnother = this.#table?.snapshot.sessionId !== client?.state.snapshot.sessionId;
    this.#table = client?.state ?? null;
    this.#isLanding &&= !client;
    this.journeys.follow(client);
    if (isAnother) this.#trace(null);
    if (this.#inspect() || isAnother) this.#draw();
  };

  /** @param {string} actionId */
  sourceControl = (actionId) => {
    if (!this.#game) return null;
    const actions = this.#table?.snapshot.scene.actions ?? [];
    const name = `Source of choice ${actions.findIndex(({ id }) => id === actionId) + 1}`;
    const props = { "aria-label": name, title: "Show its source", "data-action": actionId, lang: "en" };
    return button(sourceIcon(), { ...props, look: "quiet", small: true, class: ["square", CONTROL] });
  };

  /** @param {Status | Destination} frame */
  receive(frame) {
    if (frame.type === "go") return this.#go(frame);
    const isRebuilt = frame.build !== this.status.build || !this.#isConnected;
    if (frame.faults.length > 0 && this.status.faults.length === 0) this.dock.setOpen(true);
    [this.status, this.#isConnected] = [frame, true];
    if (isRebuilt) {
      this.#build++;
      this.source.refresh();
      this.#inspect();
      this.#landing().then((address) => void (address && this.#app?.go(address)));
    }
    this.#draw();
  }

  disconnected() {
    this.#isConnected = false;
    this.#draw();
  }

  remove() {
    this.#listening.abort();
    this.#app = null;
    this.#trace(null);
    this.#element.remove();
    this.dock.remove();
  }

  /** The game at the table, or else the only one. */
  get #game() {
    const { games } = this.status;
    if (!this.#table) return games.length === 1 ? games[0] : undefined;
    return games.find(({ campaignId }) => campaignId === this.#table?.snapshot.campaignId);
  }

  /** The part that the game's kind adds, once it has loaded. */
  get #kind() {
    const id = this.#game?.kindId ?? "";
    const load = KINDS[id]?.desk;
    if (load && !this.#kinds.has(id)) {
      this.#kinds.set(id, null);
      load().then(async (part) => {
        await loadStylesheet(part.stylesheet);
        this.#kinds.set(id, part);
        this.#draw();
      });
    }
    return this.#kinds.get(id) ?? null;
  }

  /** Where an author who has just arrived belongs: in their game, as soon as there is just one. */
  async #landing() {
    const campaignId = this.#destination?.campaignId ?? this.#game?.campaignId;
    if (!this.#isLanding || !this.#app || this.#app.tableId || !campaignId) return null;
    this.#isLanding = false;
    return this.journeys.address(this.#app, campaignId);
  }

  /** @param {Destination} destination */
  #go({ target, campaignId }) {
    const name = typeof target === "string" ? "the finding" : nameOf(this.tools, target);
    this.#destination = null;
    this.dock.setOpen(true);
    if (this.status.faults.length > 0 || !campaignId) this.journeys.refuse(name, "The source has to build first.");
    else this.#play(target, name, campaignId);
  }

  /**
   * @param {Target} target
   * @param {string} name
   */
  #play(target, name, campaignId = this.#game?.campaignId) {
    if (this.#app && campaignId) this.journeys.play(this.#app, { campaignId, target, name });
  }

  /** Asks about the table's game if it has changed, and says whether it has. */
  #inspect() {
    const snapshot = this.#app && this.#game?.sections && this.#table?.snapshot;
    const asked = snapshot ? `${this.#build} ${snapshot.sessionId} ${snapshot.sceneSeq}` : "";
    if (asked === this.#inspected) return false;
    this.#inspected = asked;
    if (!snapshot) this.#inspection = null;
    else
      this.link
        .inspect(snapshot.tableId)
        .catch(whyOf)
        .then((inspection) => {
          if (asked === this.#inspected) this.#inspection = inspection;
          this.#draw();
        });
    return true;
  }

  /** @param {MouseEvent} event */
  #onClick = ({ target }) => {
    if (!this.dock.isOpen || !(target instanceof Element) || !target.closest("main")) return;
    const isText = !target.closest("a, button, input") && getSelection()?.isCollapsed !== false;
    const text = target.closest(`.${CONTROL}`) ?? (isText && this.#kind && target.closest(this.#kind.TRACEABLE));
    if (text) this.#showSourceOf(text);
  };

  /** @param {number} by */
  #step(by) {
    const all = [...document.querySelectorAll(`main :is(.${CONTROL}, ${this.#kind?.TRACEABLE})`)];
    const at = this.#traced ? all.indexOf(this.#traced) : -1;
    const text = all[at < 0 ? all.length - 1 : at + by];
    text?.scrollIntoView({ block: "nearest" });
    if (text) this.#showSourceOf(text);
  }

  /** @param {Element} text */
  #showSourceOf(text) {
    const [tableId, kind, actionId] = [this.#table?.snapshot.tableId, this.#kind, text.getAttribute("data-action")];
    if (!tableId || !kind || !this.#game) return;
    const query = actionId === null ? kind.queryFor(text) : null;
    const asked = query ? this.link.passage(tableId, query) : this.link.choice(tableId, actionId ?? "");
    this.#showSource(
      asked.then(({ places }) => places),
      text,
    );
  }

  /**
   * @param {Parameters<Source["show"]>[0]} places
   * @param {Element | null} text
   */
  #showSource(places, text) {
    const hadFocus = this.#body.contains(document.activeElement) && this.#tab !== "source";
    this.#trace(text);
    this.source.show(places);
    this.#select("source");
    if (hadFocus) document.getElementById("desk-source")?.focus();
  }

  /** @param {Element | null} text */
  #trace(text) {
    this.#traced?.removeAttribute("data-traced");
    (this.#traced = text)?.setAttribute("data-traced", "");
  }

  /** @param {Tab} tab */
  #select(tab) {
    this.#tab = tab;
    this.ports.preferences.set("desk.tab", tab);
    this.#draw();
  }

  /** The key to the left of 1 moves the focus between the panel and the page. @param {KeyboardEvent} event */
  #onKey = (event) => {
    if (event.code !== "Backquote" || event.ctrlKey || event.metaKey || event.altKey || isComposing(event)) return;
    if (event.target instanceof Element && event.target.closest("input, textarea, dialog")) return;
    event.preventDefault();
    if (!this.dock.isOpen || !this.#element.contains(document.activeElement)) return this.#setOpen(true);
    const stops = [...document.querySelectorAll('main [tabindex="-1"]:not(button)')];
    /** @type {HTMLElement | null} */ (stops.at(-1) ?? document.querySelector("h1"))?.focus({ preventScroll: true });
  };

  /** @param {boolean} isOpen */
  #setOpen(isOpen) {
    this.dock.setOpen(isOpen);
    this.#draw();
    const focused = this.#element.querySelector(isOpen ? '[role="tab"][aria-selected="true"]' : "button");
    /** @type {HTMLElement | null} */ (focused)?.focus();
  }

  #draw() {
    if (!this.#app) return;
    const { status } = this;
    const [game, kind] = [this.#game, this.#kind];
    const games = game ? [game] : status.games;
    /** @type {{ id: Tab, label: import("../ui/dom.js").Child }[]} */
    const all = [
      { id: "variables", label: "Variables" },
      { id: "check", label: ["Check ", tally(status, games)] },
      { id: "source", label: "Source" },
      { id: "map", label: "Map" },
    ];
    const tabs = all.filter(({ id }) => game?.sections || id === "check" || id === "source");
    const selected = tabs.some(({ id }) => id === this.#tab) ? this.#tab : "check";
    this.dock.apply(selected === "map");
    if (!this.dock.isOpen) {
      this.#drawnTab = null;
      const opener = { type: "button", class: "desk-opener", "aria-expanded": false, "aria-keyshortcuts": "`" };
      const label = [icon("back"), h("span", null, "Author’s panel"), " ", tally(status, games)];
      return render(this.#element, h("button", { ...opener, onclick: () => this.#setOpen(true) }, label));
    }
    const settings = () => openSettings(this.ports.preferences, { changed: () => this.#draw(), forget: this.forget });
    render(
      this.#element,
      h(
        "div",
        { class: "desk-head", key: "head" },
        tabList({ id: "desk", label: "Author’s panel", tabs, selected, onselect: (tab) => this.#select(tab) }),
        iconButton("settings", "Panel settings", { small: true, onclick: settings }),
        iconButton("forward", "Hide the panel", {
          small: true,
          class: "desk-hide",
          onclick: () => this.#setOpen(false),
        }),
      ),
      game?.sections && this.#playForm(game),
      h("div", { class: "desk-faults", key: "faults", role: "alert" }, this.findings.faults(status)),
      h(
        "div",
        { class: "desk-journey", key: "journey", role: "status" },
        this.#isConnected ? this.journeys.draw() : notice("warn", "alert", "The server has stopped. Waiting for it…"),
      ),
      this.#body,
      this.dock.sash,
    );
    const isFresh = selected !== this.#drawnTab;
    this.#drawnTab = selected;
    if (isFresh) render(this.#body);
    this.#body.className = `desk-body desk-${selected}-tab`;
    this.#body.setAttribute("aria-labelledby", `desk-${selected}`);
    render(this.#body, this.#content(selected, games, kind));
    if (selected === "source") this.source.drawn(isFresh);
  }

  /**
   * @param {Tab} tab
   * @param {readonly WatchedGame[]} games
   * @param {DeskModule | null} kind
   */
  #content(tab, games, kind) {
    const inspection = this.#inspection;
    const section = typeof inspection === "object" ? inspection?.section : undefined;
    if (tab === "check") return this.findings.draw(this.status, games);
    if (tab === "map") return kind && this.chart.draw(kind, games[0].campaignId, this.#build, section?.name ?? null);
    if (tab === "source") {
      if (this.source.isEmpty && section?.place) this.source.show([section.place]);
      return this.source.draw(this.status, Boolean(kind && this.#table));
    }
    if (!this.#table) return empty("Open the game to see its variables.");
    return typeof inspection === "string" ? empty(inspection) : inspection && this.variables.draw(inspection);
  }

  /** @param {WatchedGame} game */
  #playForm(game) {
    const submit = () => {
      const [typed, place] = [this.#typed.trim(), placeOf(this.#typed, game)];
      const named = sectionsNamed(typed, game);
      const target = named[0]?.witness ?? named[0]?.place;
      if (place) this.#play(place, nameOf(this.tools, place));
      else if (named.length > 1) this.journeys.refuse(typed, `${named.length} places have that name. Give it in full.`);
      else if (target) this.#play(target, named[0].name);
      else this.journeys.refuse(typed, "Give a name from the list, a line’s number, or file:line.");
    };
    /** @param {Event} event */
    const oninput = (event) => {
      this.#typed = /** @type {HTMLInputElement} */ (event.currentTarget).value;
      this.#draw();
    };
    const typed = this.#typed.trim().toLowerCase();
    const fitting = (game.sections ?? []).filter(({ name }) => name.toLowerCase().includes(typed));
    const options = fitting.slice(0, MOST_SUGGESTED).map(({ name }) => h("option", { key: name, value: name }));
    const box = { list: "desk-sections", autocomplete: "off", spellcheck: "false", required: true, oninput };
    const placeholder = "Play from a knot, scene or line";
    return form(
      { class: "desk-play", key: "play" },
      submit,
      h("input", { ...box, "aria-label": "Play from", placeholder, value: this.#typed }),
      h("datalist", { id: "desk-sections" }, options),
      button("Play", { type: "submit", small: true, icon: "play" }),
    );
  }
}
