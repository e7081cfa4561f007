// Where boxes and arrows lie. A story runs down or across, and a long one is cut into columns like a newspaper.

import { layered } from "./layers.js";

/**
 * @import { Vertex } from "./layers.js"
 * @typedef {{ width: number, height: number }} Size
 * @typedef {Size & { x: number, y: number }} Rect
 * @typedef {Size & { usual?: Size }} Extent  Rows and columns go by `usual`, so opening a box changes neither.
 * @typedef {[number, number]} Point
 * @typedef {{ isAcross: boolean, breadth: number, columns: number, slack?: number }} Shape  `slack` widens gaps.
 * @typedef {Size & { rects: Rect[], paths: (Point[] | undefined)[], lanes: number }} Layout
 */

/** Below this zoom, names are too small to read at ease. */
export const LEGIBLE = 0.8;

const ROW_GAP = 22;
const ACROSS_GAP = 36;
const LANE = 8;
const GUTTER = 22;
const SHELF_GAP = 10;
const MOST_BOXES_TO_FIT = 250;

/** @param {Rect} outer @param {Rect} inner */
export function contains(outer, { x, y, width, height }) {
  return x >= outer.x && y >= outer.y && x + width <= outer.x + outer.width && y + height <= outer.y + outer.height;
}

/** @param {Rect} one @param {Rect} other */
export function overlap(one, { x, y, width, height }) {
  return x < one.x + one.width && one.x < x + width && y < one.y + one.height && one.y < y + height;
}

/**
 * Box 0 is the start. Boxes that no arrow touches stand on a shelf at the foot.
 * @param {Extent[]} sizes
 * @param {[number, number][]} arrows
 * @param {Shape} shape
 * @returns {Layout}
 */
export function layOut(sizes, arrows, { isAcross, breadth, columns, slack = 0 }) {
  const joined = [...new Set([0, ...arrows.flat()])].sort((one, other) => one - other);
  const number = new Map(joined.map((index, at) => [index, at]));
  /** @type {(size: Size) => Size} */
  const turned = ({ width, height }) => (isAcross ? { width: height, height: width } : { width, height });
  const own = joined.map((index) => turned(sizes[index]));
  const usual = joined.map((index) => turned(sizes[index].usual ?? sizes[index]));
  const { boxes, rows, paths } = layered(
    own.map((each) => each.width),
    arrows.map(([from, to]) => [number.get(from) ?? 0, number.get(to) ?? 0]),
    breadth,
    usual.map((each) => each.width),
  );
  const heights = new Map(boxes.map((box, at) => [box, own[at].height]));
  const gap = slack + (isAcross ? ACROSS_GAP : ROW_GAP);
  const usualDepths = rows.map(() => 0);
  boxes.forEach(({ row }, at) => (usualDepths[row] = Math.max(usualDepths[row], usual[at].height + gap)));
  const crossings = rows.map((row) => new Set(row.flatMap((each) => each.below)).size);
  const page = new Columns(rows, heights, cutsOf(usualDepths, crossings, columns), gap);
  const lines = paths.map((path) => path && page.line(path));
  /** @type {Layout} */
  const layout = {
    ...turned(page),
    rects: [],
    lanes: [...page.gutters.values()].reduce((sum, { lanes }) => sum + lanes.length, 0),
    paths: isAcross ? lines.map((line) => line?.map(([x, y]) => [y, x])) : lines,
  };
  boxes.forEach((box, at) => {
    const [x, y] = [page.x(box) - box.width / 2, page.top(box)];
    layout.rects[joined[at]] = { ...sizes[joined[at]], x: isAcross ? y : x, y: isAcross ? x : y };
  });
  const width = Math.max(layout.width, isAcross ? 0 : Math.min(breadth, 600));
  let [x, y] = [0, layout.height + ROW_GAP];
  sizes.forEach((size, index) => {
    if (number.has(index)) return;
    if (x && x + size.width > width) [x, y] = [0, layout.height + SHELF_GAP];
    layout.rects[index] = { ...size, x, y };
    layout.width = Math.max(layout.width, x + size.width);
    layout.height = Math.max(layout.height, y + size.height);
    x += size.width + SHELF_GAP;
  });
  return layout;
}

/**
 * The plainest shape that fills a view. A story that cannot be read whole runs down it, to be scrolled.
 * @param {Size[]} sizes
 * @param {[number, number][]} arrows
 * @param {Size} view
 */
export function bestShape(sizes, arrows, view) {
  /** @type {Shape} */
  const long = { isAcross: false, breadth: Math.max(view.width, sizes.length > 80 ? 1000 : 0), columns: 1, slack: 8 };
  /** @type {[Shape, number][]} Each with how much it is liked. */
  const shapes = [
    [{ isAcross: false, breadth: Infinity, columns: 1 }, 1],
    [{ isAcross: false, breadth: view.width, columns: 1 }, 0.97],
    [{ isAcross: false, breadth: 0.8 * view.width, columns: 1 }, 0.96],
    [{ isAcross: true, breadth: Infinity, columns: 1 }, 0.96],
    [{ isAcross: true, breadth: view.height, columns: 1 }, 0.94],
  ];
  for (const columns of [2, 3, 4]) {
    for (const breadth of [Infinity, (1.1 * view.width) / columns, (0.8 * view.width) / columns]) {
      shapes.push([{ isAcross: false, breadth, columns }, 0.94 - 0.02 * columns]);
    }
  }
  /** @param {Shape} shape */
  const tried = (shape) => {
    const { width, height, lanes } = layOut(sizes, arrows, shape);
    return { shape, lanes, zoom: Math.min(1, view.width / width, view.height / height) };
  };
  let [best, most] = [{ shape: long, lanes: 0, zoom: 0 }, -Infinity];
  for (const [shape, liking] of sizes.length > MOST_BOXES_TO_FIT ? [] : shapes) {
    const each = tried(shape);
    const score = each.zoom * liking - 0.015 * each.lanes;
    if (each.zoom >= LEGIBLE && score > most) [best, most] = [each, score];
  }
  for (const slack of best.zoom ? [22, 16, 11, 6] : []) {
    const each = tried({ ...best.shape, slack });
    if (each.zoom >= best.zoom && each.lanes <= best.lanes) return each;
  }
  return best;
}

