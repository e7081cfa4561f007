// What a player may choose for this browser: theme, text size and the games' language.

import { languageName } from "../models/text.js";
import { field, segmented, select } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";

/** @import { App } from "../app.js" */
/** @import { Preferences } from "../types/ports.js" */
/** @import { Child } from "../ui/dom.js" */

const APPEARANCE = [
  { key: "theme", label: "Theme", options: { "": "Automatic", light: "Light", dark: "Dark" } },
  { key: "textSize", label: "Text size", options: { small: "Small", "": "Medium", large: "Large" } },
];

/** @param {Preferences} preferences */
export function applyAppearance(preferences) {
  document.documentElement.dataset.theme = preferences.get("theme") ?? "";
  document.documentElement.dataset.textSize = preferences.get("textSize") ?? "";
}

/**
 * @param {App} app
 * @param {readonly string[]} locales Those on offer here.
 * @param {() => Child} [more] What the page adds.
 */
export function openSettings(app, locales, more) {
  const { preferences } = app.ports;
  return openDialog({ title: "Settings" }, ({ redraw }) => {
    const looks = APPEARANCE.map(({ key, label, options }) => {
      /** @param {string} value */
      const onselect = (value) => {
        preferences.set(key, value || null);
        applyAppearance(preferences);
        redraw();
      };
      const choices = Object.entries(options).map(([value, label]) => ({ value, label }));
      const control = segmented({ label, options: choices, selected: preferences.get(key) ?? "", onselect });
      return h("div", { class: "field" }, h("span", null, label), control);
    });
    const language = languagePicker(app, locales);
    return [looks, language && field("Language of the games", language), more?.()];
  });
}

/**
 * Null if there is nothing to choose from.
 * @param {App} app
 * @param {readonly string[]} locales
 */
function languagePicker(app, locales) {
  const selected = app.api.locale ?? "";
  const offered = [...new Set([...locales, selected])].filter(Boolean);
  if (offered.length === 0) return null;
  const options = [
    { value: "", label: "As written" },
    ...offered.map((value) => ({ value, label: languageName(value) })),
  ];
  /** @param {string} locale */
  const onselect = (locale) => {
    app.ports.preferences.set("locale", locale || null);
    app.reopen();
  };
  return select({ options, selected, onselect });
}
