// Planning last week's routine again. The week's record says what was routine, and the view what is possible now.

import { labelOf } from "./format.js";

/** @import { Option, SimulationView } from "../view.js" */
/** @import { Step, Week } from "./weeks.js" */

/**
 * What is left of a routine, less what the plan has already and any round trip that had nothing routine in it.
 * @param {Week | undefined} last
 * @param {SimulationView} view
 */
export function routineLeft(last, view) {
  /** @type {Step[]} */
  const steps = [];
  let passed = [last?.from];
  for (const step of last?.routine ?? []) {
    const back = step.actionType === "travel" ? passed.indexOf(step.targetId) : -1;
    if (back >= 0) {
      steps.length -= passed.length - 1 - back;
      passed.length = back + 1;
    } else {
      steps.push(step);
      passed = step.actionType === "travel" ? [...passed, step.targetId] : passed.slice(-1);
    }
  }
  for (const { type, targetId } of view.plan.actions) {
    const index = steps.findIndex((step) => step.actionType === type && step.targetId === (targetId ?? undefined));
    if (index >= 0) steps.splice(index, 1);
  }
  return steps.some((step) => step.actionType !== "travel") ? steps : [];
}

/**
 * Yields the params of each move, and is sent the view that follows it. Returns the names of what it left out.
 * @param {Week} last
 * @param {SimulationView} view
 * @returns {Generator<Option["params"], string[], SimulationView>}
 */
export function* repeating(last, view) {
  const leftOut = new Set(/** @type {string[]} */ ([]));
  let place = last.from;
  for (const step of routineLeft(last, view)) {
    const travels = step.actionType === "travel";
    if (travels) place = step.targetId;
    if (travels && place === view.plan.forecast.locationId) continue;
    // Last week may have ended somewhere other than where it began.
    const stranded = !travels && !offered(view, step) && isAllowedOnlyAt(view, place, step);
    const wayBack = stranded && offered(view, { actionType: "travel", targetId: place });
    if (wayBack) view = yield wayBack;
    const params = offered(view, step);
    if (params) view = yield params;
    else leftOut.add(labelOf(view, "actionTypes", step.actionType));
  }
  return [...leftOut];
}

/**
 * @param {SimulationView} view
 * @param {Step} step
 */
function offered(view, { actionType, targetId }) {
  const fits = (/** @type {Option} */ { params }) =>
    params.actionType === actionType && params.targetId === targetId && !params.close;
  return view.options.find(fits)?.params;
}

/**
 * @param {SimulationView} view
 * @param {string | undefined} placeId
 * @param {Step} step
 */
function isAllowedOnlyAt(view, placeId, { actionType }) {
  const lists = (/** @type {unknown} */ id) => view.places.find((p) => p.id === id)?.actionTypes.includes(actionType);
  return lists(placeId) && !lists(view.plan.forecast.locationId);
}
