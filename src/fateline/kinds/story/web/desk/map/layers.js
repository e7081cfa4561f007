// Sugiyama's layered method: each box gets a row, rows are ordered so that few arrows cross, and neighbours line up.
// An arrow has a bend in each row that it crosses, which it shares with the others to the same box.

/**
 * @typedef {object} Vertex  A box or a bend. `x` is its centre.
 * @property {number} width
 * @property {number} row
 * @property {number} x
 * @property {boolean} isBend
 * @property {Vertex[]} above
 * @property {Vertex[]} below
 */

const GAP = 16;
const BEND_GAP = 9;
const BENDS_PER_BOX = 6;
const FREE_BENDS = 3000;
const SWEEP_BUDGET = 300_000;

/**
 * Box 0 comes first, and only the arrows that close a loop point up. A row takes boxes until it is `breadth` wide.
 * Where there would be too many bends, the longest arrows get no path.
 * @param {number[]} widths
 * @param {[number, number][]} arrows
 * @param {number} breadth
 * @param {number[]} usualWidths  Those that count towards the breadth.
 */
export function layered(widths, arrows, breadth, usualWidths) {
  const boxes = usualWidths.map((width) => vertex(width, 0));
  const order = depthFirst(widths.length, arrows);
  assignRows(boxes, order, arrows, breadth);
  boxes.forEach((box, index) => (box.width = widths[index]));
  const paths = addBends(boxes, arrows);
  const rows = firstOrder(order.map((index) => boxes[index]));
  const sweeps = Math.ceil(SWEEP_BUDGET / rows.flat().length);
  uncross(rows, Math.min(16, 1 + sweeps));
  lineUp(rows, Math.min(40, 4 + sweeps));
  for (let pass = 0; pass < 3; pass++) straighten(rows);
  return { boxes, rows, paths };
}

/** @param {number} width @param {number} row @returns {Vertex} */
function vertex(width, row) {
  return { width, row, x: 0, isBend: width === 0, above: [], below: [] };
}

/**
 * Reverse postorder, in which only an arrow that closes a loop leads back.
 * @param {number} count
 * @param {[number, number][]} arrows
 */
function depthFirst(count, arrows) {
  const onward = Array.from({ length: count }, () => /** @type {number[]} */ ([]));
  for (const [from, to] of arrows) onward[from].push(to);
  for (const each of onward) each.sort((one, other) => other - one);
  const entered = new Set(arrows.map(([, to]) => to));
  const seen = new Set();
  const order = [];
  for (const root of [0, ...[...onward.keys()].filter((each) => !entered.has(each)), ...onward.keys()]) {
    const stack = seen.has(root) ? [] : [root];
    seen.add(root);
    while (stack.length) {
      const next = onward[stack[stack.length - 1]].pop();
      if (next === undefined) order.push(stack.pop() ?? 0);
      else if (!seen.has(next)) stack.push(next);
      seen.add(next);
    }
  }
  return order.reverse();
}

/** @param {Vertex[]} boxes @param {number[]} order @param {[number, number][]} arrows @param {number} breadth */
function assignRows(boxes, order, arrows, breadth) {
  const position = new Map(order.map((index, at) => [index, at]));
  const uppers = boxes.map(() => /** @type {Vertex[]} */ ([]));
  const lowers = boxes.map(() => /** @type {Vertex[]} */ ([]));
  for (const pair of arrows) {
    const [upper, lower] = pair.toSorted((one, other) => (position.get(one) ?? 0) - (position.get(other) ?? 0));
    uppers[lower].push(boxes[upper]);
    lowers[upper].push(boxes[lower]);
  }
  /** @type {number[]} */
  const filled = [];
  /** @param {number} row @param {Vertex} box */
  const hasRoom = (row, box) => !filled[row] || filled[row] + box.width <= breadth;
  /** @param {number} row @param {Vertex} box */
  const put = (row, box) => (filled[(box.row = row)] = (filled[row] ?? 0) + box.width + GAP);
  const awaited = uppers.map((each) => each.length);
  const number = new Map(boxes.map((box, index) => [box, index]));
  // Those that have waited longest go first, and among equals those that lead nowhere, so each stays near its parent.
  const ready = [...new Set([0, ...order])].filter((index) => !awaited[index]);
  for (let next = 0, row = 0; next < ready.length; row++) {
    const freed = [];
    for (; next < ready.length && hasRoom(row, boxes[ready[next]]); next++) {
      put(row, boxes[ready[next]]);
      for (const lower of lowers[ready[next]]) {
        const index = number.get(lower) ?? 0;
        if (!--awaited[index]) freed.push(index);
      }
    }
    for (const index of freed.sort((a, b) => Math.sign(lowers[a].length) - Math.sign(lowers[b].length) || a - b)) {
      ready.push(index);
    }
  }
  // A box with more arrows out than in goes down to meet them.
  for (const index of order.toReversed()) {
    if (index === 0 || lowers[index].length <= uppers[index].length) continue;
    const box = boxes[index];
    let row = lowers[index].reduce((highest, each) => Math.min(highest, each.row - 1), Infinity);
    filled[box.row] -= box.width + GAP;
    while (row > box.row && !hasRoom(row, box)) row--;
    put(row, box);
  }
  const used = new Map([...new Set(boxes.map((box) => box.row))].sort((a, b) => a - b).map((row, at) => [row, at]));
  for (const box of boxes) box.row = used.get(box.row) ?? 0;
}

