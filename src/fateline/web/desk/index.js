// Admits a browser as the author's, by the key in its address or its storage, or by an editor's ticket.

import { loadStylesheet } from "../ui/dom.js";
import { toast } from "../ui/toast.js";
import { Panel } from "./panel.js";
import { Link, redeem } from "./transport/link.js";

/** @import { Desk, Ports } from "../types/ports.js" */

const KEY = "author";

/**
 * Undefined if the server takes no key of this browser's. A wrong key in a link never replaces a right one.
 * @param {Ports} ports
 * @param {{ key: string | null, ticket: string | null } | null} pass What the page's address had.
 * @returns {Promise<Desk | undefined>}
 */
export async function openDesk(ports, pass) {
  const { preferences } = ports;
  const styled = loadStylesheet(new URL("./desk.css", import.meta.url));
  const admission = pass?.ticket ? await redeem(pass.ticket) : null;
  for (const key of new Set([admission?.key, pass?.key, preferences.get(KEY)])) {
    const panel = key && (await admitted(ports, key));
    if (!panel) continue;
    preferences.set(KEY, key);
    if (pass) panel.arriveAt(admission?.destination ?? null);
    await styled;
    return panel;
  }
  preferences.set(KEY, null);
  const detail = pass?.ticket ? "Ask your editor again." : "Open the address that fateline serve --watch printed.";
  toast(pass?.ticket ? "That link has been used." : "That is not the author’s key.", { tone: "warn", detail });
  return undefined;
}

/**
 * @param {Ports} ports
 * @param {string} key
 * @returns {Promise<Panel | null>}
 */
function admitted(ports, key) {
  const link = new Link(key, ports.timers);
  /** @type {Panel | null} */
  let panel = null;
  const forget = () => {
    ports.preferences.set(KEY, null);
    link.close();
    panel?.remove();
  };
  return new Promise((resolve) =>
    link.listen({
      frame(frame) {
        if (panel) panel.receive(frame);
        else if (frame.type === "status") resolve((panel = new Panel(ports, link, frame, forget)));
      },
      lost: () => panel?.disconnected(),
      refused: () => (panel ? panel.remove() : resolve(null)),
    }),
  );
}
