// The Map tab, which a kind draws.

import { empty } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { whyOf } from "./transport/link.js";

/** @import { Link } from "./transport/link.js" */
/** @import { DeskModule, DrawMap, DrawnMap, Tools } from "./types.js" */

export class Chart {
  #element = h("div", { class: "desk-map", keep: true });
  /** @type {{ campaignId: string, map: DrawnMap } | null} */
  #drawn = null;
  /** The game and the build that were last asked for. */
  #asked = "";
  #problem = "";
  /** @type {string | null} */
  #here = null;

  /**
   * @param {Tools} tools
   * @param {Link} link
   */
  constructor(tools, link) {
    this.tools = tools;
    this.link = link;
  }

  /**
   * The map of the last build stays until that of the next has come.
   * @param {DeskModule} kind
   * @param {string} campaignId
   * @param {number} build
   * @param {string | null} here The section that play is in.
   */
  draw(kind, campaignId, build, here) {
    if (this.#asked !== `${campaignId} ${build}`) this.#load(kind, campaignId, `${campaignId} ${build}`);
    if (here !== this.#here) this.#drawn?.map.mark(here);
    this.#here = here;
    if (this.#problem) return empty(this.#problem);
    return this.#drawn?.campaignId === campaignId ? this.#element : empty("The map is drawn once the check is done.");
  }

  /**
   * @param {DeskModule} kind
   * @param {string} campaignId
   * @param {string} asked
   */
  async #load(kind, campaignId, asked) {
    this.#asked = asked;
    const [reply, drawMap] = await Promise.all([this.link.chart(campaignId).catch(whyOf), kind.loadMap()]);
    if (asked !== this.#asked) return;
    this.#problem = typeof reply === "string" ? reply : "";
    if (typeof reply !== "string") {
      if (this.#drawn?.campaignId === campaignId) this.#drawn.map.update(reply.chart);
      else this.#start(drawMap, campaignId, reply.chart);
      this.#drawn?.map.mark(this.#here);
    }
    this.tools.redraw();
  }

  /**
   * @param {DrawMap} drawMap
   * @param {string} campaignId
   * @param {unknown} chart
   */
  #start(drawMap, campaignId, chart) {
    this.#drawn?.map.destroy();
    const map = drawMap(this.#element, chart, {
      onSource: this.tools.showSource,
      onPlay: ({ name, place, witness }) => {
        const target = witness ?? place;
        if (target) this.tools.play(target, name, campaignId);
      },
    });
    this.#drawn = { campaignId, map };
  }
}
