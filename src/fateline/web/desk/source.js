// The Source tab: a file as it was built, with one line chosen.

import { button, empty, iconButton, notice, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { GRADES } from "./findings.js";
import { editorLink, nameOf } from "./parts.js";
import { movedTo } from "./places.js";
import { whyOf } from "./transport/link.js";

/** @import { Link } from "./transport/link.js" */
/** @import { Place, Status, Tools, WatchedGame } from "./types.js" */

/** The lines that are drawn on each side of the chosen one. */
const AROUND = 200;
const LINES_IN_A_PAGE = 15;

export class Source {
  /** @type {{ file: string, lines: string[] } | null} */
  #shown = null;
  #line = 1;
  #window = { from: 1, to: 1 };
  /** @type {readonly Place[]} The lines that the text which was clicked is made of. */
  #traced = [];
  #problem = "";
  #asked = 0;
  /** @type {ScrollLogicalPosition | null} */
  #scroll = null;

  /**
   * @param {Tools} tools
   * @param {Link} link
   * @param {(by: number) => void} step Goes to the text before or after the one that was clicked.
   */
  constructor(tools, link, step) {
    this.tools = tools;
    this.link = link;
    this.step = step;
  }

  get isEmpty() {
    return this.#asked === 0;
  }

  /** @param {readonly Place[] | Promise<readonly Place[]>} wanted The first is chosen. */
  async show(wanted) {
    const asked = ++this.#asked;
    try {
      const places = await wanted;
      const [{ file, line }] = places;
      const shown = this.#shown?.file === file ? this.#shown : await this.link.source(file);
      if (asked !== this.#asked) return;
      [this.#shown, this.#traced, this.#problem] = [shown, places, ""];
      this.#choose(line, "center");
    } catch (error) {
      if (asked === this.#asked) this.#problem = whyOf(error);
      this.tools.redraw();
    }
  }

  /** After a build, the chosen line is followed to wherever it has moved. */
  async refresh() {
    const before = this.#shown;
    if (!before) return;
    const after = await this.link.source(before.file).catch((error) => (whyOf(error), null));
    if (this.#shown !== before) return;
    [this.#shown, this.#traced] = [after, []];
    if (after) return this.#choose(movedTo(this.#line, before.lines, after.lines), "nearest");
    this.#asked = 0;
    this.tools.redraw();
  }

  /**
   * @param {Status} status
   * @param {boolean} canStep
   */
  draw(status, canStep) {
    const problem = this.#problem && h("div", { role: "alert" }, notice("warn", "alert", this.#problem));
    if (!this.#shown) return problem || empty("Click any line of the game to see where it was written.");
    const { tools } = this;
    const { file, lines } = this.#shown;
    const here = { file, line: this.#line };
    const game = status.games.find(({ files }) => files.includes(file));
    const options = (game?.files ?? [file]).map((value) => ({ value, label: tools.short(value) }));
    const onselect = (/** @type {string} */ other) => this.show([{ file: other, line: 1 }]);
    const play = () => tools.play(here, nameOf(tools, here), game?.campaignId);
    const elsewhere = this.#traced.filter((at) => at.file !== file || !this.#isDrawn(at.line));
    /** @param {Place} at */
    const other = (at) => {
      const onclick = () => this.show([at, ...this.#traced.filter((each) => each !== at)]);
      return [" ", h("button", { type: "button", class: "desk-place", onclick }, nameOf(tools, at))];
    };
    const { from, to } = this.#window;
    /** @param {Partial<{ from: number, to: number }>} change */
    const widen = (change) => () => (Object.assign(this.#window, change), tools.redraw());
    const more = { small: true, look: /** @type {const} */ ("quiet") };
    return [
      h(
        "div",
        { class: "desk-source-head", key: "head" },
        h(
          "div",
          { class: "desk-source-name" },
          options.length > 1
            ? [select({ label: "File", options, selected: file, onselect }), h("code", null, `:${here.line}`)]
            : h("code", null, nameOf(tools, here)),
          canStep && [
            iconButton("back", "Source of the game’s previous line", { small: true, onclick: () => this.step(-1) }),
            iconButton("forward", "Source of the game’s next line", { small: true, onclick: () => this.step(1) }),
          ],
        ),
        h(
          "div",
          { class: "row" },
          game?.sections && button("Play from here", { small: true, icon: "play", onclick: play }),
          editorLink(tools, here, "Open in editor"),
        ),
        elsewhere.length > 0 && h("small", null, "Also from", elsewhere.slice(0, 8).map(other)),
        status.faults.length > 0 && h("small", null, "This is the text that last built."),
        problem,
      ),
      h(
        "div",
        { class: "desk-source-text", key: "text" },
        from > 1 && button("Earlier lines", { ...more, key: "earlier", onclick: widen({ from: from - 2 * AROUND }) }),
        this.#listing(file, lines, game, play),
        to < lines.length && button("Later lines", { ...more, key: "later", onclick: widen({ to: to + 2 * AROUND }) }),
      ),
    ];
  }

  /**
   * Called once what `draw` gave is in the page.
   * @param {boolean} isFresh The tab has just been opened.
   */
  drawn(isFresh) {
    const block = isFresh ? "center" : this.#scroll;
    if (block) document.getElementById(`desk-line-${this.#line}`)?.scrollIntoView({ block });
    this.#scroll = null;
  }

  /**
   * @param {string} file
   * @param {readonly string[]} lines
   * @param {WatchedGame | undefined} game
   * @param {() => void} play
   */
  #listing(file, lines, game, play) {
    const { remarks = [], lost = [] } = game?.examination ?? {};
    const inFile = remarks.filter(({ finding }) => finding.file === file).reverse();
    const remarkAt = new Map(inFile.map((each) => [each.finding.line, each]));
    const [unseen, traced] = [lost, this.#traced].map(
      (some) => new Set(some.flatMap((at) => (at.file === file ? [at.line] : []))),
    );
    const from = Math.max(1, this.#window.from);
    const rows = lines.slice(from - 1, this.#window.to).map((text, index) => {
      const line = from + index;
      const [indent = ""] = /^[ \t]*/.exec(text) ?? [];
      const remark = remarkAt.get(line);
      const marks = [traced.has(line) && "traced", unseen.has(line) && "lost"];
      const props = { role: "option", id: `desk-line-${line}`, key: line, "aria-selected": line === this.#line };
      const title = remark?.finding.message ?? (unseen.has(line) && "Play never shows some of this text.");
      const tone = remark && `remarked tone-${GRADES[remark.grade][1]}`;
      return h(
        "div",
        { ...props, title, class: [...marks, tone], onclick: () => this.#choose(line, null) },
        h("span", { class: "desk-line-number" }, line),
        h("span", { class: "desk-indent" }, indent),
        h("span", { dir: "auto" }, text.slice(indent.length)),
      );
    });
    /** @param {KeyboardEvent} event */
    const onkeydown = (event) => {
      const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -LINES_IN_A_PAGE, PageDown: LINES_IN_A_PAGE };
      const by = { ...steps, Home: -lines.length, End: lines.length }[event.key];
      if (by) this.#choose(this.#line + by, "nearest");
      else if (event.key === "Enter" && game?.sections) play();
      else return;
      event.preventDefault();
    };
    const state = { "aria-label": "Lines", "aria-activedescendant": `desk-line-${this.#line}` };
    return h("div", { class: "desk-lines", role: "listbox", tabindex: 0, ...state, onkeydown }, rows);
  }

  /** @param {number} line */
  #isDrawn(line) {
    return this.#window.from <= line && line <= this.#window.to;
  }

  /**
   * @param {number} line
   * @param {ScrollLogicalPosition | null} scroll
   */
  #choose(line, scroll) {
    this.#line = Math.max(1, Math.min(line, this.#shown?.lines.length ?? 1));
    this.#scroll = scroll;
    if (scroll === "center" || !this.#isDrawn(this.#line))
      this.#window = { from: this.#line - AROUND, to: this.#line + AROUND };
    this.tools.redraw();
  }
}
