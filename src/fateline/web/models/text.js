// Formats numbers, times, names and prose.

const GROUPED = new Intl.NumberFormat("en");
const LIST = new Intl.ListFormat("en");
const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const THIS_YEAR = new Intl.DateTimeFormat([], { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
const OTHER_YEAR = new Intl.DateTimeFormat([], { dateStyle: "medium" });

/** @param {number} number */
export function count(number) {
  return GROUPED.format(number);
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function counted(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} bytes */
export function byteSize(bytes) {
  return bytes < 2 ** 20 ? `${count(Math.ceil(bytes / 2 ** 10))} KiB` : `${count(Math.round(bytes / 2 ** 20))} MiB`;
}

/** @param {readonly string[]} names */
export function listed(names) {
  return LIST.format(names);
}

const UNITS = /** @type {const} */ ([
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
]);

/**
 * Such as "3 minutes ago" or "in 7 days".
 * @param {string} time
 * @param {number} now
 */
export function relative(time, now) {
  const ahead = Date.parse(time) - now;
  const unit = UNITS.find(([, length]) => Math.abs(ahead) >= length);
  if (!unit) return "just now";
  return RELATIVE.format(Math.round(ahead / unit[1]), unit[0]);
}

/**
 * Such as "Mar 4, 9:15 PM", or the date alone if it is in another year.
 * @param {string} time
 * @param {number} now
 */
export function dateTime(time, now) {
  const date = new Date(time);
  return (date.getFullYear() === new Date(now).getFullYear() ? THIS_YEAR : OTHER_YEAR).format(date);
}

/** @param {string} time */
export function clockTime(time) {
  return new Date(time).toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });
}

/**
 * A language's name for itself.
 * @param {string} locale
 */
export function languageName(locale) {
  const tag = locale.replaceAll("_", "-");
  try {
    return new Intl.DisplayNames([tag], { type: "language" }).of(tag) ?? locale;
  } catch {
    return locale;
  }
}

/**
 * A number that is always the same for the same text.
 * @param {string} text
 */
export function hashOf(text) {
  let hash = 2166136261;
  for (const letter of text) hash = Math.imul(hash ^ (letter.codePointAt(0) ?? 0), 16777619);
  return (hash ^ (hash >>> 15)) >>> 0;
}

const BEFORE = String.raw`(?<=^|[\s—–“]|(?:^|\s)[(\[])`;
const AFTER = String.raw`(?=$|[\s.,;:!?…—–)\]”])`;
const DOUBLE = new RegExp(String.raw`${BEFORE}"(?=\S)([^"]*)(?:"${AFTER}|$)`, "gu");
const SINGLE = new RegExp(String.raw`${BEFORE}'(?=\S)([^']*)'${AFTER}`, "gu");

/**
 * Makes straight quotes curly where they clearly enclose speech or are apostrophes. Others are left alone.
 * @param {string} text
 */
export function typeset(text) {
  return text
    .replace(DOUBLE, (whole, inner) => `“${inner}${whole.length > inner.length + 1 ? "”" : ""}`)
    .replace(/(?<=\p{L})'(?=\p{L})/gu, "’")
    .replace(SINGLE, "‘$1’")
    .replace(/(?<=\p{L})'(?=$|[\s.,;:!?”])/gu, "’");
}
