// A player's progress in a game, shown on the shelf and at the table: endings and achievements.

import { typeset } from "../models/text.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { t, tn } from "../ui/words.js";

/** @import { Achievement, CampaignSummary, Progress } from "../types/protocol.js" */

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
  const words = discovered
    ? tn("{found} of {n} ending", "{found} of {n} endings", total, { found: discovered })
    : tn("{n} ending", "{n} endings", total);
  return h("span", { class: "endings" }, dots.length > 0 && h("span", { class: "ending-dots" }, dots), words);
}

/**
 * The endings found, by name. The rest are counted, never named.
 * @param {Pick<CampaignSummary, "progress" | "endings">} campaign
 */
export function endingList({ progress, endings = [] }) {
  const items = endings.map(({ id, name }) => h("li", { key: id, dir: "auto" }, typeset(name)));
  return [
    endingsFound(progress),
    items.length > 0 && h("ul", { class: "ending-names", "aria-label": t("Endings found") }, items),
  ];
}

/**
 * @param {readonly Achievement[]} earned
 * @param {number} [total] Those not yet earned are counted, never named.
 */
export function achievementList(earned, total = 0) {
  const items = earned.map(({ id, name, description }) =>
    h(
      "li",
      { key: id },
      icon("star"),
      h("div", { dir: "auto" }, h("strong", null, name), h("small", null, description)),
    ),
  );
  const left = total - earned.length;
  return [
    items.length > 0 && h("ul", { class: "achievements" }, items),
    left > 0 &&
      h(
        "small",
        null,
        earned.length ? tn("{n} more to find.", "{n} more to find.", left) : tn("{n} to find.", "{n} to find.", left),
      ),
  ];
}
