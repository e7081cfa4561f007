// The panel's places: an editor's address for one, its short name, and what an author may type for one.

import assert from "node:assert/strict";
import { test } from "node:test";

import { EDITORS, editorUrl, movedTo, placeOf, sectionsNamed, shortName } from "../../../src/fateline/web/desk/places.js";

const [{ value: VS_CODE }] = EDITORS;

test("an editor's address names the file on every system", () => {
  const opened = (file) => editorUrl(VS_CODE, { file, line: 3, column: 7 });
  assert.equal(opened("/home/zoë/a #1?.ink"), "vscode://file/home/zo%C3%AB/a%20%231%3F.ink:3:7");
  assert.equal(opened("/odd\\name/{line}.ink"), "vscode://file/odd%5Cname/%7Bline%7D.ink:3:7");
  assert.equal(opened("C:\\My Tales\\a.ink"), "vscode://file/C:/My%20Tales/a.ink:3:7");
  assert.equal(opened("\\\\?\\C:\\a.ink"), "vscode://file/C:/a.ink:3:7");
  assert.equal(opened("\\\\nas\\tales\\a.ink"), "vscode://file//nas/tales/a.ink:3:7");
  assert.equal(opened("\\\\?\\UNC\\nas\\tales\\a.ink"), "vscode://file//nas/tales/a.ink:3:7");
  const asked = editorUrl("idea://open?file={file}&line={line}", { file: "C:\\a&b.ink" });
  assert.deepEqual(Object.fromEntries(new URL(asked).searchParams), { file: "C:\\a&b.ink", line: "1" });
});

test("a template that would run a script, or names no file, gives no address", () => {
  for (const template of ["JavaScript:{path}", " javascript:{path}", "data:{file}", "{path}", "zed://file", ""])
    assert.equal(editorUrl(template, { file: "/a.ink" }), null);
});

test("a file is named from the folder of the sources", () => {
  assert.equal(shortName("/tales/parts/a.ink", "/tales"), "parts/a.ink");
  assert.equal(shortName("/tales-2/a.ink", "/tales"), "/tales-2/a.ink");
  assert.equal(shortName("/a.ink", "/"), "a.ink");
  assert.equal(shortName("C:\\parts\\a.ink", "C:\\"), "parts/a.ink");
});

test("a section is known by its name, or else by the end of it", () => {
  const sections = ["hall", "Hall", "café.door", "café.hall", "inn::door", "inn::bar"].map((name) => ({ name }));
  const found = (typed) => sectionsNamed(typed, { sections }).map(({ name }) => name);
  const typed = [" Hall ", "-> hall", "CAFE\u0301.door", "bar", "door", "oor"];
  assert.deepEqual(typed.map(found), [["Hall"], ["hall"], ["café.door"], ["inn::bar"], ["café.door", "inn::door"], []]);
});

test("a place is a line of the main file, or a file and a line", () => {
  const files = ["C:\\t\\main.ink", "C:\\t\\parts\\domain.ink"];
  const found = (typed) => placeOf(typed, { files });
  assert.deepEqual(["12", "main.ink:12:5"].map(found), Array(2).fill({ file: files[0], line: 12 }));
  assert.deepEqual(found("parts/Domain.ink:4"), { file: files[1], line: 4 });
  assert.deepEqual(["cellar", "ain.ink:3", "0", ""].map(found), Array(4).fill(null));
});

test("a chosen line is followed through an edit", () => {
  const before = ["a", "b", "", "c"];
  assert.deepEqual([movedTo(2, before, ["x", "x", "a", "b"]), movedTo(4, before, ["c"])], [4, 1]);
  assert.deepEqual([movedTo(2, before, ["a", "B", ""]), movedTo(4, before, ["a"])], [2, 1]);
});
