// An author's text as elements. `data-tag` and `data-class` are what the author's stylesheet knows them by.

import { h } from "../../../web/ui/dom.js";
import { icon } from "../../../web/ui/icons.js";
import { t } from "../../../web/ui/words.js";
import { headingOf, takesDropCap, wordsOf } from "./model/blocks.js";
import { directionOfLine } from "./model/direction.js";
import { picture } from "./pictures.js";

/** @import { Span } from "../../../web/types/protocol.js" */
/** @import { Child } from "../../../web/ui/dom.js" */
/** @import { Block } from "./model/blocks.js" */
/** @import { Direction } from "./model/direction.js" */

/** @type {Record<string, [keyof HTMLElementTagNameMap, string] | undefined>} */
const STYLES = {
  emphasis: ["em", "em i"],
  strong: ["strong", "strong b"],
  underline: ["u", "u"],
  strike: ["s", "s strike del"],
  small: ["small", "small"],
  sub: ["sub", "sub"],
  sup: ["sup", "sup"],
};
/** The page's own `h1` is the game's title, so an author's headings are each a level lower. */
const HEADINGS = /** @type {const} */ (["h2", "h3", "h4", "h5", "h6", "h6"]);

/**
 * What one speaker says without a break stands under one name and portrait.
 * @param {readonly Block[]} blocks
 * @param {Direction} direction The story's.
 * @param {boolean} [opens] They begin the story.
 */
export function prose(blocks, direction, opens = false) {
  const first = opens && blocks.length > 1 && blocks.find(({ kind }) => kind === "paragraph");
  const drawn = (/** @type {Block} */ block) => blockOf(block, direction, block === first && takesDropCap(block));
  return runsBy(blocks, ({ speaker }) => JSON.stringify(speaker)).map((run) => {
    const [{ speaker }] = run;
    if (!speaker) return run.map(drawn);
    const name = h("bdi", null, speaker.name);
    return h(
      "div",
      { class: "speech", "data-tag": "div", "data-class": "speech", "data-speaker": speaker.name },
      speaker.portrait && picture(speaker.portrait, "portrait"),
      h(
        "div",
        null,
        speaker.name && h("div", { class: "speaker", "data-tag": "div", "data-class": "speaker" }, name),
        run.map(drawn),
      ),
    );
  });
}

/**
 * Spans within a line, as in a choice. A link cannot be followed from inside a button, so there it is only its words.
 * @param {readonly Span[]} spans
 * @param {{ links?: boolean, alone?: boolean }} [how] `alone` is for a picture that has its line to itself.
 * @returns {Child}
 */
export function inline(spans, { links = false, alone = false } = {}) {
  return runsBy(spans, ({ link }) => link ?? "").map((linked) => {
    const content = runsBy(linked, ({ classes = [] }) => classes.join(" ")).map((run) => {
      const [{ classes }] = run;
      const pieces = run.map((span) => pieceOf(span, alone));
      return classes?.length ? h("span", { "data-tag": "span", "data-class": classes }, pieces) : pieces;
    });
    const [{ link }] = linked;
    return links && link ? anchor(link, null, content) : content;
  });
}

/**
 * @param {Block} block
 * @param {Direction} direction
 * @param {boolean} hasDropCap
 */
function blockOf({ kind, spans, classes, isDrawing, passage }, direction, hasDropCap) {
  const [first] = spans;
  const authors = { "data-class": classes.length > 0 && classes, "data-passage": passage };
  if (kind === "rule") return h("hr", { "data-tag": "hr", ...authors });
  if (kind === "link") return first.link && offeredLink(first.link);
  const content = inline(spans, { links: true, alone: kind === "picture" });
  if (kind === "picture") return h("div", { class: "figure", ...authors }, content);
  const dir = isDrawing ? "ltr" : directionOfLine(wordsOf(spans), direction);
  const heading = kind === "heading" && headingOf(first);
  if (heading) return h(HEADINGS[Number(heading[1]) - 1], { dir, "data-tag": heading, ...authors }, content);
  return h(
    "p",
    { class: [hasDropCap && dir === "ltr" && "drop-cap", isDrawing && "drawing"], dir, "data-tag": "p", ...authors },
    content,
  );
}

/**
 * @param {Span} span
 * @param {boolean} alone
 * @returns {Child}
 */
function pieceOf(span, alone) {
  if (span.picture) return picture(span.picture, alone ? "alone" : "inline");
  if (span.kind !== "text") return h("br");
  const styles = (span.styles ?? []).map((name) => STYLES[name]);
  /** @type {(content: Child, style: (typeof styles)[number]) => Child} */
  const styled = (content, style) => (style ? h(style[0], { "data-tag": style[1] }, content) : content);
  return styles.reduceRight(styled, span.text);
}

/**
 * It shows where it leads.
 * @param {string} address
 */
function offeredLink(address) {
  const site = URL.canParse(address) ? new URL(address).host : address;
  return h("div", { class: "offer" }, anchor(address, "button", [icon("link"), t("Open {site}", { site })]));
}

/**
 * @param {string} address
 * @param {string | null} look
 * @param {Child} content
 */
function anchor(address, look, content) {
  if (!/^https:\/\//i.test(address)) return content;
  const away = { href: address, title: address, target: "_blank", rel: "noopener noreferrer" };
  return h("a", { ...away, class: look, "data-tag": !look && "a" }, content);
}

/**
 * @template Item
 * @param {readonly Item[]} items
 * @param {(item: Item) => string} keyOf
 */
function runsBy(items, keyOf) {
  /** @type {Item[][]} */
  const runs = [];
  for (const [index, item] of items.entries()) {
    if (index === 0 || keyOf(item) !== keyOf(items[index - 1])) runs.push([]);
    runs.at(-1)?.push(item);
  }
  return runs;
}
