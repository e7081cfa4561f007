// The pieces of a story's page.

import { achievementList, endingsFound } from "../../../web/lobby/progress.js";
import { button, form, meter } from "../../../web/ui/controls.js";
import { h, render, reusing, svg } from "../../../web/ui/dom.js";
import { icon } from "../../../web/ui/icons.js";
import { t, tn } from "../../../web/ui/words.js";
import { classesOf, cuesOf, spansOf, typesetSpans, wordsOf } from "./model/blocks.js";
import { directionOfLine } from "./model/direction.js";
import { inline, prose } from "./prose.js";

/** @import { Direction } from "./model/direction.js" */
/** @import { StatRow } from "./model/stats.js" */
/** @import { Turn } from "./model/turns.js" */
/** @import { Action, CampaignSummary, Move, Span } from "../../../web/types/protocol.js" */
/** @import { ScreenState } from "../../../web/types/screen.js" */
/** @import { Ending } from "./view.js" */
/** @import { Child } from "../../../web/ui/dom.js" */

/**
 * @param {CampaignSummary} campaign
 * @param {Direction} direction
 */
export function titlePage({ title, author, contentNotice, coverUrl, coverAlt = "" }, direction) {
  const byline = { class: "byline", dir: "auto", "data-tag": "h2", "data-class": "byline" };
  return h(
    "div",
    { class: "title-page", key: "title", "data-tag": "div", "data-class": "header" },
    coverUrl && h("div", { class: "frontispiece" }, h("img", { src: coverUrl, alt: coverAlt, "data-class": "cover" })),
    h("h2", { dir: directionOfLine(title, direction), "data-tag": "h1" }, title),
    author && h("p", byline, t("by {author}", { author })),
    ornament(),
    contentNotice && h("small", { dir: "auto" }, t("Content notice: {text}", { text: contentNotice })),
  );
}

/**
 * @param {Turn} turn
 * @param {{ current: boolean, cleared: boolean, direction: Direction, goBack: ((to: number) => void) | null }} how
 *   A turn that has `cleared` the page shows only what came after that.
 * @param {Child} [after]
 */
export function turnOf(turn, { current, cleared, direction, goBack }, after) {
  const { actionCount, move, label, labelClasses, notes, backTo } = turn;
  const again = goBack && backTo !== null && (() => goBack(backTo));
  return h(
    "div",
    {
      class: ["turn", current && "current", move === 0 ? "opening" : cleared && "cleared"],
      key: actionCount,
      "data-turn": actionCount,
    },
    move > 0 &&
      !cleared &&
      h(
        "div",
        { class: "chosen", key: "chosen" },
        h("p", { "data-class": ["chosen", ...labelClasses] }, label && line(label, direction)),
        again && button(t("Choose again"), { look: "quiet", small: true, icon: "undo", onclick: again }),
      ),
    h(
      "div",
      { class: "prose", tabindex: -1 },
      prose((cleared && turn.afterClear) || turn.blocks, direction, move === 0),
      notes.map((text) => h("p", { class: "aside", dir: directionOfLine(text, direction), "data-tag": "p" }, text)),
    ),
    after,
  );
}

/**
 * A label, which keeps to the story's side of the page whatever its own direction.
 * @param {readonly Span[]} spans
 * @param {Direction} direction
 */
function line(spans, direction) {
  return h("span", { dir: directionOfLine(wordsOf(spans), direction) }, inline(spans));
}

/**
 * A locked choice can still take the focus, so that its reason can be heard.
 * @param {readonly Action[]} actions
 * @param {{ enabled: boolean, isNew?: boolean, pendingId: string | null, direction: Direction,
 *   choose(action: Action, params?: Move["params"]): void, beside?: (actionId: string) => Child }} how
 */
export function choiceList(actions, { enabled, isNew = false, pendingId, direction, choose, beside }) {
  const items = actions.map((action, index) => {
    const { id, available, input } = action;
    const shortcut = index < 9 ? String(index + 1) : null;
    const mark = h("span", { class: "choice-mark", "aria-hidden": true }, available ? index + 1 : icon("lock"));
    const isUnclickable = cuesOf(action.cues, "unclickable").length > 0;
    const standsFor = available ? { "data-tag": "a" } : { "data-tag": "span", "data-class": "unclickable" };
    const words = line(typesetSpans(spansOf(action.label, action.spans)), direction);
    const label = h("span", { class: "choice-label", ...standsFor }, words);
    const authors = { "data-tag": "p", "data-class": ["choice", ...classesOf(action.cues)] };
    const classes = ["choice", !available && "locked", id === pendingId && "pending"];
    if (input && available && enabled) {
      /** @param {Record<string, string>} fields */
      const submit = ({ answer }) => choose(action, answer.trim() ? { [input.param]: answer.trim() } : undefined);
      const limits = { maxlength: input.maxLength, placeholder: input.default, autocomplete: "off" };
      const box = h("input", { name: "answer", dir: "auto", "aria-keyshortcuts": shortcut, ...limits });
      const go = button(t("Go on"), { type: "submit", look: "primary", "aria-disabled": isNew });
      const asking = { class: [...classes, "asking"], "data-choice": id, ...authors };
      return h("li", { key: id }, form(asking, submit, mark, h("label", null, label, box), go), beside?.(id));
    }
    const why = line(typesetSpans(spansOf(action.reason ?? "", action.reasonSpans)), direction);
    const reason =
      !available && !isUnclickable && h("small", null, h("span", { class: "unseen" }, t("Locked:"), " "), why);
    const open = available && enabled;
    // The second click of a double click would land on the next scene's choice.
    const onclick = (/** @type {MouseEvent} */ event) => open && event.detail < 2 && choose(action);
    const state = { "aria-disabled": !open || isNew, "aria-keyshortcuts": shortcut, "data-choice": open && id };
    const props = { type: "button", class: classes, ...state, ...authors, onclick };
    return h("li", { key: id }, h("button", props, mark, h("span", null, label, reason)), beside?.(id));
  });
  return h("ol", { class: "choices", "aria-label": t("Choices") }, items);
}

