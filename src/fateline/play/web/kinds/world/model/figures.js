/** Numbers and times, in words. */

/** @import {MeterView, WorldView} from "../../../types/world.js" */

const GROUPED = new Intl.NumberFormat("en");

/** @param {number} number */
export const count = (number) => GROUPED.format(number);

/** @param {number} number @param {string} noun */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** Such as `1,218.47` or `−0.05`. @param {number} cents */
export function money(cents) {
  const whole = Math.abs(cents);
  return `${cents < 0 ? "−" : ""}${count(Math.floor(whole / 100))}.${String(whole % 100).padStart(2, "0")}`;
}

/** Without the cents when there are none. @param {number} cents */
export const price = (cents) => money(cents).replace(/\.00$/, "");

/** @param {number} cents */
export const gain = (cents) => (cents < 0 ? "" : "+") + money(cents);

/** A typed amount such as `2`, `2.5` or `2,50` in cents, or null. @param {string} typed */
export function centsIn(typed) {
  const [, whole, part] = /^(\d{0,13})(?:[.,](\d{0,2}))?$/.exec(typed.trim()) ?? [];
  return whole || part ? Number(whole) * 100 + Number((part ?? "").padEnd(2, "0")) : null;
}

/** @param {MeterView} meter @param {number} value */
export function percentOf({ minimum, maximum }, value) {
  return Math.round((100 * (value - minimum)) / Math.max(1, maximum - minimum));
}

/** A bar for something of which more is better. @param {string} label @param {number} percent */
export function gauge(label, percent) {
  const tone = /** @type {"bad" | "warn" | "good"} */ (percent < 25 ? "bad" : percent < 50 ? "warn" : "good");
  return { label, value: percent, max: 100, text: `${percent}%`, tone };
}

/** A game that is over shows its last tick, and not the one that would follow. @param {WorldView} view */
export function calendar({ tick, scenario: { ticksPerDay, timeLimitTicks }, ending }) {
  const now = Math.max(0, tick - (ending ? 1 : 0));
  const minutes = Math.floor(((now % ticksPerDay) * 24 * 60) / ticksPerDay);
  return {
    day: Math.floor(now / ticksPerDay) + 1,
    days: timeLimitTicks === null ? null : Math.ceil(timeLimitTicks / ticksPerDay),
    time: [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0")).join(":"),
  };
}
