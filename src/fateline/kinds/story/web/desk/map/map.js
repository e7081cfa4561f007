// A story's map, for the page that `fateline map` writes and for the author's panel.

import { h, render, svg } from "../../../../../web/ui/dom.js";
import { around, directly, drawArrow, silhouette } from "./arrows.js";
import { drawBox, measurer } from "./boxes.js";
import { Camera } from "./camera.js";
import { LEGIBLE, contains, overlap } from "./layout.js";
import { BOX_HEIGHT, ROW_HEIGHT, Sheets, neighbour } from "./sheet.js";
import { Side, details, matches, overview } from "./side.js";
import { Story } from "./story.js";

/**
 * @import { Props } from "../../../../../web/ui/dom.js"
 * @import { Scene } from "./boxes.js"
 * @import { Box, Chart, Chosen, Hooks, Place } from "./chart.d.ts"
 * @import { Point, Rect } from "./layout.js"
 * @import { Arrow, Plan, Sheet } from "./sheet.js"
 */

/** With more boxes than this, only those in view are drawn, and from afar only their shapes. */
const MANY = 300;
const FAR = 0.35;
const MOST_PARTS_TO_OPEN = 60;
const PAN = 80;
/** @type {Record<string, Point | undefined>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * Fills `element`, which needs a height. The page has the client's styles, and `map.css`.
 * @param {HTMLElement} element
 * @param {Chart} chart
 * @param {Hooks} [hooks]  Each adds its button.
 */
export function drawMap(element, chart, hooks = {}) {
  return new StoryMap(element, chart, hooks);
}

