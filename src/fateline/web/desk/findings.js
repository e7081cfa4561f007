// The faults of a build, and the Check tab.

import { badge, button, empty, notice } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { Paging, counted, editorLink, nameOf, placeButton } from "./parts.js";
import { placeOf } from "./places.js";

/** @import { Tone } from "../ui/controls.js" */
/** @import { Finding, Remark, Status, Tools, WatchedGame } from "./types.js" */

/** @type {Record<Remark["grade"], [string, Tone]>} */
export const GRADES = {
  failure: ["Failure", "bad"],
  fault: ["Fault", "bad"],
  warning: ["Warning", "warn"],
  undecided: ["Undecided", "info"],
};
const MOST_DETAILS = 3;
const VERDICTS = /** @type {const} */ ({
  passed: ["good", "check"],
  faults: ["bad", "alert"],
  not_proven: ["info", "info"],
});

/**
 * The state of the sources at a glance.
 * @param {Status} status
 * @param {readonly WatchedGame[]} games
 */
export function tally(status, games) {
  const said = (/** @type {string | number} */ mark, /** @type {string} */ words, /** @type {Tone} */ tone) =>
    badge([h("span", { "aria-hidden": true, title: words }, mark), h("span", { class: "unseen" }, words)], tone);
  if (status.faults.length > 0) return said("!", "does not build", "bad");
  if (status.check !== "done")
    return status.check === "running" ? said("…", "checking", "info") : said("?", "failed", "warn");
  const grades = games.flatMap(({ examination }) => examination?.remarks.map(({ grade }) => GRADES[grade][1]) ?? []);
  const worst = /** @type {const} */ (["bad", "warn", "info"]).find((tone) => grades.includes(tone));
  return worst ? said(grades.length, counted(grades.length, "finding"), worst) : said("✓", "no findings", "good");
}

export class Findings {
  /** @param {Tools} tools */
  constructor(tools) {
    this.tools = tools;
    this.paging = new Paging(tools);
  }

  /** @param {Status} status */
  faults({ faults, games }) {
    if (faults.length === 0) return null;
    /** @param {Status["faults"][number]} fault */
    const item = ({ finding, text }) => {
      const { file, line, column = 1, message } = finding;
      const letters = [...(text ?? "")];
      const [before, from] = [letters.slice(0, column - 1).join(""), letters.slice(column - 1).join("")];
      const [, word = "", rest = ""] = /^(\S*)([^]*)$/.exec(from) ?? [];
      return h(
        "li",
        null,
        h(
          "div",
          { class: "desk-fault" },
          h("p", null, file && [h("code", null, nameOf(this.tools, { file, line })), " "], message),
          editorLink(this.tools, finding),
        ),
        text?.trim() && h("pre", null, before.trimStart(), h("mark", null, word), rest),
      );
    };
    return notice(
      "bad",
      "alert",
      h("strong", null, "The source does not build."),
      games.length > 0 && " You are playing the last version that did.",
      this.paging.of("faults", faults, (some) => h("ul", null, some.map(item))),
    );
  }

  /**
   * @param {Status} status
   * @param {readonly WatchedGame[]} games
   */
  draw(status, games) {
    const isRunning = status.check === "running";
    return [
      status.check === "failed" && notice("warn", "alert", status.whyFailed),
      games.length === 0 && empty("There is nothing to check until the source builds."),
      games.map((game) => this.#game(game, games.length > 1, isRunning)),
      status.notes.map((note) => notice("info", "info", note)),
    ];
  }

  /**
   * @param {WatchedGame} game
   * @param {boolean} isTitled
   * @param {boolean} isRunning
   */
  #game(game, isTitled, isRunning) {
    const { campaignId, title, examination } = game;
    const { remarks = [], lost = [] } = examination ?? {};
    const [tone, name] = VERDICTS[(game.sections && examination?.status) || "not_proven"];
    /** @param {Finding} each */
    const unseen = (each) => h("li", null, placeButton(this.tools, each), " ", h("bdi", null, each.message));
    return h(
      "div",
      { class: ["stack", isRunning && "desk-checking"], key: campaignId },
      isTitled && h("h3", null, title),
      isRunning ? notice("info", "clock", "Checking…") : examination && notice(tone, name, examination.summary),
      this.paging.of(`remarks ${campaignId}`, remarks, (some) =>
        h(
          "ul",
          { class: "desk-remarks", "aria-label": "Findings" },
          some.map((each) => this.#remark(each, game)),
        ),
      ),
      lost.length > 0 &&
        h(
          "details",
          null,
          h("summary", { class: "eyebrow" }, `Text that play never shows (${lost.length})`),
          this.paging.of(`lost ${campaignId}`, lost, (some) => h("ul", { class: "desk-causes" }, some.map(unseen))),
        ),
    );
  }

  /**
   * @param {Remark} remark
   * @param {WatchedGame} game
   */
  #remark({ grade, finding, causes, notes, witness }, game) {
    const { campaignId, sections } = game;
    const { tools } = this;
    const { file, line } = finding;
    const place = file && line ? { file, line } : null;
    const target = sections && (witness ?? place);
    const onclick = () => target && tools.play(target, place ? nameOf(tools, place) : "the finding", campaignId);
    /** @param {Finding} each */
    const cause = (each) => h("li", null, placeButton(tools, each), " ", each.message);
    /** @param {string} text */
    const note = (text) => {
      const [, where = "", rest] = /^(.+?:\d+)(?::\d+)?: ([^]*)$/.exec(text) ?? [];
      const at = placeOf(where, game);
      return h("li", null, at ? [placeButton(tools, at), " ", rest] : text);
    };
    const details = [...causes.map(cause), ...notes.map(note)];
    const shown = details.length > MOST_DETAILS ? MOST_DETAILS - 1 : MOST_DETAILS;
    return h(
      "li",
      { class: `tone-${GRADES[grade][1]}`, key: `${finding.code} ${finding.message}` },
      h("div", { class: "row" }, badge(...GRADES[grade]), placeButton(tools, finding)),
      h("p", null, finding.message),
      details.length > 0 && h("ul", { class: "desk-causes" }, details.slice(0, shown)),
      details.length > shown &&
        h(
          "details",
          null,
          h("summary", { class: "muted" }, `${details.length - shown} more`),
          h("ul", { class: "desk-causes" }, details.slice(shown)),
        ),
      h(
        "div",
        { class: "row" },
        target && button("Play to here", { small: true, icon: "play", onclick }),
        editorLink(tools, finding, "Open in editor"),
      ),
    );
  }
}
