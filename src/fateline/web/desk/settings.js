// The panel's settings: which editor its links open, and whether this browser stays the author's.

import { button, field, select } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { EDITORS, editorUrl } from "./places.js";

/** @import { Preferences } from "../types/ports.js" */

const EDITOR = "desk.editor";
const OTHER = { label: "Another…", value: "" };

/** @param {Preferences} preferences */
export function editorOf(preferences) {
  return preferences.get(EDITOR) ?? EDITORS[0].value;
}

/**
 * @param {Preferences} preferences
 * @param {{ changed(): void, forget(): void }} on
 */
export function openSettings(preferences, on) {
  let isOther = !EDITORS.some(({ value }) => value === editorOf(preferences));
  /** @param {string} template */
  const keep = (template) => {
    preferences.set(EDITOR, template);
    dialog.redraw();
    on.changed();
  };
  /** @param {string} value */
  const onselect = (value) => {
    isOther = value === OTHER.value;
    keep(value || editorOf(preferences));
  };
  /** @param {Event} event */
  const oninput = (event) => keep(/** @type {HTMLInputElement} */ (event.currentTarget).value.trim());
  const dialog = openDialog({ title: "Panel settings" }, () => {
    const template = editorOf(preferences);
    const isSound = editorUrl(template, { file: "/" }) !== null;
    const box = h("input", { value: template, spellcheck: "false", "aria-invalid": !isSound, oninput });
    const hint = "An address with {path}, or {file} after a question mark. It may also have {line} and {column}.";
    return h(
      "div",
      { class: "stack", lang: "en", dir: "ltr", style: { "--gap": "var(--space-4)" } },
      field("Editor", select({ options: [...EDITORS, OTHER], selected: isOther ? OTHER.value : template, onselect })),
      isOther && field("Address", box, hint),
      h("small", null, "Anyone who uses this browser has the panel, until it forgets the key."),
      h("div", null, button("Forget the key", { icon: "key", onclick: () => (dialog.close(), on.forget()) })),
    );
  });
}
