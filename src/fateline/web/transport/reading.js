// Which scene the player is reading. One that someone else brings about must be on show for a while before it counts.

/** @import { Timers } from "../types/ports.js" */

/** Milliseconds. A hand that was on its way to the old scene's choice has landed or stopped by then. */
export const TIME_TO_NOTICE = 1200;
const MOVES_KEPT = 256;

export class Reading {
  /** For each scene that a move of this page's replaced, the scene that it led to. */
  #ledTo = /** @type {Map<number, number>} */ (new Map());
  /** While this page awaits a reply, the scenes after this one may yet prove to be its own. */
  #knownUpTo = Infinity;
  #switchedTo = 0;

  /**
   * @param {Timers} timers
   * @param {number} sceneSeq
   * @param {() => void} changed Called when someone else's scene has come to count as read.
   */
  constructor(timers, sceneSeq, changed) {
    this.timers = timers;
    this.sceneSeq = sceneSeq;
    this.changed = changed;
  }

  /** @param {number} sceneSeq */
  drawn(sceneSeq) {
    this.timers.after(TIME_TO_NOTICE, () => {
      const wasUnread = this.following(this.sceneSeq) < sceneSeq;
      this.sceneSeq = Math.max(this.sceneSeq, sceneSeq);
      if (wasUnread) this.changed();
    });
  }

  /**
   * This page's load, restart or going back led to that scene. A move chosen before it is not carried over.
   * @param {number} sceneSeq
   */
  ownSwitch(sceneSeq) {
    this.#switchedTo = sceneSeq;
    this.sceneSeq = Math.max(this.sceneSeq, sceneSeq);
  }

  /** @param {number | null} sceneSeq The scene on show as this page begins to await replies, or null once it has all. */
  awaitingFrom(sceneSeq) {
    this.#knownUpTo = sceneSeq ?? Infinity;
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  ownMove(from, to) {
    this.#ledTo.set(from, to);
    const [oldest] = this.#ledTo.keys();
    if (this.#ledTo.size > MOVES_KEPT) this.#ledTo.delete(oldest);
  }

  /**
   * Where this page's own moves have led from a scene, with nobody else's in between.
   * @param {number} sceneSeq
   */
  following(sceneSeq) {
    for (let next; (next = this.#ledTo.get(sceneSeq));) sceneSeq = next;
    return sceneSeq;
  }

  /**
   * Whether someone else is known to have had a hand in getting from one scene to the other.
   * @param {number} from
   * @param {number} to
   */
  isOvertaken(from, to) {
    return to !== this.#switchedTo && this.following(from) < Math.min(to, this.#knownUpTo);
  }

  /** @param {number} sceneSeq */
  isOwn(sceneSeq) {
    return [...this.#ledTo.values()].includes(sceneSeq);
  }
}