/** The rows, cut where few arrows cross. Those that do go round by the gutter, each in a lane of its own. */
class Columns {
  /** @param {Vertex[][]} rows @param {Map<Vertex, number>} heights @param {number[]} cuts @param {number} gap */
  constructor(rows, heights, cuts, gap) {
    this.heights = heights;
    const depths = rows.map((row) => row.reduce((most, each) => Math.max(most, heights.get(each) ?? 0), 0));
    const crossing = rows.map((row) => row.flatMap((upper) => upper.below.map((lower) => [upper, lower])));
    const gaps = crossing.map((pairs) => {
      const slant = pairs.reduce((most, [upper, lower]) => Math.max(most, Math.abs(upper.x - lower.x)), 0);
      return gap + Math.min(30, Math.max(0, slant - 160) / 14);
    });
    /** @type {{ shift: number, top: number, depth: number }[]} */
    this.rows = [];
    /** @type {Map<number, { lanes: Vertex[], x: number, foot: number, head: number }>} By the row above the cut. */
    this.gutters = new Map();
    const lanesAt = cuts.map((cut) =>
      [...new Set(crossing[cut - 1].map(([, lower]) => lower))].sort((a, b) => b.x - a.x),
    );
    const head = LANE * Math.max(0, ...lanesAt.map((lanes) => lanes.length && lanes.length + 2));
    this.width = this.height = 0;
    cuts.forEach((cut, column) => {
      const [first, lanes] = [cuts[column - 1] ?? 0, lanesAt[column]];
      const own = rows.slice(first, cut);
      const left = own.reduce((least, [each]) => Math.min(least, each.x - each.width / 2), Infinity);
      const right = own.flat().reduce((most, each) => Math.max(most, each.x + each.width / 2), -Infinity);
      let top = column ? head : 0;
      for (let at = first; at < cut; at++) {
        this.rows.push({ shift: this.width - left, top, depth: depths[at] });
        top += depths[at] + (at + 1 < cut ? gaps[at] : 0);
      }
      this.width += right - left;
      this.height = Math.max(this.height, top + (lanes.length && LANE * (lanes.length + 2)));
      if (cut === rows.length) return;
      this.gutters.set(cut - 1, { lanes, x: this.width + GUTTER, foot: top + 2 * LANE, head: head - 2 * LANE });
      this.width += 2 * GUTTER + LANE * lanes.length;
    });
  }

  /** @param {Vertex} vertex */
  x(vertex) {
    return vertex.x + this.rows[vertex.row].shift;
  }

  /** @param {Vertex} vertex */
  top(vertex) {
    return this.rows[vertex.row].top;
  }

  /** The points that an arrow goes through. @param {Vertex[]} path */
  line(path) {
    const isUp = path[0].row > path[1].row;
    const down = isUp ? path.toReversed() : path;
    /** @type {Point[]} */
    const points = [];
    down.forEach((each, at) => {
      const { top, depth } = this.rows[each.row];
      const [x, next] = [this.x(each), down[at + 1]];
      // Arrows fan out from the box that they leave. Those that point up keep to one side.
      const lean = ((next ?? down[at - 1]).x - each.x) / 6;
      const room = Math.max(0, each.width / 2 - 10);
      const port = x + Math.max(-room, Math.min(room, isUp ? lean + 16 : next ? lean : lean / 2));
      if (at === 0) points.push([port, top + (this.heights.get(each) ?? 0)], [port, top + depth]);
      else if (next) points.push([x, top], [x, top + depth]);
      else points.push([port, top - 5], [port, top]);
      const gutter = next && this.gutters.get(each.row);
      if (!gutter) return;
      const lane = gutter.lanes.indexOf(next);
      const [foot, side] = [gutter.foot + LANE * lane, gutter.x + LANE * lane];
      const head = gutter.head - LANE * (gutter.lanes.length - 1 - lane);
      const [from, to] = [points[points.length - 1][0], this.x(next)];
      points.push([from, foot], [side, foot], [side, head], [to, head]);
    });
    return isUp ? points.reverse() : points;
  }
}

/** The row after each column's last. @param {number[]} depths @param {number[]} crossings @param {number} count */
function cutsOf(depths, crossings, count) {
  const cuts = [];
  let left = depths.reduce((sum, each) => sum + each, 0);
  for (let first = 0; count > 1; count--) {
    let best = { cut: 0, cost: Infinity, depth: 0 };
    for (let at = first, depth = 0; at + 1 < depths.length; at++) {
      const cost = Math.abs((depth += depths[at]) - left / count) + 30 * crossings[at];
      if (cost < best.cost) best = { cut: at + 1, cost, depth };
    }
    if (!best.cut) break;
    cuts.push((first = best.cut));
    left -= best.depth;
  }
  return [...cuts, depths.length];
}
