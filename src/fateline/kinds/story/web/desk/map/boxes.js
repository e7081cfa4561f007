// A box, closed or open, and the rows of its outline.

import { h } from "../../../../../web/ui/dom.js";
import { rowsOf } from "./story.js";

/**
 * @import { Box, Chosen, Row, Way } from "./chart.d.ts"
 * @import { Rect } from "./layout.js"
 * @import { Story } from "./story.js"
 * @typedef {object} Scene  What is shown of a story, and what a click does.
 * @property {Story} story
 * @property {Set<string>} opened
 * @property {Chosen} chosen
 * @property {Chosen} here  Where play is.
 * @property {Set<Box>} route
 * @property {boolean} showsHeat
 * @property {(chosen: Chosen) => void} choose
 * @property {(chosen: Chosen) => void} visit  Chooses, and brings into view.
 * @property {(box: Box) => void} toggle
 */

export const STATUSES = { fine: "", unreachable: "unreachable", undecided: "not proven", trap: "play can get stuck" };
const WAY_SIGNS = { divert: "→", tunnel: "⇄", thread: "←", variable: "⇢", call: "⇄", return: "⇢" };
const LONGEST_NAME = 250;
const EXCERPT = 160;

/** @param {number | undefined} number */
export function numeral(number) {
  return (number ?? 0).toLocaleString("en");
}

/** @param {number} share */
export function percent(share) {
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`;
}

/** @param {Box} box */
export function nameOf(box) {
  return box.kind === "head" ? "(opening)" : box.name;
}

/** The small marks after a box's name, each with its class. @param {Story} story @param {Box} box */
function tagsOf(story, box) {
  const endings = rowsOf(box).filter((row) => row.kind === "ending");
  const outcomes = new Set(endings.map((row) => row.outcome));
  const findings = story.findings.get(box) ?? [];
  const shared = story.sharedAs(box.id);
  const isLost = endings.every((row) => row.status === "unreachable");
  const tags = [
    box === story.boxes.get(story.chart.start) && ["start", "start"],
    shared && [shared, shared === "call" ? "shared" : shared],
    endings.length && [isLost ? "lost" : `end is-${outcomes.size > 1 ? "neutral" : endings[0].outcome}`, "end"],
    findings.length && [findings.some((each) => each.grade === "fault") ? "fault" : "doubt", `! ${findings.length}`],
  ];
  return tags.filter((each) => Array.isArray(each));
}

/** Gives the width of a closed box. @param {Story} story @param {string} family */
export function measurer(story, family) {
  const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  ruler.font = `600 13px ${family}`;
  ruler.fontKerning = "none";
  /** @type {Map<Box, number>} */
  const widths = new Map();
  return (/** @type {Box} */ box) => {
    if (!widths.has(box)) {
      const name = Math.min(LONGEST_NAME, ruler.measureText(nameOf(box).slice(0, 200)).width);
      const tags = tagsOf(story, box).reduce((sum, [, text]) => sum + 15 + 6.4 * text.length, 0);
      widths.set(box, Math.ceil(36 + name + Math.max(26, 6.2 * numeral(box.words).length) + tags));
    }
    return widths.get(box) ?? 0;
  };
}

/** @param {Scene} scene @param {Box} box @param {Rect} rect @param {boolean} takesFocus */
export function drawBox(scene, box, { x, y, width, height }, takesFocus) {
  const { story, chosen, here } = scene;
  const canOpen = Boolean(box.parts ?? box.rows);
  const isOpen = canOpen && scene.opened.has(box.id);
  const isHere = here.box === box || (!isOpen && here.box !== undefined && story.outer(here.box) === box);
  const tags = tagsOf(story, box);
  const classes = [
    "map-box",
    `is-${box.kind}`,
    `is-${box.status ?? "fine"}`,
    isOpen && "is-open",
    box.parts && "has-parts",
  ];
  classes.push(chosen.box === box && "is-chosen", isHere && "is-here", scene.route.has(box) && "is-on-route");
  classes.push(tags.some(([name]) => name.startsWith("end")) && "is-ending");
  const style = { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px`, "--heat": box.heat ?? 0 };
  const spoken = [
    box.kind === "head" ? `${box.name} ${nameOf(box)}` : story.fullName(box),
    ...tags.map(([, text]) => text),
    scene.showsHeat ? `${percent(box.heat ?? 0)} of games` : `${numeral(box.words)} words`,
    STATUSES[box.status ?? "fine"],
  ];
  return h(
    "div",
    { key: box.id, class: classes, style, "data-id": box.id },
    h(
      "div",
      { class: "map-title" },
      h("span", {
        class: ["map-opener", canOpen && "can-open"],
        "aria-hidden": true,
        onclick: () => scene.toggle(box),
      }),
      h(
        "button",
        {
          tabindex: takesFocus ? 0 : -1,
          title: story.fullName(box),
          "aria-label": spoken.filter(Boolean).join(", "),
          "aria-expanded": canOpen ? isOpen : undefined,
          "aria-current": isHere ? "location" : undefined,
          onclick: (event) => (event.detail || chosen.box !== box ? scene.choose({ box }) : scene.toggle(box)),
        },
        h("bdi", { class: "map-name" }, nameOf(box)),
        tags.map(([name, text]) => [" ", h("span", { class: `map-tag is-${name}` }, text)]),
        " ",
        amount(scene, box),
      ),
    ),
    isOpen &&
      box.rows &&
      h(
        "div",
        { class: "map-rows" },
        box.rows.map((row) => drawRow(scene, box, row, -1)),
      ),
  );
}