/**
 * @param {Ending | null | undefined} ending
 * @param {ScreenState} screenState
 * @param {{ restart(): void, undo: (() => void) | null, leave(): void }} on
 */
export function theEnd(ending, { campaign, snapshot, canRestart, role }, on) {
  const verdict = { win: t("You win."), loss: t("You lose."), neutral: "" }[ending?.outcome ?? "neutral"];
  return h(
    "section",
    { class: "the-end", dir: "auto" },
    ornament(),
    h("h2", null, t("The End")),
    verdict && h("p", { class: "verdict" }, verdict),
    role === "owner" && endingsFound(campaign?.progress),
    achievementList(snapshot.achievements),
    h(
      "div",
      { class: "row" },
      canRestart && button(t("Play again"), { look: "primary", icon: "restart", onclick: on.restart }),
      on.undo && button(t("Take back the last choice"), { icon: "undo", onclick: on.undo }),
      button(t("Back to the shelf"), { look: "quiet", onclick: on.leave }),
    ),
  );
}

/** @param {readonly StatRow[]} rows */
export function statList(rows) {
  const drawn = rows.map(({ key, label, text, change, bar, items }) => {
    if (items?.length) return h("li", { key }, inventory(label, items));
    // More is not always better, so a change has one colour whichever way it goes.
    const note = change && h("bdi", { class: "change" }, change);
    const value = h("span", { class: "meter-value" }, h("bdi", null, text), note);
    const plain = h("div", { class: "meter" }, h("span", { class: "meter-label" }, label), value);
    return h("li", { key }, bar ? meter({ label, text, note, ...bar }) : plain);
  });
  return h("ul", { class: "stats", "aria-label": t("Stats"), tabindex: 0 }, drawn);
}

/**
 * @param {string} label
 * @param {NonNullable<StatRow["items"]>} items
 */
function inventory(label, items) {
  const drawn = items.map(({ name, isNew }) => h("li", { key: name, class: [isNew && "new"], dir: "auto" }, name));
  return h(
    "div",
    { class: "inventory" },
    h("span", { class: "meter-label", "aria-hidden": true }, label),
    h("ul", { "aria-label": label }, drawn),
  );
}

/**
 * If the first turns are not loaded, it begins by saying how many they are.
 * @param {readonly Turn[]} shownTurns
 * @param {{ scrollToTurn(actionCount: number): void, goBack: ((to: number) => void) | null, loadEarlier(): void,
 *   direction: Direction }} how
 * @param {HTMLOListElement} [list] One that is in the page already, to bring up to date.
 */
export function timeline(shownTurns, how, list = h("ol", { class: "timeline", dir: how.direction })) {
  const kept = reusing(list);
  const steps = shownTurns.map((each) => {
    const current = each === shownTurns.at(-1);
    const from = [each, current, how.scrollToTurn, how.goBack, how.direction];
    return kept(each.actionCount, from, () => stepOf(each, current, how));
  });
  const missing = shownTurns[0].move;
  const more = h("bdi", null, tn("{n} earlier turn…", "{n} earlier turns…", missing));
  const earlier = h("button", { type: "button", onclick: () => how.loadEarlier() }, more);
  render(list, missing > 0 && h("li", { class: "more", key: "more" }, earlier), steps);
  return list;
}

/**
 * @param {Turn} turn
 * @param {boolean} current
 * @param {Parameters<typeof timeline>[1]} how
 */
function stepOf({ actionCount, move, label, backTo }, current, { scrollToTurn, goBack, direction }) {
  const name = (label && wordsOf(label).trim()) || (move === 0 ? t("The beginning") : t("Turn {n}", { n: move }));
  const isWords = label?.every(({ kind }) => kind === "text") && label.some(({ text }) => text.trim());
  const spans = label && isWords ? label : spansOf(name);
  const props = { type: "button", "aria-current": current ? "step" : null, title: name };
  const again = { look: /** @type {const} */ ("quiet"), small: true, class: "square", title: t("Choose again") };
  return h(
    "li",
    null,
    h("button", { ...props, onclick: () => scrollToTurn(actionCount) }, h("span", null, line(spans, direction))),
    goBack &&
      backTo !== null &&
      button(null, {
        ...again,
        icon: "undo",
        "aria-label": t("Choose again instead of: {choice}", { choice: name }),
        onclick: () => goBack(backTo),
      }),
  );
}

function ornament() {
  const d = "M2 16c18 0 34 4 46-2s8-12 2-12-10 6 2 12 28 2 46 2";
  return svg("svg", { class: "ornament", viewBox: "0 0 100 22", "aria-hidden": true }, svg("path", { d }));
}
