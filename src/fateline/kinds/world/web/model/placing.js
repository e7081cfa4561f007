/** A building that is being placed. Only the service knows whether it may stand there. */

import { clamp } from "./camera.js";

/** @import {Point} from "./camera.js" */
/** @import {WorldIndex} from "./world.js" */

/** `turns` counts through the definition's facings. @typedef {{definitionId: string, turns: number}} Placing */
/** @typedef {{definitionId: string, x: number, y: number, rotation: number}} Placement */
/** @typedef {{allowed: boolean, reason: string}} Verdict */

const ASK_EVERY_MS = 80;
const RETRY_MS = 1000;

/** The footprint round the cursor, kept on the map. @param {WorldIndex} world @param {Placing} placing @param {Point} cursor */
export function planOf(world, { definitionId, turns }, cursor) {
  const option = world.options.get(definitionId);
  const look = world.looks.get(definitionId);
  if (!option || !look) return null;
  const { rotation, width, height, entrances } = option.facings[turns % option.facings.length];
  const { map } = world.view;
  const x = clamp(cursor.x - ((width - 1) >> 1), 0, Math.max(0, map.width - width));
  const y = clamp(cursor.y - ((height - 1) >> 1), 0, Math.max(0, map.height - height));
  return {
    option,
    look,
    placement: { definitionId, x, y, rotation },
    box: { x, y, width, height },
    doors: entrances.map((door) => ({ x: x + door.x, y: y + door.y })),
    // The same placement needs a new answer when either of these changes.
    cacheKey: `${map.revision} ${option.blockedBy}`,
  };
}

/** Asks about one placement at a time, and only about the latest. */
export class PlacementChecker {
  /** @type {{key: string, placement: Placement} | null} */
  #wanted = null;
  /** @type {{key: string, verdict: Verdict} | null} */
  #known = null;
  #isAsking = false;
  #ask;
  #onAnswer;

  /** @param {(placement: Placement) => Promise<Verdict | null>} ask @param {() => void} onAnswer */
  constructor(ask, onAnswer) {
    this.#ask = ask;
    this.#onAnswer = onAnswer;
  }

  /** The verdict, or null until it has come. @param {{placement: Placement, cacheKey: string} | null} plan */
  verdictOn(plan) {
    this.#wanted = plan && { key: JSON.stringify([plan.placement, plan.cacheKey]), placement: plan.placement };
    if (!plan) this.#known = null;
    if (!this.#isAsking) void this.#catchUp();
    return this.#known && this.#known.key === this.#wanted?.key ? this.#known.verdict : null;
  }

  async #catchUp() {
    this.#isAsking = true;
    while (this.#wanted && this.#wanted.key !== this.#known?.key) {
      const { key, placement } = this.#wanted;
      const verdict = await this.#ask(placement);
      if (verdict && this.#wanted) {
        this.#known = { key, verdict };
        this.#onAnswer();
      }
      await new Promise((resolve) => setTimeout(resolve, verdict ? ASK_EVERY_MS : RETRY_MS));
    }
    this.#isAsking = false;
  }
}
