// What stands beside the map: the story's overview, what is chosen, or what a search has found.

import { h, render } from "../../../../../web/ui/dom.js";
import { STATUSES, drawRow, nameOf, numeral, percent } from "./boxes.js";

/**
 * @import { Scene } from "./boxes.js"
 * @import { Box, Chosen, Figures, Finding, Hooks, Place, Spot } from "./chart.d.ts"
 * @import { Child } from "../../../../../web/ui/dom.js"
 */

const MOST_LISTED = 200;
const ROUTE_ENDS = 30;
const OPENING = 600;
const KINDS = { top: "above the first knot", head: "above the first stitch" };
const KEY = {
  divert: "divert or choice",
  tunnel: "tunnel, or a divert that is told where to go next",
  thread: "thread",
  variable: "divert through a variable",
  unreachable: "never taken",
};

export class Side {
  element = h("aside", { class: "map-side", "aria-label": "About the story" });
  /** @type {Map<string, boolean>} Which sections its reader has left open, by page and title. */
  #folds = new Map();
  #page = "";

  /** @param {string} page @param {Child} content */
  show(page, content) {
    const sections = () => [...this.element.querySelectorAll("details")];
    /** @param {Element} section */
    const keyOf = (section) => `${this.#page} ${section.firstChild?.firstChild?.textContent}`;
    for (const each of sections()) this.#folds.set(keyOf(each), each.open);
    render(this.element, h("div", { key: (this.#page = page) }, content));
    for (const each of sections()) each.open = this.#folds.get(keyOf(each)) ?? each.open;
  }
}

/** @param {string} path */
const baseName = (path) => path.replace(/.*[\\/]/, "");
/** @param {Place | null} place */
const placeName = (place) => place && `${baseName(place.file)}:${place.line}`;
/** @param {unknown[]} parts */
const facts = (...parts) => h("small", {}, parts.filter(Boolean).join(" · "));

/** @param {() => void} onclick @param {Child[]} children */
function item(onclick, ...children) {
  return h("li", {}, h("button", { class: "map-item", onclick }, children));
}

/** @template T @param {string} title @param {T[]} things @param {(each: T) => Child} draw @param {boolean} isOpen */
function section(title, things, draw, isOpen = false) {
  const more = things.length - MOST_LISTED;
  return (
    things.length > 0 &&
    h(
      "details",
      { key: title, open: isOpen },
      h("summary", {}, title, " ", h("small", {}, numeral(things.length))),
      h("ul", {}, things.slice(0, MOST_LISTED).map(draw), more > 0 && h("li", {}, facts(`and ${numeral(more)} more`))),
    )
  );
}

/** The words in all and in a playthrough. @param {Figures} figures */
export function drawFigures({ text, shortest, typical, longest }) {
  return h(
    "dl",
    { class: "map-figures" },
    h("dt", {}, "In all"),
    h("dd", {}, text),
    Object.entries({ Shortest: shortest, Typical: typical, Longest: longest }).map(([name, length]) => [
      h("dt", {}, name),
      h("dd", {}, length.text, facts(length.note)),
    ]),
  );
}

/** @param {Scene} scene */
export function overview(scene) {
  const { story, visit } = scene;
  const { title, summary, figures, findings, boxes } = story.chart;
  const endings = story.leaves.flatMap((box) =>
    (box.rows ?? []).filter((row) => row.kind === "ending").map((row) => ({ box, row })),
  );
  /** @param {Box} box */
  const sized = (box) =>
    item(() => visit({ box }), h("bdi", {}, box.name), h("span", { class: "map-amount" }, numeral(box.words)));
  const games = `${numeral(figures.games)} random games`;
  const isInk = boxes.every((box) => box.kind !== "scene");
  return [
    h("h2", {}, title),
    facts(summary),
    drawFigures(figures),
    section("Findings", findings, (each) => findingItem(scene, each), true),
    section(
      "Endings",
      [...new Map(endings.toReversed().map((each) => [each.row.title, each])).values()].reverse(),
      ({ box, row }) =>
        item(
          () => visit({ box, row }),
          h("bdi", {}, row.title),
          facts(row.outcome !== "neutral" && row.outcome, ...standing(row)),
        ),
      true,
    ),
    section(
      isInk ? "Words by knot" : "Words by scene",
      story.drawn.toSorted((one, other) => (other.words ?? 0) - (one.words ?? 0)),
      sized,
    ),
    section("Words by file", figures.files, ({ name, words }) =>
      h(
        "li",
        { class: "map-item", title: name },
        h("bdi", {}, baseName(name)),
        h("span", { class: "map-amount" }, numeral(words)),
      ),
    ),
    section(
      "Functions",
      boxes.filter((box) => box.kind === "function"),
      sized,
    ),
    h(
      "details",
      { key: "key" },
      h("summary", {}, "How to read it"),
      h(
        "ul",
        {},
        Object.entries(KEY).map(([kind, words]) => h("li", { class: `map-key is-${kind}` }, words)),
      ),
      facts("A round gold box has an ending, and a red one is never reached."),
      facts("A dashed edge is red where play can get stuck, and blue where the check could not decide."),
      facts(`A box's number is its words. Its bar is its heat: the share of ${games} that came there.`),
      facts("Arrow keys go from box to box, or pan with Shift. Enter opens a box, / searches, + − and 0 zoom."),
    ),
  ];
}

/** @param {Scene} scene @param {string} query */
export function matches({ story, visit }, query) {
  const found = story.search(query);
  const items = found.map(({ box, row, excerpt }) =>
    item(() => visit({ box, row }), h("bdi", {}, story.fullName(box)), excerpt && facts(excerpt)),
  );
  return found.length
    ? h("ul", { key: "matches", class: "map-matches" }, items)
    : facts("Nothing in the story has that.");
}

/** @param {Scene} scene @param {Hooks} hooks */
export function details(scene, hooks) {
  const { story, chosen } = scene;
  const { box, row, finding } = chosen;
  /** @type {Spot} */
  const spot = finding ?? row ?? box ?? {};
  const name = row?.title || (box ? story.fullName(box) : "");
  const place = story.placeOf(spot);
  const kind = row?.kind ?? (box?.kind === "top" || box?.kind === "head" ? KINDS[box.kind] : box?.kind);
  const size = (!row || row.kind === "choice") && `${numeral(spot.words)} words`;
  const text = spot.text ?? "";
  // A module may be included twice, so its lines do not tell where to go.
  const isByName = finding || row?.kind === "ending" || !place || (box && story.outer(box).kind === "module");
  const witness = isByName ? (spot.witness ?? null) : null;
  const canPlay = hooks.onPlay && (witness || (place && !finding && box?.kind !== "function"));
  return [
    finding ? h("p", { class: "map-message" }, finding.message) : h("h2", {}, h("bdi", {}, name)),
    facts(
      ...(finding || !box ? [] : [row ? `${kind} in ${story.fullName(box)}` : kind, size, ...standing(spot)]),
      placeName(place),
    ),
    h(
      "div",
      { class: "row" },
      canPlay &&
        h(
          "button",
          { class: "button small primary", onclick: () => hooks.onPlay?.({ name, place, witness }) },
          "Play from here",
        ),
      hooks.onSource &&
        place &&
        h("button", { class: "button small", onclick: () => hooks.onSource?.(place) }, "Source"),
    ),
    finding?.notes.map((note) => facts(note)),
    row?.needs && h("code", {}, `if ${row.needs}`),
    text &&
      h(
        "p",
        { class: "map-text", dir: "auto" },
        text.length > OPENING ? `${[...text].slice(0, OPENING).join("")}…` : text,
      ),
    box && !row && !finding && contents(scene, box),
    box &&
      row?.ways &&
      h("div", { class: "map-rows" }, drawRow(scene, box, { kind: "way", title: "", ways: row.ways }, 0)),
    routeTo(scene, chosen),
  ];
}

/** @param {Scene} scene @param {Box} box */
function contents(scene, box) {
  const { story, visit } = scene;
  const sources = (story.arrivals.get(story.outer(box).id) ?? []).filter(
    (link) => box.parts || link.leaves.has(box.id),
  );
  /** @param {Box | undefined} each */
  const linked = (each) =>
    each &&
    item(
      () => visit({ box: each }),
      h("bdi", {}, nameOf(each)),
      h("span", { class: "map-amount" }, numeral(each.words)),
    );
  return [
    section("Findings", story.findings.get(box) ?? [], (each) => findingItem(scene, each), true),
    section(box.kind === "module" ? "Scenes" : "Stitches", box.parts ?? [], linked, true),
    box.rows &&
      h(
        "div",
        { class: "map-rows" },
        box.rows.map((row) => drawRow(scene, box, row, 0)),
      ),
    section("Comes from", sources, (link) => linked(story.boxes.get(link.from))),
  ];
}

/** @param {Scene} scene @param {Chosen} chosen */
function routeTo({ story, visit }, { box, row, finding }) {
  const { choices } = story.route(finding ?? row ?? box ?? {});
  const steps = choices.flatMap(({ label, box: menu }, at) => {
    if (at < ROUTE_ENDS || at >= choices.length - ROUTE_ENDS) {
      return h(
        "li",
        { value: at + 1 },
        h("button", { class: "map-item", onclick: () => visit({ box: menu }) }, h("bdi", {}, label)),
      );
    }
    return at === ROUTE_ENDS
      ? h("li", { value: at + 1 }, facts(`${numeral(choices.length - 2 * ROUTE_ENDS)} more`))
      : [];
  });
  return (
    steps.length > 0 &&
    h(
      "details",
      { key: "route", open: Boolean(finding ?? row) },
      h("summary", {}, "A way here ", h("small", {}, numeral(choices.length))),
      h("ol", {}, steps),
    )
  );
}

/** @param {Scene} scene @param {Finding} finding */
function findingItem({ story, visit }, finding) {
  const onclick = () => visit({ finding, ...story.whereIs(finding) });
  return h(
    "li",
    { class: `map-finding is-${finding.grade}` },
    h("button", { onclick }, h("span", {}, finding.message), facts(placeName(story.placeOf(finding)))),
  );
}

/** @param {Spot} spot */
function standing({ status, heat }) {
  return [STATUSES[status ?? "fine"], heat !== undefined && status !== "unreachable" && `${percent(heat)} of games`];
}
