import assert from "node:assert/strict";
import test from "node:test";

import { fieldsOf, parseParams, textOf } from "../../../src/fateline/web/generic/model.js";

test("parameters are whole numbers and booleans where they look like them, and otherwise text", () => {
  const params = { n: -3, fast: true, name: "Old Tom", code: "007", digits: "12", sum: "1=1", none: "" };
  assert.deepEqual(parseParams(' n=-3  fast=true name="Old Tom" code=007 digits="12" sum=1=1 none="" '), params);
  assert.deepEqual(parseParams("  "), {});
});

test("a line that is not all parameters gives none of them", () => {
  for (const line of ["three", "n=", "=3", "n=3 fast", 'name="Old Tom', 'a="b"c=1']) {
    assert.equal(parseParams(line), null, line);
  }
});

test("a view's fields get readable labels, and a key is left out only where its text is beside it", () => {
  const fields = fieldsOf({ coinsLeft: 0, nameKey: "k", name: "Bo", doorKey: false, cargo: [], next_stop: null });
  assert.deepEqual(
    fields.map(({ label, value }) => `${label}: ${textOf(value)}`),
    ["Coins left: 0", "Name: Bo", "Door key: No", "Cargo: None", "Next stop: None"],
  );
});
