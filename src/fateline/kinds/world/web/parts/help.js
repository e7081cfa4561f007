/** The keys, and what the marks on the map mean. */

import { openDialog } from "../../../../web/ui/dialog.js";
import { h } from "../../../../web/ui/dom.js";
import { section } from "./pieces.js";

const KEYS = [
  ["Space", "Play or pause"],
  ["1 2 3 4", "Set the speed"],
  [".", "One tick"],
  ["G B S P F A", "Goals, Build, Staff, Places, Funds, Alerts"],
  ["M", "Go to the map"],
  ["← ↑ → ↓", "Move the cursor on the map; further with Shift"],
  ["Enter", "Inspect each thing at the cursor in turn, or build there"],
  ["I", "Go to the inspector"],
  ["R", "Turn the building in hand"],
  ["+ - 0", "Zoom in, zoom out, fit the map"],
  ["Esc", "Stop placing, or close the inspector"],
];
const HINTS = [
  "Drag to move the map, and scroll or pinch to zoom. Hold Shift as you build to place another.",
  "An arrow marks a door. A number on a building is the length of its queue.",
  "Staff wear yellow. A guest under a red mark is leaving unhappy.",
];

export function openHelp() {
  const rows = KEYS.map(([keys, does]) => {
    const keycaps = keys.split(" ").map((key) => h("kbd", null, key));
    return h("div", null, h("dt", null, keycaps), h("dd", null, does));
  });
  openDialog({ title: "Keys and symbols" }, () => [
    section(
      "The map",
      HINTS.map((hint) => h("p", null, hint)),
    ),
    section("Keys", h("dl", { class: "world-keys", tabindex: 0 }, rows)),
  ]);
}
