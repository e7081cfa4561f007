// The "Your life" tab.

import { meter } from "../../../../web/ui/controls.js";
import { h } from "../../../../web/ui/dom.js";

/** @import { Row, Section } from "../model/sheet.js" */

/** @param {readonly Section[]} sections */
export function sheet(sections) {
  const drawn = sections.map(({ title, rows }) =>
    h("div", { key: title, class: "card" }, h("h3", { class: "eyebrow" }, title), h("ul", null, rows.map(row))),
  );
  return h("div", { class: "sim-sheet" }, drawn);
}

/** @param {Row} shown */
function row({ label, text, note, value, max = 100, bad }) {
  const line =
    value === undefined
      ? h("p", null, h("span", null, label), text && h("b", { class: bad && "sim-bad" }, text))
      : meter({ label, value, max, text, tone: "info" });
  return h("li", null, line, note && h("small", null, note));
}