/** @implements {Scene} */
class StoryMap {
  /** @type {Set<string>} */
  opened = new Set();
  /** @type {Chosen} */
  chosen = {};
  /** @type {Chosen} */
  here = {};
  /** @type {Set<Box>} */
  route = new Set();
  showsHeat = false;
  /** @type {Place | string | null} */
  #place = null;
  /** @type {Plan | undefined} Not known until the map has a size. */
  #shape;
  /** @type {Sheet} */
  #sheet = { width: 0, height: 0, rects: new Map(), arrows: [] };
  /** @type {Rect | undefined} The part of a large sheet that has been drawn. */
  #drawn;
  /** @type {Set<string>} The pairs of boxes that the route goes between. */
  #steps = new Set();
  #isFar = false;
  /** Whether its user has opened or closed a box. */
  #isArranged = false;
  #isHereUnseen = false;
  #hooks;
  #sheets;
  #camera;
  #observer;
  #arrows = svg("svg", { class: "map-arrows", "aria-hidden": true });
  #boxes = h("div");
  #paper = h("div", { class: "map-paper" }, this.#boxes, this.#arrows);
  #view = h("div", { class: "map-view", role: "group", "aria-label": "Story map" }, this.#paper);
  #search = h("input", { type: "search", placeholder: "Search the story", "aria-label": "Search the story" });
  #side = new Side();
  #tools = h("div", { class: "map-tools" });
  #root = h(
    "div",
    { class: "story-map", dir: "ltr", lang: "en" },
    this.#search,
    this.#tools,
    this.#view,
    this.#side.element,
  );

  /** @param {HTMLElement} element @param {Chart} chart @param {Hooks} hooks */
  constructor(element, chart, hooks) {
    element.replaceChildren(this.#root);
    this.#hooks = hooks;
    this.story = new Story(chart);
    this.#sheets = this.#measured();
    this.#camera = new Camera(this.#view, () => this.#moved());
    this.#listen();
    this.#drawSide();
    this.#observer = new ResizeObserver(() => this.#resized());
    document.fonts
      .load(`600 13px ${this.#family}`, chart.boxes.map((box) => box.name).join(""))
      .catch(() => [])
      .then(() => {
        this.#sheets = this.#measured();
        this.#observer.observe(this.#root);
      });
  }

  /** Takes the chart of an edited story, and keeps the view, the open boxes and what is chosen. @param {Chart} chart */
  update(chart) {
    const [{ box, row, finding }, anchor] = [this.chosen, this.#anchor()];
    const isWhole = () => this.#camera.shows({ ...this.#sheet, x: 0, y: 0 });
    const wasWhole = this.#shape && !this.#camera.isMoved && isWhole();
    this.story = new Story(chart);
    this.#sheets = this.#measured();
    this.here = this.#place === null ? {} : this.story.find(this.#place);
    const same = box && this.story.boxes.get(box.id);
    const alike = box?.rows?.filter((each) => each.title === row?.title) ?? [];
    this.#setChosen({
      box: same,
      row: row && same?.rows?.filter((each) => each.title === row.title)[alike.indexOf(row)],
      finding: finding && chart.findings.find((each) => each.message === finding.message),
    });
    this.#layOut(anchor);
    // A story that has outgrown a view which nobody chose is fitted to it again.
    if (wasWhole && !isWhole()) this.#arrange();
    this.#drawSide();
  }

  /** Marks where play is: at a line, or in a scene such as `knot.stitch`. @param {Place | string | null} place */
  mark(place) {
    const before = this.here.box;
    this.#place = place;
    this.here = place === null ? {} : this.story.find(place);
    this.#draw();
    if (this.here.box !== before) this.#showHere();
  }

  destroy() {
    this.#observer.disconnect();
    this.#root.remove();
  }

  /** @param {Chosen} chosen */
  choose = (chosen) => {
    this.#setChosen(chosen);
    this.#search.value = "";
    this.#root.classList.remove("shows-overview");
    this.#drawSide();
    this.#side.element.scrollTop = 0;
    this.#draw();
    this.#reveal(chosen);
  };

  /** @param {Chosen} chosen */
  visit = (chosen) => {
    const { box, row } = chosen;
    const hadFocus = this.#side.element.contains(document.activeElement);
    const closed = [box && this.story.parents.get(box), row && row.kind !== "ending" && box];
    const ids = closed.flatMap((each) => (each && !this.opened.has(each.id) ? each.id : []));
    for (const id of ids) this.opened.add(id);
    if (ids.length) this.#rearrange(box && this.story.outer(box));
    if (box && this.#camera.zoom < LEGIBLE) this.#camera.zoomBy(1 / this.#camera.zoom);
    this.choose(chosen);
    if (hadFocus) this.#side.element.querySelector("button")?.focus({ preventScroll: true });
  };

  /** @param {Box} box */
  toggle = (box) => {
    if (!(box.parts ?? box.rows)) return;
    if (!this.opened.delete(box.id)) this.opened.add(box.id);
    this.#rearrange(box);
    const rect = this.#sheet.rects.get(box);
    if (rect) this.#camera.reveal(rect);
  };

  get #family() {
    return getComputedStyle(document.documentElement).getPropertyValue("--sans") || "sans-serif";
  }

  #measured() {
    return new Sheets(this.story, measurer(this.story, this.#family));
  }

  /** @param {Chosen} chosen */
  #setChosen(chosen) {
    this.chosen = chosen;
    const { boxes } = this.story.route(chosen.finding ?? (chosen.row?.kind === "ending" ? chosen.row : {}));
    this.route = new Set([...boxes, ...boxes.map((box) => this.story.outer(box))]);
    this.#steps = new Set(
      boxes.slice(1).flatMap((box, at) => {
        const pair = [boxes[at], box];
        return [pair, pair.map((each) => this.story.outer(each))].map(([from, to]) => JSON.stringify([from.id, to.id]));
      }),
    );
  }

  #resized() {
    if (!this.#camera.isShown) return;
    if (this.#shape && (this.#camera.isMoved || this.#isArranged)) {
      if (this.#isHereUnseen) this.#showHere();
      return this.#moved();
    }
    const { drawn } = this.story;
    const parents = drawn.filter((box) => box.parts || drawn.length === 1);
    const isSmall = parents.length > 0 && this.story.leaves.length <= MOST_PARTS_TO_OPEN;
    const roomy = new Set(parents.map((box) => box.id));
    const fit = isSmall ? this.#sheets.bestShape(roomy, this.#camera.room) : undefined;
    this.opened = drawn.length === 1 || (fit && fit.zoom >= 0.95 && fit.lanes <= 1) ? roomy : new Set();
    this.#arrange();
    this.#showHere();
  }

  #showHere() {
    this.#isHereUnseen = !this.#camera.isShown;
    this.#reveal(this.here);
  }

  /** Shows the whole story if it can be read so, and else its start. Returns whether it can. */
  #arrange() {
    const camera = this.#camera;
    const { shape, zoom } = this.#sheets.bestShape(this.opened, camera.room);
    this.#shape = shape;
    this.#layOut();
    camera.fit(this.#sheet);
    const start = this.#sheet.rects.get(this.#sheets.boxes[0]);
    if (zoom || !start) return true;
    camera.zoom = Math.max(0.85, Math.min(1, camera.room.width / this.#sheet.width));
    const middle =
      this.#sheet.width * camera.zoom <= camera.room.width + 1 ? this.#sheet.width / 2 : start.x + start.width / 2;
    [camera.x, camera.y] = [this.#view.clientWidth / 2 - middle * camera.zoom, -start.y * camera.zoom];
    camera.reveal(start);
    return false;
  }

  /** @param {Box | undefined} box  It stays where it is in the view. */
  #rearrange(box) {
    this.#isArranged = true;
    const rect = box && this.#sheet.rects.get(box);
    this.#layOut(rect ? [[box.id, rect]] : []);
  }

  /** The boxes on the sheet, those nearest the middle of the view first. @returns {[string, Rect][]} */
  #anchor() {
    const { x, y, width, height } = this.#camera.frame;
    /** @param {Rect} rect */
    const distance = (rect) => Math.hypot(rect.x - x - width / 2, rect.y - y - height / 2);
    return [...this.#sheet.rects]
      .sort(([, one], [, other]) => distance(one) - distance(other))
      .map(([box, rect]) => [box.id, rect]);
  }

  /**
   * @param {[string, Rect][]} [anchors]  The first of these boxes that is still there stays where it was in the view.
   */
  #layOut(anchors = []) {
    if (!this.#shape) return;
    this.#sheet = this.#sheets.sheet(this.opened, this.#shape);
    for (const [id, before] of anchors) {
      const box = this.story.boxes.get(id);
      const now = box && this.#sheet.rects.get(box);
      if (!now) continue;
      this.#camera.pan((before.x - now.x) * this.#camera.zoom, (before.y - now.y) * this.#camera.zoom);
      break;
    }
    this.#draw();
  }

  /** The box itself, or the closed one that holds it. @param {Box | undefined} box */
  #shown(box) {
    return box && (this.#sheet.rects.has(box) ? box : this.story.outer(box));
  }

  /** @param {Chosen} chosen */
  #reveal({ box, row }) {
    const shown = this.#shown(box);
    const rect = shown && this.#sheet.rects.get(shown);
    if (!rect || !this.#camera.isShown) return;
    const index = row && this.opened.has(shown.id) ? (shown.rows?.indexOf(row) ?? -1) : -1;
    this.#camera.reveal({ ...rect, y: rect.y + (index < 0 ? 0 : BOX_HEIGHT + index * ROW_HEIGHT), height: BOX_HEIGHT });
  }

  #moved() {
    const { x, y, zoom, frame } = this.#camera;
    this.#paper.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${zoom})`;
    if (this.#sheet.rects.size <= MANY) return;
    if (zoom < FAR) this.#arrows.style.setProperty("--zoom", String(zoom));
    const isInside = this.#drawn && contains(this.#drawn, frame);
    if (zoom < FAR ? !this.#isFar : this.#isFar || !isInside) this.#draw();
  }

  #draw() {
    const { rects, arrows } = this.#sheet;
    const { x, y, width, height } = this.#camera.frame;
    const isLarge = rects.size > MANY;
    const area = (this.#drawn = { x: x - width / 2, y: y - height / 2, width: 2 * width, height: 2 * height });
    this.#isFar = isLarge && this.#camera.zoom < FAR;
    this.#root.classList.toggle("shows-heat", this.showsHeat);
    this.#root.classList.toggle("shows-route", this.route.size > 0);
    if (this.#isFar) {
      render(this.#boxes);
      return render(this.#arrows, silhouette(this.#sheet));
    }
    /** @param {Rect} rect */
    const isNear = (rect) => !isLarge || overlap(area, rect);
    const chosen = this.#shown(this.chosen.box);
    const focus = chosen && rects.has(chosen) ? chosen : this.#sheets.boxes[0];
    render(
      this.#boxes,
      [...rects].map(([box, rect]) => (box === focus || isNear(rect)) && drawBox(this, box, rect, box === focus)),
    );
    const lines = arrows.flatMap((arrow) => {
      const isLit = this.#isLit(arrow, chosen);
      const points = arrow.points ?? (isLit ? this.#direct(arrow) : undefined);
      return points && isNear(around(points)) ? { arrow, points, isLit } : [];
    });
    lines.sort(
      (one, other) =>
        Number(one.isLit) - Number(other.isLit) || Number(other.arrow.link.isLost) - Number(one.arrow.link.isLost),
    );
    render(
      this.#arrows,
      lines.map(({ arrow, points, isLit }) => drawArrow(arrow, points, isLit)),
    );
  }

  /** @param {Arrow} arrow @param {Box | undefined} chosen */
  #isLit({ link, back }, chosen) {
    return [link, back ?? link].some(({ from, to, leaves }) => {
      if (this.route.size) return this.#steps.has(JSON.stringify([from, to]));
      return chosen !== undefined && (from === chosen.id || to === chosen.id || leaves.has(chosen.id));
    });
  }

  /** @param {Arrow} arrow */
  #direct({ link }) {
    const [from, to] = [link.from, link.to].map((id) =>
      this.#sheet.rects.get(/** @type {Box} */ (this.story.boxes.get(id))),
    );
    return from && to && directly(from, to);
  }

  #drawSide() {
    const query = this.#search.value.trim();
    const isChosen = Boolean(this.chosen.box ?? this.chosen.finding);
    const showsOverview = this.#root.classList.contains("shows-overview");
    const back = h("button", { class: "button small quiet map-back", onclick: () => this.#clear() }, "Close");
    if (query) this.#side.show("matches", matches(this, query));
    else if (!isChosen) this.#side.show("overview", overview(this));
    else this.#side.show(this.chosen.finding || this.chosen.row ? "spot" : "box", [back, details(this, this.#hooks)]);
    this.#root.classList.toggle("shows-side", Boolean(query) || isChosen || showsOverview);
    /** @type {(label: string, onclick: () => void, props?: Props) => HTMLElement} */
    const tool = (label, onclick, props) => h("button", { class: "button small quiet", onclick, ...props }, label);
    render(
      this.#tools,
      tool("Figures", () => this.#showOverview(!showsOverview), { "aria-pressed": showsOverview, "data-narrow": true }),
      this.story.chart.figures.games > 0 && tool("Heat", () => this.#showHeat(), { "aria-pressed": this.showsHeat }),
      tool("Fit", () => this.#fit(), { title: "Show the whole story" }),
      tool("−", () => this.#camera.zoomBy(0.8), { "aria-label": "Zoom out" }),
      tool("+", () => this.#camera.zoomBy(1.25), { "aria-label": "Zoom in" }),
    );
  }

  /** @param {boolean} isShown */
  #showOverview(isShown) {
    this.choose({});
    this.#root.classList.toggle("shows-overview", isShown);
    this.#drawSide();
  }

  #showHeat() {
    this.showsHeat = !this.showsHeat;
    this.#drawSide();
    this.#draw();
  }

  /** A story that is too long to read whole is cut into as many columns as fill the view. */
  #fit() {
    const { width, height } = this.#camera.room;
    if (!this.#arrange() && this.#shape) {
      const columns = Math.sqrt((this.#sheet.height * width) / (this.#sheet.width * height));
      this.#shape = { ...this.#shape, columns: Math.max(1, Math.floor(columns)) };
      this.#layOut();
    }
    this.#camera.fit(this.#sheet);
  }

  #clear() {
    const hadFocus = this.#side.element.contains(document.activeElement) || document.activeElement === this.#search;
    if (hadFocus) this.#focus();
    this.choose({});
  }

  #focus() {
    /** @type {HTMLElement | null} */ (this.#boxes.querySelector('[tabindex="0"]'))?.focus({ preventScroll: true });
  }

  #listen() {
    this.#search.addEventListener("input", () => this.#drawSide());
    this.#search.addEventListener("keydown", (event) => {
      const first = this.#search.value.trim() && !event.isComposing ? this.#side.element.querySelector("button") : null;
      if (!first || (event.key !== "Enter" && event.key !== "ArrowDown")) return;
      event.preventDefault();
      if (event.key === "ArrowDown") return first.focus();
      first.click();
      this.#focus();
    });
    this.#view.addEventListener("click", (event) => {
      if (this.#isFar) this.#camera.zoomBy(LEGIBLE / this.#camera.zoom, event.offsetX, event.offsetY);
      else if (event.target === this.#view) this.choose({});
    });
    // The first click of two may move its box, or cover it with its details, so the second counts wherever it lands.
    /** @type {Box | undefined} */
    let clicked;
    /** @param {MouseEvent} event */
    const onClick = (event) => {
      if (event.detail === 2 && clicked) {
        event.stopPropagation();
        event.preventDefault();
        return this.toggle(clicked);
      }
      const title = event.target instanceof Element ? event.target.closest(".map-title > button") : null;
      const id = title?.closest(".map-box")?.getAttribute("data-id");
      clicked = typeof id === "string" ? this.story.boxes.get(id) : undefined;
    };
    this.#root.addEventListener("click", onClick, true);
    this.#root.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || !this.#pressed(event)) return;
      event.preventDefault();
      event.stopPropagation();
    });
  }

  /** Whether the key was one of the map's. @param {KeyboardEvent} event */
  #pressed({ key, shiftKey, target }) {
    const direction = target instanceof Node && this.#view.contains(target) ? DIRECTIONS[key] : undefined;
    if (key === "Escape" && this.#root.classList.contains("shows-side")) this.#clear();
    else if (target === this.#search) return false;
    else if (key === "/") this.#search.focus();
    else if (key === "0") this.#fit();
    else if (key === "+" || key === "=" || key === "-") this.#camera.zoomBy(key === "-" ? 0.8 : 1.25);
    else if (!direction) return false;
    else if (shiftKey) this.#camera.pan(-PAN * direction[0], -PAN * direction[1]);
    else {
      const id = target instanceof Element ? target.closest(".map-box")?.getAttribute("data-id") : null;
      const from = this.story.boxes.get(id ?? "") ?? this.#sheets.boxes[0];
      this.choose({ box: neighbour(this.#sheet, from, direction) ?? from });
      this.#focus();
    }
    return true;
  }
}
