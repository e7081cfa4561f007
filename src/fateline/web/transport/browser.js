// A browser's address bar, storage, tabs and clock, as ports.

/** @import { Navigation, Preferences, Tab, Timers } from "../types/ports.js" */

/**
 * For a server that answers every address with the page.
 * @param {Window} window
 */
export function pathNavigation(window) {
  const current = () => window.location.pathname + window.location.hash;
  return navigation(window, current, (address) => window.location.origin + address);
}

/**
 * For a page that is one file, wherever it is put.
 * @param {Window} window
 */
export function hashNavigation(window) {
  const current = () => window.location.hash.slice(1) || "/";
  return navigation(window, current, (address) => `${window.location.href.split("#")[0]}#${address}`);
}

/**
 * @param {Window} window
 * @param {Navigation["current"]} current
 * @param {Navigation["url"]} url
 * @returns {Navigation}
 */
function navigation(window, current, url) {
  return {
    current,
    url,
    set: (address, how) => window.history[how === "push" ? "pushState" : "replaceState"](null, "", url(address)),
    listen: (listener) => window.addEventListener("popstate", () => listener()),
  };
}

/**
 * Where storage is full or forbidden, a choice lasts as long as the page.
 * @param {Window} window
 * @param {"localStorage" | "sessionStorage"} storage
 * @returns {Preferences}
 */
export function storedPreferences(window, storage = "localStorage") {
  /** @type {Map<string, string | null>} */
  const unstored = new Map();
  return {
    get(key) {
      try {
        return unstored.has(key) ? (unstored.get(key) ?? null) : window[storage].getItem(`fateline.${key}`);
      } catch {
        return null;
      }
    },
    set(key, value) {
      try {
        if (value === null) window[storage].removeItem(`fateline.${key}`);
        else window[storage].setItem(`fateline.${key}`, value);
        unstored.delete(key);
      } catch {
        unstored.set(key, value);
      }
    },
  };
}

/**
 * @param {Window} window
 * @returns {Tab}
 */
export function browserTab(window) {
  const channel = new BroadcastChannel("fateline.guest");
  return {
    notes: storedPreferences(window, "sessionStorage"),
    tell: (guest) => channel.postMessage(guest),
    listen: (listener) => channel.addEventListener("message", ({ data }) => listener(data)),
  };
}

/** @type {Timers} */
export const realTimers = {
  now: () => performance.now(),
  random: () => Math.random(),
  after(milliseconds, run) {
    const timer = setTimeout(run, milliseconds);
    return () => clearTimeout(timer);
  },
};