/** @param {Scene} scene @param {Box} box @param {Row} row @param {number} tabindex */
export function drawRow(scene, box, row, tabindex) {
  const classes = ["map-row", `is-${row.kind}`, `is-${row.status ?? "fine"}`];
  const marks = [scene.chosen.row === row && "is-chosen", scene.here.row === row && "is-here"];
  return h(
    "div",
    { class: [...classes, ...marks], style: { "--depth": Math.min(6, row.depth ?? 0), "--heat": row.heat ?? 0 } },
    (row.title || row.needs || row.text) &&
      h(
        "button",
        {
          class: "map-words",
          tabindex,
          title: [row.title, row.needs && `if ${row.needs}`].filter(Boolean).join("\n"),
          onclick: () => scene.choose({ box, row }),
        },
        row.kind === "ending" && h("span", { class: `map-tag is-end is-${row.outcome}` }, "end"),
        row.kind === "choice" && row.name && h("code", {}, `(${row.name}) `),
        h("bdi", {}, row.title),
        row.kind !== "choice" && row.text && h("bdi", { class: "map-excerpt" }, row.text.slice(0, EXCERPT)),
        row.needs && h("code", {}, ` if ${row.needs}`),
      ),
    row.ways?.map((way) => drawWay(scene, box, way, tabindex)),
    (row.kind === "choice" || (scene.showsHeat && row.heat !== undefined)) && amount(scene, row),
  );
}

/** @param {Scene} scene @param {Box} from @param {Way} way @param {number} tabindex */
function drawWay({ story, visit }, from, { to, kind = "divert", name }, tabindex) {
  const [named, box] = [story.boxes.get(to), story.leaf(to)];
  if (!named || !box) return null;
  const row = name ? box.rows?.find((each) => each.name === name) : undefined;
  const place =
    box === from && name ? "" : story.outer(named) === story.outer(from) ? named.name : story.fullName(named);
  const title = [place, name].filter(Boolean).join(".");
  const onclick = () => visit(row ? { box, row } : { box: named });
  return h(
    "button",
    { class: `map-way is-${kind}`, tabindex, title: `${kind} to ${title}`, onclick },
    `${WAY_SIGNS[kind]} `,
    h("bdi", {}, title),
  );
}

/** @param {Scene} scene @param {Box | Row} spot */
function amount({ showsHeat }, { heat, words }) {
  return h("span", { class: "map-amount" }, showsHeat ? percent(heat ?? 0) : numeral(words));
}
