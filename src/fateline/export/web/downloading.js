// Fetches an export's parts, checks them, and unpacks them.

import { unzip } from "./unzip.js";

/**
 * @typedef {import("./unzip.js").Bytes} Bytes
 * @typedef {{url: string, size: number, sha256: string, path: string}} Part
 *   `path` is where it goes in Python's file system. One that ends in a slash takes the contents of a zip.
 */

const STALL_TIMEOUT_MS = 60_000;

/** Why the game can't start, in words for the player. */
export class StartFailure extends Error {}

/**
 * @param {Part[]} parts
 * @param {(loaded: number) => void} onProgress
 * @returns {Promise<Map<string, Bytes>>}
 */
export async function download(parts, onProgress) {
  let loaded = 0;
  const count = (/** @type {number} */ more) => onProgress((loaded += more));
  const unpacked = parts.map(async (part) => {
    const bytes = await checked(part, count);
    /** @type {[string, Bytes][]} */
    const files = part.path.endsWith("/") ? await unzip(bytes) : [["", bytes]];
    return files.map(([name, data]) => /** @type {const} */ ([part.path + name, data]));
  });
  return new Map((await Promise.all(unpacked)).flat());
}

/** @param {Part} part @param {(more: number) => void} count */
async function checked(part, count) {
  const { host, pathname } = new URL(part.url);
  const name = `${pathname.split("/").at(-1)} from ${host}`;
  // A browser may have cached a bad copy, which it would go on giving.
  for (const cache of /** @type {const} */ (["default", "reload"])) {
    let counted = 0;
    const bytes = await fetched(part.url, cache, (more) => {
      counted += more;
      count(more);
    }).catch((/** @type {unknown} */ error) => {
      const cause = error instanceof StartFailure ? error.message : "Check your connection.";
      throw new StartFailure(`Could not download ${name}. ${cause}`);
    });
    if (bytes.length === part.size && (await hasHash(bytes, part.sha256))) return bytes;
    count(-counted);
  }
  throw new StartFailure(`${name} is not the file that this game was made with.`);
}

/** @param {string} url @param {RequestCache} cache @param {(more: number) => void} count */
async function fetched(url, cache, count) {
  const stalled = new AbortController();
  let timer = setTimeout(() => stalled.abort(), STALL_TIMEOUT_MS);
  try {
    const response = await fetch(url, { cache, priority: "low", signal: stalled.signal });
    if (!response.ok || !response.body) throw new StartFailure(`The site answered ${response.status}.`);
    const reader = response.body.getReader();
    const chunks = [];
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      clearTimeout(timer);
      timer = setTimeout(() => stalled.abort(), STALL_TIMEOUT_MS);
      chunks.push(read.value);
      count(read.value.length);
    }
    const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
    chunks.reduce((at, chunk) => (bytes.set(chunk, at), at + chunk.length), 0);
    return bytes;
  } finally {
    clearTimeout(timer);
  }
}

/** @param {Bytes} bytes @param {string} sha256 */
async function hasHash(bytes, sha256) {
  if (!crypto.subtle) return true; // A page on plain HTTP has none, and could itself have been changed on the way.
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("") === sha256;
}
