// The Variables tab: every variable, with what the last move changed at the top.

import { empty, notice } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { Paging, counted, placeButton } from "./parts.js";

/** @import { Inspection, Tools, Variable } from "./types.js" */

const LONGEST_VALUE = 2000;

export class Variables {
  #search = "";

  /** @param {Tools} tools */
  constructor(tools) {
    this.tools = tools;
    this.paging = new Paging(tools);
  }

  /** @param {Inspection} inspection */
  draw({ variables, section, actionCount, isCurrent }) {
    const words = plain(this.#search).split(/\s+/).filter(Boolean);
    const found = variables.filter(({ name, value }) =>
      words.every((each) => plain(`${name} ${value}`).includes(each)),
    );
    const [counts, own] = [found.filter(({ isCount }) => isCount), found.filter(({ isCount }) => !isCount)];
    const changed = own.filter(({ before }) => before);
    const [temporary, global] = [own.filter(({ scope }) => scope), own.filter(({ scope }) => !scope)];
    const total = variables.filter(({ isCount }) => !isCount).length;
    /** @param {Event} event */
    const oninput = (event) => {
      this.#search = /** @type {HTMLInputElement} */ (event.currentTarget).value;
      this.tools.redraw();
    };
    const search = { type: "search", "aria-label": "Search the variables", value: this.#search, oninput };
    const here = h("strong", null, section.name || "the top");
    return [
      h(
        "p",
        { class: "desk-here" },
        h("span", null, "At ", here),
        section.place && placeButton(this.tools, section.place),
      ),
      !isCurrent && notice("warn", "alert", "This game is on an earlier version of the source."),
      h("input", { ...search, placeholder: `Search ${counted(total, "variable")}`, spellcheck: "false" }),
      changed.length > 0
        ? this.#group("Changed by the last move", changed, true)
        : actionCount > 0 && total > 0 && !words.length && h("small", null, "The last move changed no variable."),
      this.#group("Temporary", temporary),
      this.#group("Variables", global),
      counts.length > 0 &&
        h(
          "details",
          { key: "visits", open: words.length > 0 },
          h("summary", { class: "eyebrow" }, `Visits (${counts.length})`),
          this.#table("Visits", counts),
        ),
      own.length === 0 &&
        (words.length === 0 || counts.length === 0) &&
        empty(words.length > 0 ? "No variable has that in its name or value." : "There are no variables."),
    ];
  }

  /**
   * @param {string} title
   * @param {readonly Variable[]} variables
   */
  #group(title, variables, showsBefore = false) {
    const heading = h("h3", { class: "eyebrow" }, title);
    return variables.length > 0 && h("div", { key: title }, heading, this.#table(title, variables, showsBefore));
  }

  /**
   * @param {string} title
   * @param {readonly Variable[]} variables
   */
  #table(title, variables, showsBefore = false) {
    /** @param {Variable} variable */
    const row = ({ name, value, scope, place, before }) => {
      const onclick = () => place && this.tools.showSource(place);
      const label = place ? h("button", { type: "button", title: "Show where it is declared", onclick }, name) : name;
      const was = showsBefore && before && [h("span", { class: "desk-before" }, shown(before)), " → "];
      return h(
        "tr",
        { key: `${scope} ${name}`, class: [before !== null && "changed"] },
        h("th", { scope: "row" }, label, scope && h("small", null, ` in ${scope}`)),
        h("td", null, was, h("span", { class: "desk-value" }, shown(value))),
      );
    };
    return this.paging.of(title, variables, (some) =>
      h("table", { class: "desk-variables", "aria-label": title }, h("tbody", null, some.map(row))),
    );
  }
}

/** @param {string} text */
function plain(text) {
  return text.normalize().toLowerCase();
}

/** @param {string} value */
function shown(value) {
  return h("bdi", null, value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE)}…` : value);
}
