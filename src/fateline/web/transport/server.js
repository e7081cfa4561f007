// The server that served this page, as a backend.

import { GUEST_HEADER, ROUTES } from "./wire.js";

/** @import { Backend } from "../types/ports.js" */

const REPLY_MILLISECONDS = 20_000;
/** A save file may be megabytes. */
const FILE_MILLISECONDS = 180_000;
const FILES = new Set(["download_game", "download_save", "import_save"]);

/** @type {Backend} */
export const serverBackend = {
  solo: false,

  async request(name, { path = {}, query = {}, body }, guest) {
    const [method, pattern] = ROUTES[name];
    const filled = pattern.replace(/\{(\w+)\}/g, (_, part) => encodeURIComponent(Reflect.get(path, part)));
    const url = new URL(filled, window.location.origin);
    for (const [key, value] of Object.entries(query)) {
      if (value !== null && value !== undefined) url.searchParams.set(key, String(value));
    }
    return answerTo(
      method,
      url,
      body,
      guest ? { [GUEST_HEADER]: guest } : {},
      FILES.has(name) ? FILE_MILLISECONDS : undefined,
    );
  },

  host(token, method, path, body) {
    return answerTo(method, new URL(`/v1/games/${path}`, window.location.origin), body, {
      Authorization: `Bearer ${token}`,
    });
  },

  connect(url, handlers) {
    const socket = new WebSocket(new URL(url, window.location.origin.replace(/^http/, "ws")));
    socket.onopen = () => handlers.open();
    socket.onmessage = (event) => handlers.frame(JSON.parse(event.data));
    socket.onclose = (event) => handlers.close(event.code);
    return {
      send(frame) {
        if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(frame));
      },
      close() {
        socket.onopen = socket.onmessage = socket.onclose = null;
        socket.close();
      },
    };
  },
};

/**
 * @param {string} method
 * @param {URL} url
 * @param {object | undefined} body
 * @param {Record<string, string>} headers
 */
async function answerTo(method, url, body, headers, milliseconds = REPLY_MILLISECONDS) {
  const sent = body && { body: JSON.stringify(body), headers: { ...headers, "Content-Type": "application/json" } };
  const reply = await fetch(url, { method, signal: AbortSignal.timeout(milliseconds), headers, ...sent });
  const answer = await reply.json();
  if (!reply.ok && !answer?.error?.code) throw new Error(`Status ${reply.status} is not the service's answer.`);
  return { status: reply.status, body: answer };
}
