// Places in the source: their names, what an author types for one, and the address that opens an editor there.

/** @import { Place, WatchedGame } from "./types.js" */

export const EDITORS = [
  { label: "Visual Studio Code", value: "vscode://file{path}:{line}:{column}" },
  { label: "VSCodium", value: "vscodium://file{path}:{line}:{column}" },
  { label: "Cursor", value: "cursor://file{path}:{line}:{column}" },
  { label: "Zed", value: "zed://file{path}:{line}:{column}" },
  { label: "IntelliJ IDEA", value: "idea://open?file={file}&line={line}" },
];

const ON_WINDOWS = /^([a-z]:[\\/]|\\\\)/i;
const OPENS_A_PROGRAM = /^(?!(javascript|data|blob|vbscript):)[a-z][a-z\d+.-]*:/i;

/**
 * Null if the template is not an address that names a file.
 * @param {string} template `{path}` is the file as a URL's path, and `{file}` as the value of a parameter.
 * @param {{ file: string, line?: number, column?: number }} at
 */
export function editorUrl(template, { file, line = 1, column = 1 }) {
  if (!OPENS_A_PROGRAM.test(template) || !/\{(path|file)\}/.test(template)) return null;
  const plain = file.replace(/^\\\\\?\\UNC\\/, "\\\\").replace(/^\\\\\?\\/, "");
  const steps = plain.split(ON_WINDOWS.test(plain) ? /[\\/]/ : "/");
  const drive = /^[a-z]:$/i.test(steps[0]) ? `/${steps.shift()}/` : "";
  const path = drive + steps.map(encodeURIComponent).join("/");
  /** @type {Record<string, string | number>} */
  const parts = { path, file: encodeURIComponent(plain), line, column };
  return template.replace(/\{(path|file|line|column)\}/g, (_, name) => String(parts[name]));
}

/**
 * @param {string} file
 * @param {string} folder
 */
export function shortName(file, folder) {
  const below = folder && file.startsWith(folder) ? file.slice(folder.replace(/[\\/]$/, "").length) : "";
  const name = /^[\\/]/.test(below) ? below.slice(1) : file;
  return ON_WINDOWS.test(file) ? name.replaceAll("\\", "/") : name;
}

/**
 * The sections that a name may mean: by their whole name, in any letter case, or else by its end, as in a divert.
 * @param {string} typed
 * @param {WatchedGame} game
 */
export function sectionsNamed(typed, { sections }) {
  const name = typed.trim().replace(/^->\s*/, "");
  /** @type {((whole: string) => boolean)[]} */
  const tests = [
    (whole) => whole === name,
    (whole) => plain(whole) === plain(name),
    (whole) => [".", ":"].some((mark) => plain(whole).endsWith(mark + plain(name))),
  ];
  return tests.map((fits) => (sections ?? []).filter((each) => fits(each.name))).find((some) => some.length) ?? [];
}

/**
 * The place of `file:line`, or of a line of the main file.
 * @param {string} typed
 * @param {WatchedGame} game
 * @returns {Place | null}
 */
export function placeOf(typed, { files }) {
  const [, ending, line] = /^(?:(.+?):)?([1-9]\d{0,8})(?::\d+)?$/.exec(typed.trim()) ?? [];
  const file = ending ? files.find((each) => `/${plain(each)}`.endsWith(`/${plain(ending)}`)) : files[0];
  return line && file ? { file, line: Number(line) } : null;
}

/**
 * The number that a line has after an edit: that of the nearest with the same text, or else its old one.
 * @param {number} line
 * @param {readonly string[]} before
 * @param {readonly string[]} after
 */
export function movedTo(line, before, after) {
  const text = before[line - 1];
  for (let distance = 0; text?.trim() && distance <= Math.max(line, after.length); distance++)
    for (const near of [line + distance, line - distance]) if (after[near - 1] === text) return near;
  return Math.min(line, after.length);
}

/** @param {string} text */
function plain(text) {
  return text.normalize().toLowerCase().replaceAll("\\", "/");
}
