// Arrows as SVG.

import { svg } from "../../../../../web/ui/dom.js";

/**
 * @import { Point, Rect } from "./layout.js"
 * @import { Arrow, Sheet } from "./sheet.js"
 */

const CORNER = 6;

/**
 * Straight where two points are in line, with round corners, and else a curve.
 * @param {Point[]} all
 * @param {boolean} [isAcross]
 */
function pathThrough(all, isAcross) {
  const points = distinct(all);
  let path = `M${points[0]}`;
  points.slice(1).forEach(([x, y], at) => {
    const [[lastX, lastY], [nextX, nextY]] = [points[at], points[at + 2] ?? [x, y]];
    if (x !== lastX && y !== lastY) {
      const [midX, midY] = [(lastX + x) / 2, (lastY + y) / 2];
      path += isAcross ? `C${midX},${lastY} ${midX},${y} ${x},${y}` : `C${lastX},${midY} ${x},${midY} ${x},${y}`;
    } else if ((x === lastX && y === nextY && x !== nextX) || (y === lastY && x === nextX && y !== nextY)) {
      /** @type {(towardsX: number, towardsY: number) => Point} */
      const near = (towardsX, towardsY) => [x + CORNER * Math.sign(towardsX - x), y + CORNER * Math.sign(towardsY - y)];
      path += `L${near(lastX, lastY)}Q${x},${y} ${near(nextX, nextY)}`;
    } else path += `L${x},${y}`;
  });
  return path;
}

/**
 * For an arrow that has no path of its own, and is shown only beside a chosen box.
 * @param {Rect} from
 * @param {Rect} to
 * @returns {Point[]}
 */
export function directly(from, to) {
  const isDown = to.y > from.y;
  const [tail, head] = [from.y + (isDown ? from.height : 0), to.y + (isDown ? 0 : to.height)];
  const [x, step] = [to.x + to.width / 2, isDown ? 6 : -6];
  return [
    [from.x + from.width / 2, tail],
    [x, head - step],
    [x, head],
  ];
}

/** @param {Arrow} arrow @param {Point[]} points @param {boolean} isLit */
export function drawArrow({ link, back, isAcross, points: own }, points, isLit) {
  const heads = [
    headOf(points),
    back || link.kind === "tunnel" || link.kind === "call" ? headOf(points.toReversed()) : "",
  ];
  return svg(
    "g",
    {
      key: JSON.stringify([link.from, link.to]),
      class: ["map-arrow", `is-${link.kind}`, link.isLost && "is-unreachable", isLit && "is-lit", !own && "is-direct"],
    },
    svg("path", { d: pathThrough(points, isAcross) }),
    svg("path", { class: "map-head", d: heads.join("") }),
  );
}

/** @param {Point[]} points */
function headOf(points) {
  const [[lastX, lastY], [x, y]] = distinct(points).slice(-2);
  const isSideways = Math.abs(y - lastY) < 1;
  const [dx, dy] = isSideways ? [Math.sign(x - lastX), 0] : [0, Math.sign(y - lastY)];
  return `M${x},${y}l${-7 * dx + 3.5 * dy},${-7 * dy + 3.5 * dx}l${-7 * dy},${-7 * dx}z`;
}

/** @param {Point[]} points @returns {Point[]} */
function distinct(points) {
  const rounded = points.map(([x, y]) => /** @type {Point} */ ([Math.round(x), Math.round(y)]));
  return rounded.filter(([x, y], at) => !at || x !== rounded[at - 1][0] || y !== rounded[at - 1][1]);
}

/** @param {Point[]} points @returns {Rect} */
export function around(points) {
  let [left, top, right, foot] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of points)
    [left, top, right, foot] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(foot, y)];
  return { x: left, y: top, width: right - left, height: foot - top };
}

/** A large story from afar: one path for its arrows, and one for the boxes of each status. @param {Sheet} sheet */
export function silhouette({ rects, arrows }) {
  const paths = new Map([
    ["lines", arrows.map(({ points, isAcross }) => (points ? pathThrough(points, isAcross) : ""))],
  ]);
  for (const [{ status = "fine" }, { x, y, width, height }] of rects) {
    const outline = `M${Math.round(x)},${Math.round(y)}h${width}v${height}h${-width}z`;
    paths.get(status)?.push(outline) ?? paths.set(status, [outline]);
  }
  return [...paths].map(([name, parts]) => svg("path", { class: `map-far is-${name}`, d: parts.join("") }));
}
