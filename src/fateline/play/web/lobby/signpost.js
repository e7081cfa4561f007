// The page that stands where another can't be shown.

import { button } from "../ui/controls.js";
import { h, svg } from "../ui/dom.js";

/** @import { App, Page } from "../app.js" */

/** @type {Record<string, { title: string, text?: string, final?: boolean }>} */
const SIGNS = {
  nowhere: { title: "There is nothing here", text: "The address may be mistyped.", final: true },
  not_found: {
    title: "You have no seat at this table",
    text: "To play with someone, ask them for an invitation. A table's own address lets nobody in.",
    final: true,
  },
  removed: { title: "You are no longer at this table", text: "Its host can invite you again.", final: true },
  signed_out: { title: "You have been signed out", text: "You can go on as a new guest.", final: true },
  invalid_invite: { title: "That invitation is no good", final: true },
  unreachable: { title: "The server is not answering", text: "Every move you have made is stored." },
  broken: { title: "This page did not load", text: "Check your connection, and load it again.", final: true },
};

/**
 * @param {Pick<App, "linkTo" | "reopen">} app
 * @param {string} code
 * @param {string} [message]
 * @returns {Page}
 */
export function signpost(app, code, message = "") {
  const { title, text = message, final } = SIGNS[code] ?? { title: "That did not work" };
  const thread = svg("path", { d: "M2 30c22 0 30-4 38-14s-12-18-12-4 22 22 36 14M80 24c12-8 22 6 38 4" });
  const element = h(
    "main",
    { class: "signpost" },
    svg("svg", { viewBox: "0 0 120 40", "aria-hidden": true }, thread),
    h("h1", { tabindex: -1 }, title),
    h("p", { class: "muted" }, text),
    h(
      "div",
      { class: "row" },
      !final && button("Try again", { look: "primary", onclick: () => app.reopen() }),
      h("a", { class: "button", ...app.linkTo("/") }, "Go to the shelf"),
    ),
  );
  return { element, title };
}
