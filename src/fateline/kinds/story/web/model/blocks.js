// A passage's spans and cues as blocks on the page: paragraphs, headings, rules, pictures and links.

import { typeset } from "../../../../web/models/text.js";

/** @import { Cue, Passage, Picture, Span } from "../../../../web/types/protocol.js" */

/**
 * @typedef {{ name: string, portrait: Picture | null }} Speaker
 * @typedef {object} Block
 * @property {"paragraph" | "heading" | "rule" | "picture" | "link"} kind
 * @property {readonly Span[]} spans
 * @property {readonly string[]} classes The author's.
 * @property {Speaker | null} speaker
 * @property {number} [passage] Which of its turn's passages it is a part of.
 * @property {boolean} [isDrawing] It is a row of a map or the like, made of characters.
 */

const BLANK_LINE = /\n[ \t\r]*\n/;
const PICTURE = "\ufffc";
const BOXES = /[\u2500-\u25ff]/;
const STROKES = /[!-/:-@[-`{-~\u2500-\u25ff]/g;

/**
 * @param {string} text
 * @param {readonly Span[]} [spans] How it looks, if it has markup.
 * @returns {readonly Span[]}
 */
export function spansOf(text, spans) {
  return spans?.length ? spans : [{ kind: "text", text }];
}

/**
 * The words alone, with a picture's description in its place.
 * @param {readonly Span[]} spans
 */
export function wordsOf(spans) {
  return spans.map(({ kind, text, picture }) => (kind === "text" ? text : (picture?.alt ?? " "))).join("");
}

/**
 * Curls quotes as if the spans were one text. Each quote is replaced by one character, so the lengths hold.
 * @param {readonly Span[]} spans
 * @returns {Span[]}
 */
export function typesetSpans(spans) {
  const pieces = spans.map(({ kind, text }) => (kind === "text" ? text : kind === "picture" ? PICTURE : "\n"));
  const whole = typeset(pieces.join(""));
  let end = 0;
  return spans.map((span, index) => {
    const text = whole.slice(end, (end += pieces[index].length));
    return span.kind === "text" ? { ...span, text } : span;
  });
}

/**
 * @param {readonly Cue[] | undefined} cues
 * @param {Cue["kind"]} kind
 */
export function cuesOf(cues, kind) {
  return cues?.filter((cue) => cue.kind === kind) ?? [];
}

/** @param {readonly Cue[] | undefined} cues */
export function classesOf(cues) {
  return cuesOf(cues, "class").map(({ value = "" }) => value);
}

/** @param {Span} span */
export function headingOf({ styles }) {
  return styles?.find((style) => /^h\d$/.test(style)) ?? null;
}

/**
 * A tag's picture comes before the passage's text, and its link after.
 * @param {Passage} passage
 * @returns {Block[]}
 */
export function blocksOf({ text, spans, cues }) {
  const speaking = cuesOf(cues, "speaker").at(-1);
  const speaker = speaking ? { name: speaking.value ?? "", portrait: speaking.picture ?? null } : null;
  const classes = classesOf(cues);
  /** @type {(kind: Block["kind"], span: Omit<Span, "text">) => Block} */
  const apart = (kind, span) => ({ kind, spans: [{ ...span, text: "" }], classes: [], speaker: null });
  return [
    ...cuesOf(cues, "picture").map(({ value = "", alt }) =>
      apart("picture", { kind: "picture", picture: { file: value, alt } }),
    ),
    ...runsOf(spansOf(text, spans)).map((run) => ({ kind: kindOf(run), spans: run, classes, speaker })),
    ...cuesOf(cues, "link").map(({ value }) => apart("link", { kind: "text", link: value })),
  ];
}

/**
 * Tells drawings from prose, and typesets the prose.
 * @param {readonly Block[]} blocks
 * @returns {Block[]}
 */
export function finished(blocks) {
  const rows = blocks.map(drawnRowsOf);
  /** @type {(index: number, step: number) => number} */
  const rowsFrom = (index, step) => (rows[index] ? rows[index] + (rows[index + step] ?? 0) : 0);
  return blocks.map((block, index) => {
    const together = rows[index] + rowsFrom(index - 1, -1) + rowsFrom(index + 1, 1);
    const isDrawing = rows[index] > 0 && (together >= 3 || BOXES.test(wordsOf(block.spans)));
    return isDrawing ? { ...block, isDrawing } : { ...block, spans: typesetSpans(block.spans) };
  });
}

/**
 * Whether a paragraph can open with a large initial: it is plain prose, long enough to wrap around one, and begins
 * with a word of an alphabet whose letters stand apart.
 * @param {Block} block
 */
export function takesDropCap({ kind, spans, classes, speaker, isDrawing }) {
  const [first] = spans;
  if (kind !== "paragraph" || isDrawing || speaker || classes.length > 0) return false;
  if (first.kind !== "text" || first.classes?.length || first.link) return false;
  const line = spans.map((span) => (span.kind === "text" ? span.text : "\n")).join("");
  return /^[“‘«]?(?=\p{Lu})[\p{sc=Latn}\p{sc=Grek}\p{sc=Cyrl}][^\n]{69}/u.test(line);
}

/**
 * Cuts spans at blank lines, and around rules and headings.
 * @param {readonly Span[]} spans
 */
function runsOf(spans) {
  /** @type {Span[][]} */
  const runs = [[]];
  for (const [index, span] of spans.entries()) {
    const before = spans[index - 1];
    if (before && (before.kind === "rule" || span.kind === "rule" || headingOf(before) !== headingOf(span)))
      runs.push([]);
    const [first, ...rest] = span.kind === "text" ? span.text.split(BLANK_LINE) : [span.text];
    runs.at(-1)?.push({ ...span, text: first });
    for (const text of rest) runs.push([{ ...span, text }]);
  }
  return runs.map(trimmed).filter((run) => run.length > 0);
}

/** @param {readonly Span[]} run */
function trimmed(run) {
  const shows = (/** @type {Span} */ { kind, text }) => kind !== "text" || text.trim() !== "";
  const kept = run.slice(run.findIndex(shows), run.findLastIndex(shows) + 1);
  return kept.map((span, index) => {
    const text = index === 0 ? span.text.trimStart() : span.text;
    return { ...span, text: index === kept.length - 1 ? text.trimEnd() : text };
  });
}

/**
 * @param {readonly Span[]} run
 * @returns {Block["kind"]}
 */
function kindOf([first, second]) {
  if (first.kind === "rule" || (first.kind === "picture" && !second)) return first.kind;
  return headingOf(first) ? "heading" : "paragraph";
}

/**
 * How many lines a paragraph has, if they are mostly strokes and boxes.
 * @param {Block} block
 */
function drawnRowsOf({ kind, spans }) {
  if (kind !== "paragraph") return 0;
  const text = spans.map((span) => (span.kind === "break" ? "\n" : span.text)).join("");
  const marks = text.replace(/[\s\p{M}]/gu, "");
  const isDrawn = marks.length >= 2 && (marks.match(STROKES)?.length ?? 0) * 3 >= marks.length * 2;
  return isDrawn && !/^["'(]*[.?!]+["')]*$/.test(marks) ? text.split("\n").length : 0;
}