/** Each arrow's vertices, from its tail to its head. @param {Vertex[]} boxes @param {[number, number][]} arrows */
function addBends(boxes, arrows) {
  /** @type {(Vertex[] | undefined)[]} */
  const paths = arrows.map(() => undefined);
  const span = arrows.map(([from, to]) => boxes[to].row - boxes[from].row);
  /** @type {Map<number, Vertex[]>} */
  const trunks = new Map();
  let left = FREE_BENDS + BENDS_PER_BOX * boxes.length;
  /** @param {Vertex} one @param {Vertex} other */
  const join = (one, other) => {
    const [upper, lower] = one.row < other.row ? [one, other] : [other, one];
    if (upper.below.includes(lower)) return;
    upper.below.push(lower);
    lower.above.push(upper);
  };
  for (const index of [...arrows.keys()].sort((one, other) => Math.abs(span[one]) - Math.abs(span[other]))) {
    const [from, to] = arrows[index];
    const [length, step] = [Math.abs(span[index]), Math.sign(span[index])];
    const trunk = trunks.get(step * (to + 1)) ?? [boxes[to]];
    trunks.set(step * (to + 1), trunk);
    if (length - trunk.length > left) continue;
    for (; trunk.length < length; left--) {
      const head = trunk[trunk.length - 1];
      trunk.push(vertex(0, head.row - step));
      join(head, trunk[trunk.length - 1]);
    }
    join(boxes[from], trunk[length - 1]);
    paths[index] = [boxes[from], ...trunk.slice(0, length).reverse()];
  }
  return paths;
}

/** Depth first, which draws a tree without crossings and keeps its author's order. @param {Vertex[]} boxes */
function firstOrder(boxes) {
  /** @type {Vertex[][]} */
  const rows = [];
  const seen = new Set();
  for (const stack = boxes.toReversed(); stack.length;) {
    const each = /** @type {Vertex} */ (stack.pop());
    if (seen.has(each)) continue;
    seen.add(each);
    each.x = (rows[each.row] ??= []).push(each);
    for (const lower of each.below.toReversed()) stack.push(lower);
  }
  return rows;
}

/** While rows are ordered, `x` is a position in the row. @param {Vertex[][]} rows @param {number} sweeps */
function uncross(rows, sweeps) {
  let best = rows.map((row) => [...row]);
  let fewest = crossings(rows);
  for (let sweep = 0; sweep < sweeps && fewest; sweep++) {
    const side = sweep % 2 ? "below" : "above";
    for (const row of sweep % 2 ? rows.toReversed() : rows) {
      const means = new Map(
        row.map((each) => [each, each[side].reduce((sum, { x }) => sum + x, 0) / each[side].length]),
      );
      const moving = row
        .filter((each) => each[side].length)
        .sort((a, b) => (means.get(b) ?? 0) - (means.get(a) ?? 0) || b.x - a.x);
      row.forEach((each, at) => ((row[at] = (each[side].length && moving.pop()) || each).x = at));
    }
    for (const row of [...rows, ...rows.toReversed()]) swapNeighbours(row);
    const count = crossings(rows);
    if (count < fewest) [fewest, best] = [count, rows.map((row) => [...row])];
  }
  best.forEach((row, at) => (rows[at] = row));
}

