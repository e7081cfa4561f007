// Small pieces that the panel's tabs share.

import { button } from "../ui/controls.js";
import { h, svg } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/** @import { Child } from "../ui/dom.js" */
/** @import { Tools } from "./types.js" */

const PAGE = 150;

export function sourceIcon() {
  const d = "M8.5 7.5 4 12l4.5 4.5M15.5 7.5 20 12l-4.5 4.5";
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d }));
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {Tools} tools
 * @param {{ file: string, line?: number }} at
 */
export function nameOf(tools, { file, line }) {
  return tools.short(file) + (line ? `:${line}` : "");
}

/**
 * @param {Tools} tools
 * @param {{ file?: string, line?: number, column?: number }} at
 * @param {string} [label] Without one it is an icon.
 */
export function editorLink(tools, { file, line, column }, label) {
  const href = file && tools.editorUrl({ file, line, column });
  if (!href) return null;
  const name = `Open ${nameOf(tools, { file, line })} in your editor`;
  const look = label ? { class: "button small" } : { class: "button quiet small square", "aria-label": name };
  return h("a", { href, title: name, ...look }, icon("link"), label);
}

/**
 * `file:line`, which shows that line in the panel.
 * @param {Tools} tools
 * @param {{ file?: string, line?: number }} at
 */
export function placeButton(tools, { file, line }) {
  if (!file) return null;
  const name = nameOf(tools, { file, line });
  const onclick = () => line && tools.showSource({ file, line });
  return line ? h("button", { type: "button", class: "desk-place", onclick }, name) : h("code", null, name);
}

/** Keeps long lists short until more is asked for. */
export class Paging {
  /** @type {Map<string, number>} */
  #shown = new Map();

  /** @param {Tools} tools */
  constructor(tools) {
    this.tools = tools;
  }

  /**
   * @template Item
   * @param {string} name
   * @param {readonly Item[]} items
   * @param {(some: readonly Item[]) => Child} draw
   * @returns {Child}
   */
  of(name, items, draw) {
    const count = this.#shown.get(name) ?? PAGE;
    const onclick = () => (this.#shown.set(name, count * 3), this.tools.redraw());
    const label = `Show more (${(items.length - count).toLocaleString("en")} left)`;
    return [
      draw(items.slice(0, count)),
      items.length > count && button(label, { small: true, look: "quiet", onclick }),
    ];
  }
}
