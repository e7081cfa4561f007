// Opens the author's game, and plays it from a place.

import { tableAddress } from "../state/route.js";
import { Api, ServiceError } from "../transport/api.js";
import { iconButton, notice } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { counted } from "./parts.js";
import { whyOf } from "./transport/link.js";

/** @import { TableClient } from "../transport/table.js" */
/** @import { App } from "../app.js" */
/** @import { Link } from "./transport/link.js" */
/** @import { Arrived, Target } from "./types.js" */

export class Journeys {
  /** @type {{ name: string, arrived?: Arrived, problem?: string } | null} */
  #last = null;
  /** One at a time, so that the game ends up where it was last asked to. */
  #queue = Promise.resolve();
  /** @type {TableClient | null} */
  #client = null;
  /** @type {string | undefined} */
  #sessionId;

  /**
   * @param {Link} link
   * @param {() => void} redraw
   */
  constructor(link, redraw) {
    this.link = link;
    this.redraw = redraw;
  }

  /**
   * The address of a table with the author's game in progress, or else a new one. Null if none can be opened.
   * @param {App} app
   * @param {string} campaignId
   */
  async address(app, campaignId) {
    const tableId = await tableFor(app, campaignId).catch((error) => this.refuse("", reasonOf(error)));
    return tableId ? tableAddress(tableId) : null;
  }

  /**
   * The table that is shown is used if it is the author's, and plays that game.
   * @param {App} app
   * @param {{ campaignId: string, target: Target, name: string }} to
   */
  play(app, { campaignId, target, name }) {
    const journey = (this.#last = { name });
    const { snapshot, me } = this.#client?.state ?? {};
    const own = snapshot?.campaignId === campaignId && !snapshot.closed && me?.role === "owner" && snapshot;
    const travel = async () => {
      if (this.#last !== journey) return;
      const tableId = own ? own.tableId : await tableFor(app, campaignId);
      const arrived = await this.link.arrive(tableId, target);
      if (app.tableId !== tableId) await app.go(tableAddress(tableId));
      Object.assign(journey, { arrived });
      this.#claim();
    };
    this.#queue = this.#queue
      .then(travel)
      .catch((error) => void Object.assign(journey, { problem: reasonOf(error) }))
      .finally(this.redraw);
    this.redraw();
  }

  /**
   * @param {string} name
   * @param {string} problem
   */
  refuse(name, problem) {
    this.#last = { name, problem };
    this.redraw();
  }

  /**
   * The last route is shown until the table leaves its game for another.
   * @param {TableClient | null} client That of the table which is shown.
   */
  follow(client) {
    const sessionId = client?.state.snapshot.sessionId;
    const isLeft = sessionId !== this.#sessionId && this.#last?.arrived?.sessionId === this.#sessionId;
    if (isLeft && this.#last?.arrived) this.#last = null;
    [this.#client, this.#sessionId] = [client, sessionId];
    this.#claim();
  }

  /** A table makes a player wait before acting on a scene that someone else brought about, but this page asked. */
  #claim() {
    const [client, arrived] = [this.#client, this.#last?.arrived];
    if (!client || !arrived || arrived.sessionId !== this.#sessionId) return;
    if (client.reading.sceneSeq >= arrived.sceneSeq) return;
    client.reading.ownSwitch(arrived.sceneSeq);
    queueMicrotask(() => client === this.#client && client.listener.read());
  }

  draw() {
    if (!this.#last) return null;
    const { name, arrived, problem } = this.#last;
    const place = h("strong", null, name);
    const close = iconButton("close", "Dismiss", { small: true, onclick: () => ((this.#last = null), this.redraw()) });
    if (problem) return [notice("warn", "alert", name && ["Can’t play from ", place, ". "], problem), close];
    if (!arrived) return notice("info", "clock", "Finding a way to ", place, "…");
    const { labels, note, isKept } = arrived;
    const heading = note ? ["Towards ", place] : ["Played to ", place];
    const route = labels.map((label) => h("li", null, h("bdi", null, label)));
    return [
      notice(
        note ? "warn" : "good",
        note ? "info" : "check",
        labels.length === 0
          ? h("p", null, heading, ", with no choice made.")
          : h(
              "details",
              { key: arrived.sessionId },
              h("summary", null, heading, `, by ${counted(labels.length, "choice")}`),
              h("ol", { "aria-label": "Route" }, route),
            ),
        note && h("p", null, note),
        isKept && h("p", { class: "muted" }, "The game that you left is among your saves."),
      ),
      close,
    ];
  }
}

/**
 * @param {App} app
 * @param {string} campaignId
 */
async function tableFor(app, campaignId) {
  const api = new Api(app.ports);
  await api.call("create_guest", { body: {} });
  const { campaigns } = await api.call("shelf");
  const sessionId = campaigns.find((each) => each.campaignId === campaignId)?.resumeSessionId;
  return (await api.call("open_table", { body: sessionId ? { sessionId } : { campaignId } })).tableId;
}

/** @param {unknown} error */
function reasonOf(error) {
  return error instanceof ServiceError ? error.message : whyOf(error);
}
