// The story laid out with some of its boxes open: a rectangle for each box, and a line for each arrow.

import { bestShape, layOut } from "./layout.js";

/**
 * @import { Box } from "./chart.d.ts"
 * @import { Point, Rect, Shape, Size } from "./layout.js"
 * @import { Link, Story } from "./story.js"
 * @typedef {{ link: Link, back?: Link, points?: Point[], isAcross?: boolean }} Arrow  `back` shares its line.
 * @typedef {Shape & { usual?: Map<string, Size> }} Plan  With the sizes that the shape was chosen for.
 * @typedef {Size & { rects: Map<Box, Rect>, arrows: Arrow[] }} Sheet
 */

export const BOX_HEIGHT = 28;
export const ROW_HEIGHT = 22;
const OUTLINE_WIDTH = 400;
const PADDING = 12;
const INNER = { isAcross: false, breadth: 620, columns: 1, slack: 4 };

export class Sheets {
  /** @param {Story} story @param {(box: Box) => number} widthOf  That of a closed box. */
  constructor(story, widthOf) {
    this.story = story;
    this.widthOf = widthOf;
    const start = story.leaf(story.chart.start);
    const first = start && story.outer(start);
    this.boxes = story.drawn.toSorted((one, other) => Number(other === first) - Number(one === first));
  }

  /** @param {Set<string>} opened @param {Size} view */
  bestShape(opened, view) {
    const { sizes, pairs } = this.#plan(this.boxes, this.story.links, opened);
    const { shape, ...fit } = bestShape(sizes, pairs, view);
    return { shape: { ...shape, usual: new Map(this.boxes.map((box, at) => [box.id, sizes[at]])) }, ...fit };
  }

  /** Each box comes before those that it holds. @param {Set<string>} opened @param {Plan} shape @returns {Sheet} */
  sheet(opened, shape, boxes = this.boxes, links = this.story.links) {
    const { sizes, pairs, insides, arrows, aside } = this.#plan(boxes, links, opened);
    const usual = boxes.map((box) => shape.usual?.get(box.id) ?? { width: this.widthOf(box), height: BOX_HEIGHT });
    const extents = sizes.map((size, at) => ({ ...size, usual: usual[at] }));
    const { width, height, rects, paths } = layOut(extents, pairs, shape);
    const laid = arrows.map((each, at) => ({ ...each, points: paths[at], isAcross: shape.isAcross }));
    /** @type {Sheet} */
    const sheet = { width, height, rects: new Map(), arrows: [...laid, ...aside] };
    boxes.forEach((box, at) => {
      const [rect, inside] = [rects[at], insides[at]];
      sheet.rects.set(box, rect);
      if (!inside) return;
      const [left, top] = [rect.x + (rect.width - inside.width) / 2, rect.y + BOX_HEIGHT + PADDING];
      for (const [part, own] of inside.rects) sheet.rects.set(part, { ...own, x: own.x + left, y: own.y + top });
      for (const each of inside.arrows)
        sheet.arrows.push({ ...each, points: each.points?.map(([x, y]) => [x + left, y + top]) });
    });
    return sheet;
  }

  /** @param {Box[]} boxes @param {Link[]} links @param {Set<string>} opened */
  #plan(boxes, links, opened) {
    /** @type {(Sheet | undefined)[]} */
    const insides = boxes.map(({ id, parts }) =>
      parts && opened.has(id) ? this.sheet(opened, INNER, parts, this.story.linksAmong(parts)) : undefined,
    );
    const sizes = boxes.map((box, at) => {
      const [width, inside] = [this.widthOf(box), insides[at]];
      if (inside)
        return { width: Math.max(width, inside.width + 2 * PADDING), height: BOX_HEIGHT + inside.height + 2 * PADDING };
      if (!opened.has(box.id) || !box.rows) return { width, height: BOX_HEIGHT };
      return { width: Math.max(width, OUTLINE_WIDTH), height: BOX_HEIGHT + ROW_HEIGHT * box.rows.length + 8 };
    });
    const numbers = new Map(boxes.map((box, at) => [box.id, at]));
    /** @type {Map<string, Arrow>} */
    const joined = new Map();
    /** @type {Arrow[]} */
    const aside = [];
    for (const link of links) {
      const other = joined.get(JSON.stringify([link.to, link.from]));
      if (this.story.sharedAs(link.to)) aside.push({ link });
      else if (other && other.link.kind === link.kind && other.link.isLost === link.isLost) other.back = link;
      else joined.set(JSON.stringify([link.from, link.to]), { link });
    }
    const arrows = [...joined.values()];
    /** @type {[number, number][]} */
    const pairs = arrows.map(({ link }) => [numbers.get(link.from) ?? 0, numbers.get(link.to) ?? 0]);
    return { sizes, pairs, insides, arrows, aside };
  }
}

/** The box whose title is nearest that way. @param {Sheet} sheet @param {Box} box @param {Point} direction */
export function neighbour({ rects }, box, [dx, dy]) {
  const from = rects.get(box);
  if (!from) return undefined;
  let [best, least] = [/** @type {Box | undefined} */ (undefined), Infinity];
  for (const [other, to] of rects) {
    const [x, y] = [to.x + to.width / 2 - from.x - from.width / 2, to.y - from.y];
    const [along, aside] = [x * dx + y * dy, Math.abs(x * dy + y * dx)];
    const cost = along + aside * (dx ? 8 : 0.3);
    if (along > 1 && cost < least) [best, least] = [other, cost];
  }
  return best;
}
