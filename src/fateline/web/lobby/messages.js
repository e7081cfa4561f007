// Pages that only show a message: errors, the loading page, and the welcome for an invited player.

import { button } from "../ui/controls.js";
import { h, svg } from "../ui/dom.js";
import { nameForm } from "./identity.js";

/** @import { App, Page } from "../app.js" */
/** @import { Ports } from "../types/ports.js" */
/** @import { Person } from "../types/protocol.js" */
/** @import { Child } from "../ui/dom.js" */

const SLOW = 3000;

/** @type {Record<string, { title: string, text?: string, final?: boolean }>} */
const MESSAGES = {
  nowhere: { title: "There is nothing here", text: "The address may be mistyped.", final: true },
  not_found: {
    title: "You have no seat at this table",
    text: "To play with someone, ask them for an invitation. A table's own address lets nobody in.",
    final: true,
  },
  removed: { title: "You are no longer at this table", text: "Its host can invite you again.", final: true },
  signed_out: { title: "You have been signed out", text: "You can go on as a new guest.", final: true },
  unauthenticated: { title: "You are not signed in", text: "Fateline needs a cookie to know your games." },
  invalid_invite: { title: "You could not join", final: true },
  unreachable: {
    title: "The server is not answering",
    text: "Every move you have made is stored, and this page keeps trying.",
  },
  broken: { title: "This page did not load", text: "Check your connection, and load it again.", final: true },
};

/**
 * @param {Pick<App, "linkTo" | "reopen">} app
 * @param {string} code
 * @param {string} [message]
 * @returns {Page}
 */
export function messagePage(app, code, message = "") {
  const { title, text = message, final } = MESSAGES[code] ?? { title: "That did not work" };
  const again = !final && button("Try again", { look: "primary", onclick: () => app.reopen() });
  const shelf = h("a", { class: "button", ...app.linkTo("/") }, "Go to the shelf");
  return layout(title, text, "M2 30c22 0 30-4 38-14s-12-18-12-4 22 22 36 14M80 24c12-8 22 6 38 4", [
    h("div", { class: "row" }, again, shelf),
  ]);
}

/**
 * Stands in for a page that is slow to open, and after a while says why.
 * @param {Pick<Ports, "backend" | "timers">} ports
 * @returns {Page}
 */
export function waitingPage({ backend, timers }) {
  const why = h("p", { class: "muted", role: "status" });
  const explain = () => backend.solo || why.append("The server has not answered yet. Still trying.");
  const element = h("main", { class: "message-page" }, h("p", { class: "waiting" }, "Opening…"), why);
  let cancel = () => {};
  return { element, title: "Fateline", start: () => (cancel = timers.after(SLOW, explain)), destroy: () => cancel() };
}

/**
 * Asks a newcomer's name, and then opens the invitation's address again.
 * @param {App} app
 * @param {Person} me
 * @returns {Page}
 */
export function invitationPage(app, me) {
  const asking = nameForm(app, me, "Join", () => app.reopen());
  const text = "Someone has kept you a seat at their table.";
  const page = layout("You are invited", text, "M2 30c24 0 46 4 58-6s8-18 0-18-12 8 0 18 34 6 58 6", asking);
  return { ...page, start: () => asking.querySelector("input")?.focus() };
}

/**
 * @param {string} title
 * @param {string} text
 * @param {string} decoration The path that is drawn above the title.
 * @param {Child} controls
 */
function layout(title, text, decoration, controls) {
  const element = h(
    "main",
    { class: "message-page" },
    svg("svg", { viewBox: "0 0 120 40", "aria-hidden": true }, svg("path", { d: decoration })),
    h("h1", { tabindex: -1 }, title),
    h("p", { class: "muted" }, text),
    controls,
  );
  return { element, title };
}
