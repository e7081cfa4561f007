import assert from "node:assert/strict";
import { test } from "node:test";

import { bestShape, layOut } from "../../../src/fateline/kinds/story/web/desk/map/layout.js";

const BOX = { width: 120, height: 28 };
const DOWN = { isAcross: false, breadth: Infinity, columns: 1 };
const boxes = (count) => Array(count).fill(BOX);
const chain = (count) => Array.from({ length: count - 1 }, (_, at) => [at, at + 1]);
const middle = ({ x, width }) => x + width / 2;

/** It may have loops, and boxes that nothing leads to. */
function randomGraph(seed) {
  const below = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
  const sizes = Array.from({ length: 1 + below(40) }, () => ({ width: 60 + below(200), height: 28 + 90 * !below(5) }));
  const arrows = sizes.flatMap((_, from) => Array.from({ length: below(4) }, () => [from, below(sizes.length)]));
  const shape = { isAcross: !below(4), breadth: below(2) ? Infinity : 400, columns: 1 + below(3) };
  return { sizes, arrows: arrows.filter(([from, to]) => from !== to), shape };
}

const isInside = ([x, y], rect, by = 0) =>
  x > rect.x - by && x < rect.x + rect.width + by && y > rect.y - by && y < rect.y + rect.height + by;

test("boxes keep apart, and each arrow joins its own and goes round the others", () => {
  for (let seed = 1; seed <= 150; seed++) {
    const { sizes, arrows, shape } = randomGraph(seed);
    const { rects, paths, width, height } = layOut(sizes, arrows, shape);
    rects.forEach((one, at) => {
      assert.ok(one.x > -1 && one.y > -1 && one.x + one.width < width + 1 && one.y + one.height < height + 1);
      for (const other of rects.slice(0, at)) {
        const apart = (a, b) => a.x + a.width < b.x || a.y + a.height < b.y;
        assert.ok(apart(one, other) || apart(other, one), `seed ${seed}`);
      }
    });
    arrows.forEach(([from, to], at) => {
      const path = paths[at];
      assert.ok(isInside(path[0], rects[from], 1) && isInside(path.at(-1), rects[to], 1), `seed ${seed}`);
      const halfway = path.slice(1).map(([x, y], step) => [(x + path[step][0]) / 2, (y + path[step][1]) / 2]);
      assert.ok(
        ![...path, ...halfway].some((point) => rects.some((rect) => isInside(point, rect, -1))),
        `seed ${seed}`,
      );
    });
  }
});

test("only the arrow that closes a loop points up", () => {
  const arrows = [...chain(4), [0, 3], [2, 0]];
  const { rects } = layOut(boxes(4), arrows, DOWN);
  assert.deepEqual(
    arrows.filter(([from, to]) => rects[from].y > rects[to].y),
    [[2, 0]],
  );
});

test("boxes keep their author's order unless arrows would cross", () => {
  const fan = [
    [0, 1],
    [0, 2],
    [0, 3],
  ];
  const order = (arrows) => {
    const { rects } = layOut(boxes(6), arrows, DOWN);
    return [1, 2, 3].sort((one, other) => middle(rects[one]) - middle(rects[other]));
  };
  assert.deepEqual(order(fan), [1, 2, 3]);
  assert.notEqual(order([...fan, [1, 4], [2, 5], [3, 4]])[1], 2);
});

test("a long story is cut into columns to fit, and one that cannot fit runs down", () => {
  const view = { width: 1100, height: 860 };
  const [short, long, endless] = [10, 50, 200].map((count) => bestShape(boxes(count), chain(count), view));
  assert.deepEqual([short.shape.columns, long.shape.columns > 2, long.zoom > 0.9], [1, true, true]);
  assert.deepEqual([endless.shape.columns, endless.zoom], [1, 0]);
});

test("arrows to one box share their way, and a tangle keeps its short arrows", () => {
  const toTheEnd = chain(299).map(([from]) => [from, 299]);
  assert.ok(layOut(boxes(300), [...chain(300), ...toTheEnd], DOWN).paths.every(Boolean));
  const tangle = chain(1500).map(([from]) => [from, from + 1500]);
  const { paths } = layOut(boxes(3000), [...chain(3000), ...tangle], DOWN);
  assert.ok(paths.slice(0, 2999).every(Boolean) && !paths.every(Boolean));
});
