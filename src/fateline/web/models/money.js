// Money, as a player reads and types it.

import { count } from "./text.js";

const AMOUNT = /^(\d{1,3}(?:[, ]\d{3})+|\d*)(?:[.,](\d{1,2})?)?$/;

/**
 * Such as `1,218.00` or `−0.05`.
 * @param {number} cents
 */
export function exactMoney(cents) {
  const part = Math.abs(cents) % 100;
  return `${cents < 0 ? "−" : ""}${count((Math.abs(cents) - part) / 100)}.${String(part).padStart(2, "0")}`;
}

/**
 * Without the cents when there are none.
 * @param {number} cents
 */
export function money(cents) {
  return exactMoney(cents).replace(/\.00$/, "");
}

/**
 * The cents in `1,250`, `12.5` or `12,50`, or null if that is no amount.
 * @param {string} typed
 */
export function centsIn(typed) {
  const [, whole = "", part = ""] = AMOUNT.exec(typed.trim()) ?? [];
  const cents = Number(whole.replace(/\D/g, "") + part.padEnd(2, "0"));
  return (whole || part) && Number.isSafeInteger(cents) ? cents : null;
}
