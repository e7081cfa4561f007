// A player's progress in a game, shown on the shelf and at the table: endings, achievements and saves.

import { counted, relative } from "../models/text.js";
import { button, empty, iconButton, notice } from "../ui/controls.js";
import { confirm } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/** @import { App } from "../app.js" */
/** @import { Achievement, Progress, SaveSummary, WatchNotice } from "../types/protocol.js" */

const MAX_DOTS = 12;

/**
 * A dot for each ending, filled once it is found.
 * @param {Progress | null | undefined} progress
 */
export function endingsFound(progress) {
  if (!progress?.total) return null;
  const { discovered, total } = progress;
  const dots = Array.from({ length: total > MAX_DOTS ? 0 : total }, (_, index) =>
    h("i", { class: [index < discovered && "found"] }),
  );
  const words = discovered ? `${discovered} of ${counted(total, "ending")}` : counted(total, "ending");
  return h("span", { class: "endings" }, dots.length > 0 && h("span", { class: "ending-dots" }, dots), words);
}

/**
 * @param {readonly Achievement[]} earned
 * @param {number} [total] Those not yet earned are counted, never named.
 */
export function achievementList(earned, total = 0) {
  const items = earned.map(({ id, name, description }) =>
    h("li", { key: id }, icon("star"), h("div", null, h("strong", null, name), h("small", null, description))),
  );
  const left = total - earned.length;
  return [
    items.length > 0 && h("ul", { class: "achievements" }, items),
    left > 0 && h("small", null, `${earned.length ? `${left} more` : left} to find.`),
  ];
}

/**
 * @param {readonly SaveSummary[]} saves
 * @param {{ load(save: SaveSummary): void, remove(save: SaveSummary): void }} on
 */
export function saveList(saves, on) {
  if (saves.length === 0) return empty("No saves yet. Every move is stored anyway: a save is a place to come back to.");
  const items = saves.map((save) => {
    const name = nameOf(save);
    const when = `${relative(save.savedAt, Date.now())} · after ${counted(save.moveCount, "move")}`;
    return h(
      "li",
      { key: save.saveId },
      h("div", { class: "grow" }, h("strong", null, name), h("small", null, when)),
      button("Load", { small: true, "aria-label": `Load ${name}`, onclick: () => on.load(save) }),
      iconButton("trash", `Delete ${name}`, { small: true, onclick: () => on.remove(save) }),
    );
  });
  return h("ul", { class: "list" }, items);
}

/**
 * Asks first, and says whether the save is gone.
 * @param {App} app
 * @param {SaveSummary} save
 */
export async function deleteSave(app, save) {
  const question = { title: `Delete “${nameOf(save)}”?`, text: "It can't be brought back.", verb: "Delete" };
  if (!(await confirm({ ...question, danger: true }))) return false;
  return Boolean(await app.ask("delete_save", { path: { save: save.saveId }, query: { savedAt: save.savedAt } }));
}

/**
 * The faults of the last build under `--watch`, if it had any.
 * @param {WatchNotice | null} watch
 */
export function buildFaults(watch) {
  if (!watch?.faulty) return null;
  const heading = h("strong", null, "The source has a fault.");
  const faults = notice("bad", "alert", heading, h("pre", { tabindex: 0 }, watch.message));
  return h("div", { class: "faults", role: "alert", key: "faults" }, faults);
}

/** @param {SaveSummary} save */
function nameOf(save) {
  return save.name ?? "Unnamed save";
}