/** @param {Vertex[]} row */
function swapNeighbours(row) {
  for (let at = 0; at + 1 < row.length; at++) {
    const [left, right] = [row[at], row[at + 1]];
    let gain = 0;
    for (const side of /** @type {const} */ (["above", "below"])) {
      for (const one of left[side]) for (const other of right[side]) gain += Math.sign(one.x - other.x);
    }
    if (gain > 0) [row[at], row[at + 1], left.x, right.x] = [right, left, right.x, left.x];
  }
}

/** Counted in a Fenwick tree. @param {Vertex[][]} rows */
function crossings(rows) {
  let total = 0;
  rows.slice(0, -1).forEach((row, index) => {
    const ends = new Int32Array(rows[index + 1].length + 2);
    for (const upper of row) {
      for (const { x } of upper.below) for (let at = x + 2; at < ends.length; at += at & -at) total += ends[at];
      for (const { x } of upper.below) for (let at = x + 1; at > 0; at -= at & -at) ends[at]++;
    }
  });
  return total;
}

/**
 * Draws each vertex towards its neighbours, bends hardest, so that long arrows run straight. Those that would overlap
 * are pooled and move as one.
 * @param {Vertex[][]} rows @param {number} sweeps
 */
function lineUp(rows, sweeps) {
  const offsets = rows.map((row) => {
    let x = 0;
    const packed = row.map((each, at) => {
      const before = row[at - 1];
      return (x += before ? apart(before, each) : 0);
    });
    row.forEach((each, at) => (each.x = packed[at] - x / 2));
    return packed;
  });
  // No row strays beyond the widest.
  const reach =
    rows.reduce((most, row) => Math.max(most, row[0].width / 4 + row[row.length - 1].width / 4 - row[0].x), 0) + GAP;
  for (let sweep = 0; sweep < sweeps; sweep++) {
    for (const index of sweep % 2 ? [...rows.keys()].reverse() : rows.keys()) {
      /** @type {{ sum: number, weight: number, count: number }[]} */
      const pools = [];
      rows[index].forEach((each, at) => {
        const pool = { sum: -0.02 * offsets[index][at], weight: 0.02, count: 1 };
        for (const near of [...each.above, ...each.below]) {
          const weight = each.isBend && near.isBend ? 2 : each.isBend || near.isBend ? 0.15 : 1;
          pool.sum += weight * (near.x - offsets[index][at]);
          pool.weight += weight;
        }
        for (let last; (last = pools.at(-1)) && last.sum / last.weight > pool.sum / pool.weight; pools.pop()) {
          pool.sum += last.sum;
          pool.weight += last.weight;
          pool.count += last.count;
        }
        pools.push(pool);
      });
      const [row, packed] = [rows[index], offsets[index]];
      const [low, high] = [row[0].width / 2 - reach, reach - row[row.length - 1].width / 2 - packed[row.length - 1]];
      let at = 0;
      for (const { sum, weight, count } of pools) {
        const shift = Math.max(low, Math.min(high, sum / weight));
        for (const end = at + count; at < end; at++) row[at].x = shift + packed[at];
      }
    }
  }
}

/** Puts each run of bends in one line, as far as their neighbours leave room. @param {Vertex[][]} rows */
function straighten(rows) {
  const sides = new Map(rows.flatMap((row) => row.map((each, at) => [each, [row[at - 1], row[at + 1]]])));
  const done = new Set();
  for (const first of sides.keys()) {
    const run = [];
    let [low, high] = [-Infinity, Infinity];
    /** @type {Vertex | undefined} */
    let bend = first;
    for (; bend?.isBend && !done.has(bend); bend = bend.below.find((each) => each.isBend)) {
      const [left, right] = sides.get(bend) ?? [];
      const from = Math.max(low, left ? left.x + apart(left, bend) : low);
      const to = Math.min(high, right ? right.x - apart(bend, right) : high);
      if (from > to + 0.5) break;
      [low, high] = [from, to];
      run.push(bend);
      done.add(bend);
    }
    const x = Math.max(low, Math.min(high, run.reduce((sum, each) => sum + each.x, 0) / run.length));
    for (const each of run) each.x = x;
  }
}

/** The least distance between the centres of two neighbours. @param {Vertex} left @param {Vertex} right */
function apart(left, right) {
  return (left.width + right.width) / 2 + (left.isBend && right.isBend ? BEND_GAP : GAP);
}
