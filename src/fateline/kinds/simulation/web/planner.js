// The player's edits to the plan. Each waits for the last, so that fast input is not lost, and is made on the view
// as it then stands. One that is still waiting when the week changes is dropped.

import { toast } from "../../../web/ui/toast.js";
import { repeating } from "./model/routine.js";

/** @import { Controls } from "../../../web/types/screen.js" */
/** @import { Option, SimulationView } from "./view.js" */
/** @import { Week } from "./model/weeks.js" */

/**
 * @param {Controls["act"]} act
 * @param {() => { view: SimulationView, turn: string }} now `turn` changes with the week and the session.
 */
export function plannerOf(act, now) {
  let queue = Promise.resolve(true);
  let waiting = 0;

  /**
   * A step gives false if it failed, and those behind it are then dropped.
   * @param {(view: SimulationView) => Promise<boolean> | boolean} step
   */
  function enqueue(step) {
    const { turn } = now();
    const before = waiting++ ? queue : Promise.resolve(true);
    queue = before.then((well) => well && now().turn === turn && step(now().view)).finally(() => waiting--);
    return queue;
  }

  /** @type {(actionId: string, params?: Option["params"]) => Promise<boolean>} */
  const move = async (actionId, params) => Boolean((await act(actionId, params))?.ok);

  /** @type {(view: SimulationView, params: Option["params"]) => boolean} */
  const isOffered = (view, params) =>
    view.options.some(({ params: offered }) =>
      ["actionType", "targetId", "choiceId", "close"].every((name) => offered[name] === params[name]),
    );

  return {
    /** @param {Option["params"]} params */
    add: (params) => enqueue((view) => !isOffered(view, params) || move("plan.add", params)),

    /** @param {string} [entryId] The last entry, unless given. */
    remove: (entryId) =>
      enqueue(({ plan }) => {
        const index = plan.actions.findLastIndex((entry) => entry.id === (entryId ?? entry.id));
        return index < 0 || move("plan.remove", { index });
      }),

    clear: () => enqueue(() => move("plan.clear")),

    end: () => enqueue(() => move("end_week")),

    /** @param {Week} last */
    repeat: (last) =>
      enqueue(async (view) => {
        const { turn } = now();
        const steps = repeating(last, view);
        let step = steps.next();
        for (; !step.done; step = steps.next(now().view)) {
          if (!(await move("plan.add", step.value)) || now().turn !== turn) return false;
        }
        if (step.value.length) toast("Not possible this week", { detail: step.value.join(", ") });
        return true;
      }),
  };
}
