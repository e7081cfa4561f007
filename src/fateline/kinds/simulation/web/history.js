// The weeks lived so far. Each arrives with the scene that follows it; any that were missed come from the story.

import { weekIn } from "./model/weeks.js";

/** @import { Controls, ScreenState } from "../../../web/types/screen.js" */
/** @import { Week } from "./model/weeks.js" */

const PAGE = 1000;

/** The past of one session, in one language. */
export class WeekHistory {
  /** @type {Map<number, Week>} */
  #weeks = new Map();
  /** Nothing more can be learnt about the weeks up to this one. */
  #completeUpTo = 0;
  #story;
  #changed;
  /** @type {"loading" | "failed" | "ready"} */
  state = "ready";

  /**
   * @param {Controls["story"]} story
   * @param {() => void} changed
   */
  constructor(story, changed) {
    this.#story = story;
    this.#changed = changed;
  }

  /** @param {number} number */
  week(number) {
    return this.#weeks.get(number);
  }

  /** In order. */
  get weeks() {
    return [...this.#weeks.values()].sort((a, b) => a.number - b.number);
  }

  /**
   * @param {ScreenState["snapshot"]} snapshot
   * @param {number} lived How many weeks have ended.
   */
  follow(snapshot, lived) {
    this.#keep(snapshot);
    while (this.#weeks.has(this.#completeUpTo + 1)) this.#completeUpTo++;
    if (this.#completeUpTo < lived && this.state !== "loading") this.#fetchMissing(snapshot.sessionId, lived);
  }

  /** @param {Parameters<typeof weekIn>[0]} turn */
  #keep(turn) {
    const week = weekIn(turn);
    if (week) this.#weeks.set(week.number, week);
    return week;
  }

  /**
   * @param {string} sessionId
   * @param {number} lived
   */
  async #fetchMissing(sessionId, lived) {
    this.state = "loading";
    /** @type {Parameters<Controls["story"]>[0]} */
    let wanted = { limit: PAGE };
    while (wanted) {
      /** @type {Awaited<ReturnType<Controls["story"]>>} */
      const page = await this.#story(wanted);
      if (page?.sessionId !== sessionId) break;
      const found = page.turns.flatMap((turn) => this.#keep(turn) ?? []);
      /** @type {boolean} */
      const more = page.hasMore && (found[0]?.number ?? Infinity) > this.#completeUpTo + 1;
      wanted = more ? { limit: PAGE, beforeActionCount: page.turns[0].actionCount } : undefined;
    }
    this.state = wanted ? "failed" : "ready";
    if (!wanted) this.#completeUpTo = Math.max(this.#completeUpTo, lived);
    this.#changed();
  }
}
