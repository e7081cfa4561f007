// Text files that go to and come from the player's disk.

import { button } from "./controls.js";
import { h } from "./dom.js";

/** @import { ButtonProps } from "./controls.js" */

/** Some browsers read the address only once the player has said where the file goes. */
const DOWNLOAD_MS = 60_000;

/**
 * @param {string} fileName
 * @param {string} text
 */
export function download(fileName, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

/**
 * @param {string} label
 * @param {(file: File) => unknown} onfile
 * @param {ButtonProps} [props]
 */
export function fileButton(label, onfile, props = {}) {
  /** @param {Event} event */
  const onchange = (event) => {
    const input = /** @type {HTMLInputElement} */ (event.currentTarget);
    const file = input.files?.[0];
    input.value = ""; // So that the same file can be chosen again.
    if (file) onfile(file);
  };
  /** @param {Event} event */
  const onclick = (event) => /** @type {Element} */ (event.currentTarget).parentNode?.querySelector("input")?.click();
  const input = h("input", { type: "file", hidden: true, onchange });
  return h("span", { key: label }, button(label, { icon: "upload", ...props, onclick }), input);
}

/**
 * Null if the file can't be read. Unlike `Blob.text`, a `FileReader` knows the UTF-16 that Windows editors may save.
 * @param {Blob} file
 * @returns {Promise<string | null>}
 */
export function textOf(file) {
  const reader = new FileReader();
  reader.readAsText(file);
  return new Promise((resolve) => (reader.onloadend = () => resolve(/** @type {string | null} */ (reader.result))));
}
