// The pieces of a story's page.

import { achievementList, endingsFound } from "../../../web/lobby/progress.js";
import { typeset } from "../../../web/models/text.js";
import { button, form, meter } from "../../../web/ui/controls.js";
import { h, render, reusing, svg } from "../../../web/ui/dom.js";
import { icon } from "../../../web/ui/icons.js";
import { verdictOf } from "./model.js";

/** @import { StatRow, Turn } from "./model.js" */
/** @import { Action, CampaignSummary, Move } from "../../../web/types/protocol.js" */
/** @import { ScreenState } from "../../../web/types/screen.js" */
/** @import { Ending } from "./view.js" */
/** @import { Child } from "../../../web/ui/dom.js" */

/** @param {CampaignSummary} campaign */
export function titlePage({ title, contentNotice }) {
  return h(
    "div",
    { class: "title-page", key: "title" },
    h("h2", { dir: "auto" }, title),
    ornament(),
    contentNotice && h("small", null, `Content notice: ${contentNotice}`),
  );
}

/**
 * @param {Turn} turn
 * @param {boolean} current
 * @param {((to: number) => void) | null} goBack
 * @param {Child} [after]
 */
export function turnOf({ actionCount, move, label, paragraphs, notes, backTo }, current, goBack, after) {
  const again = goBack && backTo !== null && (() => goBack(backTo));
  return h(
    "div",
    {
      class: ["turn", current && "current", move === 0 && "opening"],
      key: actionCount,
      "data-turn": actionCount,
    },
    move > 0 &&
      h(
        "div",
        { class: "chosen" },
        h("p", { dir: "auto" }, label),
        again && button("Choose again", { look: "quiet", small: true, icon: "undo", onclick: again }),
      ),
    h(
      "div",
      { class: "prose", tabindex: -1 },
      paragraphs.map((text) => h("p", { dir: "auto" }, text)),
      notes.map((text) => h("p", { class: "aside", dir: "auto" }, text)),
    ),
    after,
  );
}

/**
 * A locked choice can still take the focus, so that its reason can be heard.
 * @param {readonly Action[]} actions
 * @param {{ enabled: boolean, isNew?: boolean, pendingId: string | null,
 *   choose(action: Action, params?: Move["params"]): void }} how
 */
export function choiceList(actions, { enabled, isNew = false, pendingId, choose }) {
  const items = actions.map((action, index) => {
    const { id, available, input } = action;
    const shortcut = index < 9 ? String(index + 1) : null;
    const mark = h("span", { class: "choice-mark", "aria-hidden": true }, available ? index + 1 : icon("lock"));
    const label = h("span", { class: "choice-label", dir: "auto" }, typeset(action.label));
    const classes = ["choice", !available && "locked", id === pendingId && "pending"];
    if (input && available && enabled) {
      /** @param {Record<string, string>} fields */
      const submit = ({ answer }) => choose(action, answer.trim() ? { [input.param]: answer.trim() } : undefined);
      const limits = { maxlength: input.maxLength, placeholder: input.default, autocomplete: "off" };
      const box = h("input", { name: "answer", "aria-keyshortcuts": shortcut, ...limits });
      const go = button("Go on", { type: "submit", look: "primary", "aria-disabled": isNew });
      return h(
        "li",
        { key: id },
        form({ class: [...classes, "asking"], "data-choice": id }, submit, mark, h("label", null, label, box), go),
      );
    }
    const reason =
      !available && h("small", null, h("span", { class: "unseen" }, "Locked: "), typeset(action.reason ?? ""));
    const open = available && enabled;
    // The second click of a double click would land on the next scene's choice.
    const onclick = (/** @type {MouseEvent} */ event) => open && event.detail < 2 && choose(action);
    const state = { "aria-disabled": !open || isNew, "aria-keyshortcuts": shortcut, "data-choice": open && id };
    const props = { type: "button", class: classes, ...state, onclick };
    return h("li", { key: id }, h("button", props, mark, h("span", null, label, reason)));
  });
  return h("ol", { class: "choices", "aria-label": "Choices" }, items);
}

/**
 * @param {Ending | null | undefined} ending
 * @param {ScreenState} screenState
 * @param {{ restart(): void, undo: (() => void) | null, leave(): void }} on
 */
export function theEnd(ending, { campaign, snapshot, canRestart, role }, on) {
  const verdict = verdictOf(ending);
  return h(
    "section",
    { class: "the-end" },
    ornament(),
    h("h2", null, "The End"),
    verdict && h("p", { class: "verdict" }, verdict),
    role === "owner" && endingsFound(campaign?.progress),
    achievementList(snapshot.achievements),
    h(
      "div",
      { class: "row" },
      canRestart && button("Play again", { look: "primary", icon: "restart", onclick: on.restart }),
      on.undo && button("Take back the last choice", { icon: "undo", onclick: on.undo }),
      button("Back to the shelf", { look: "quiet", onclick: on.leave }),
    ),
  );
}

/** @param {readonly StatRow[]} rows */
export function statList(rows) {
  const items = rows.map(({ key, label, text, change, bar }) => {
    // More is not always better, so a change has one colour whichever way it goes.
    const note = change && h("span", { class: "change" }, change);
    const value = h("span", { class: "meter-value" }, text, note);
    const plain = h("div", { class: "meter" }, h("span", { class: "meter-label" }, label), value);
    return h("li", { key }, bar ? meter({ label, text, note, ...bar }) : plain);
  });
  return h("ul", { class: "stats", "aria-label": "Stats", tabindex: 0 }, items);
}

/**
 * @param {readonly Turn[]} shownTurns
 * @param {{ scrollToTurn(actionCount: number): void, goBack: ((to: number) => void) | null }} on
 * @param {HTMLOListElement} [list] One that is in the page already, to bring up to date.
 */
export function timeline(shownTurns, on, list = h("ol", { class: "timeline" })) {
  const kept = reusing(list);
  const steps = shownTurns.map((each) => {
    const current = each === shownTurns.at(-1);
    return kept(each.actionCount, [each, current, on.scrollToTurn, on.goBack], () => stepOf(each, current, on));
  });
  render(list, steps);
  return list;
}

/**
 * @param {Turn} turn
 * @param {boolean} current
 * @param {Parameters<typeof timeline>[1]} on
 */
function stepOf({ actionCount, move, label, backTo }, current, { scrollToTurn, goBack }) {
  const name = label ?? (move === 0 ? "The beginning" : `Turn ${move}`);
  const props = { type: "button", "aria-current": current ? "step" : null, title: name };
  const again = { look: /** @type {const} */ ("quiet"), small: true, class: "square", title: "Choose again" };
  return h(
    "li",
    null,
    h("button", { ...props, onclick: () => scrollToTurn(actionCount) }, h("span", null, name)),
    goBack &&
      backTo !== null &&
      button(null, {
        ...again,
        icon: "undo",
        "aria-label": `Choose again instead of: ${name}`,
        onclick: () => goBack(backTo),
      }),
  );
}

function ornament() {
  const d = "M2 16c18 0 34 4 46-2s8-12 2-12-10 6 2 12 28 2 46 2";
  return svg("svg", { class: "ornament", viewBox: "0 0 100 22", "aria-hidden": true }, svg("path", { d }));
}
