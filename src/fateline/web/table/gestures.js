// Ties each click, key and typed answer to the scene that it was aimed at.
//
// A screen marks each control that makes a move with `data-choice`, whose value says what it does. When someone else
// changes the scene, a gesture toward a control that has gone or moved reaches nothing, and the player is told.

import { isShortcut } from "../ui/dom.js";

/** @import { Reading } from "../transport/reading.js" */
/** @import { Timers } from "../types/ports.js" */

/**
 * @typedef {{ choice: string, box: DOMRect, key: string | null, hasFocus: boolean }} Place
 * @typedef {object} Change A change of scene. `lost` are the old scene's controls that are not where they were.
 * @property {number} from
 * @property {number} to
 * @property {boolean} replacesAll
 * @property {Place[]} lost
 * @typedef {{ sceneSeq: number, x: number, y: number, control: Element | null, isLost: boolean }} Press
 */

const CHOICE = "[data-choice]";
const CHANGES_KEPT = 64;
const DRAG_PIXELS = 24;
/** In milliseconds: the longest that a tap's click follows its release, and the pause that ends a burst of typing. */
const [CLICK_DELAY, TYPING_PAUSE] = [500, 1500];

export class Gestures {
  /** @type {Change[]} */
  #changes = [];
  /** @type {Press | null} */
  #press = null;
  /** @type {{ sceneSeq: number, field: Element } | null} */
  #answer = null;
  /** Keys that were meant for a box that has gone are not shortcuts. */
  #typingUntil = 0;
  #listening = new AbortController();

  /**
   * @param {Element} main
   * @param {Reading} reading
   * @param {Timers} timers
   * @param {{ lost(sceneSeq: number): void, answering(): void }} listener
   */
  constructor(main, reading, timers, listener) {
    this.main = main;
    this.reading = reading;
    this.timers = timers;
    this.listener = listener;
  }

  listen() {
    const options = { capture: true, signal: this.#listening.signal };
    document.addEventListener("pointerdown", (event) => this.#pointerDown(event), options);
    document.addEventListener("pointerup", (event) => this.#pointerUp(event), options);
    document.addEventListener("pointercancel", () => (this.#press = null), options);
    document.addEventListener("click", (event) => this.#click(event), options);
    document.addEventListener("keydown", (event) => this.#keyDown(event), options);
    document.addEventListener("keyup", (event) => this.#keyUp(event), options);
    document.addEventListener("input", (event) => this.#input(event), options);
    document.addEventListener("submit", (event) => this.#submit(event), options);
  }

  destroy() {
    this.#listening.abort();
  }

  /** The scene that a move made now was chosen on. */
  get sceneSeq() {
    return this.#press?.sceneSeq ?? this.reading.sceneSeq;
  }

  get hasNewChoices() {
    return this.#isReplacedSince(this.reading.sceneSeq);
  }

  /**
   * Call it before a new scene is drawn, and what it returns after.
   * @param {Omit<Change, "lost">} change
   */
  changing(change) {
    if (!this.#answer?.field.checkVisibility()) this.#answer = null;
    const noted = { ...change, lost: places() };
    this.#changes = [...this.#changes.slice(1 - CHANGES_KEPT), noted];
    return () => {
      if (!change.replacesAll) {
        const now = places();
        noted.lost = noted.lost.filter((old) => !now.some((each) => isSamePlace(old, each)));
      }
      if (!this.#answer || this.#answer.field.checkVisibility()) return;
      if (this.#since(this.#answer.sceneSeq).length > 0) {
        this.#typingUntil = this.timers.now() + TYPING_PAUSE;
        this.listener.lost(this.#answer.sceneSeq);
      }
      this.#answer = null;
    };
  }

  /**
   * What others have changed since a scene.
   * @param {number} sceneSeq
   */
  #since(sceneSeq) {
    const seen = this.reading.following(sceneSeq);
    return this.#changes.filter(({ from, to }) => to > seen && this.reading.isOvertaken(from, to));
  }

  /** @param {number} sceneSeq */
  #isReplacedSince(sceneSeq) {
    return this.#since(sceneSeq).some(({ replacesAll }) => replacesAll);
  }

  /**
   * Whether a gesture that reaches `control` was meant for something else.
   * @param {number} sceneSeq
   * @param {Element | null} control
   * @param {(place: Place) => boolean} isAimedAt
   */
  #misses(sceneSeq, control, isAimedAt) {
    const reached = control?.getAttribute("data-choice");
    return this.#since(sceneSeq).some(({ replacesAll, lost }) =>
      replacesAll
        ? control !== null || lost.some(isAimedAt)
        : lost.some((place) => isAimedAt(place) && place.choice !== reached),
    );
  }

  /** @param {PointerEvent} event */
  #pointerDown(event) {
    const { clientX: x, clientY: y, target } = event;
    const [{ sceneSeq }, control] = [this.reading, choiceAt(target)];
    const isOnScreen = control !== null || (target instanceof Node && this.main.contains(target));
    const isLost = this.#misses(sceneSeq, control, ({ box }) => holds(box, x, y));
    this.#press = isOnScreen && event.button === 0 ? { sceneSeq, x, y, control, isLost } : null;
  }

  /** @param {PointerEvent} event */
  #pointerUp({ clientX: x, clientY: y }) {
    const press = this.#press;
    if (!press) return;
    const { sceneSeq, control } = press;
    const reached = choiceAt(document.elementFromPoint(x, y));
    press.isLost ||= control !== null && this.#misses(sceneSeq, reached, ({ box }) => holds(box, press.x, press.y));
    if (press.isLost && Math.hypot(x - press.x, y - press.y) < DRAG_PIXELS) this.listener.lost(sceneSeq);
    this.#endPressAfter(CLICK_DELAY);
  }

  /** @param {MouseEvent} event */
  #click(event) {
    const { sceneSeq } = this;
    if (this.#press?.isLost) swallow(event);
    else if (choiceAt(event.target) && this.#isReplacedSince(sceneSeq)) this.#lose(event, sceneSeq);
    this.#endPressAfter(0);
  }

  /** @param {number} milliseconds */
  #endPressAfter(milliseconds) {
    const press = this.#press;
    this.timers.after(milliseconds, () => this.#press === press && (this.#press = null));
  }

  /** @param {KeyboardEvent} event */
  #keyDown(event) {
    if (event.repeat && event.key === " ") return;
    this.#press = null;
    if (!isShortcut(event, this.main)) return;
    const [{ sceneSeq }, control, key] = [this.reading, choiceAt(event.target), event.key.toUpperCase()];
    if (this.timers.now() < this.#typingUntil && /^(.|ENTER|BACKSPACE)$/u.test(key)) {
      this.#typingUntil = this.timers.now() + TYPING_PAUSE;
      swallow(event);
    } else if (key === " " && control instanceof HTMLButtonElement) {
      this.#press = { sceneSeq, x: NaN, y: NaN, control, isLost: false };
    } else if (key === " " || key === "ENTER") {
      const pressesAnother = !control && event.target instanceof Element && event.target.closest("button, a");
      if (!pressesAnother && this.#misses(sceneSeq, control, ({ hasFocus }) => hasFocus)) this.#lose(event, sceneSeq);
    } else {
      const keyed = choiceAt(this.main.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`));
      if (this.#misses(sceneSeq, keyed, (place) => place.key === key)) this.#lose(event, sceneSeq);
    }
  }

  /**
   * Space presses a button as it comes up.
   * @param {KeyboardEvent} event
   */
  #keyUp(event) {
    const press = this.#press;
    if (event.key !== " " || !press?.control) return;
    const isGone = event.target !== press.control && this.#since(press.sceneSeq).length > 0;
    press.isLost = isGone || this.#isReplacedSince(press.sceneSeq);
    if (press.isLost) this.#lose(event, press.sceneSeq);
    this.#endPressAfter(0);
  }

  /** @param {Event} event */
  #input({ target }) {
    if (!(target instanceof HTMLInputElement) || !choiceAt(target)) return;
    if (!target.value) this.#answer = null;
    else if (this.#answer?.field !== target) {
      this.#answer = { sceneSeq: Math.max(this.reading.sceneSeq, this.#changes.at(-1)?.to ?? 0), field: target };
      this.listener.answering();
    }
  }

  /** @param {SubmitEvent} event */
  #submit(event) {
    const form = choiceAt(event.target);
    if (!form) return;
    const answer = this.#answer && form.contains(this.#answer.field) ? this.#answer : null;
    const sceneSeq = Math.min(this.sceneSeq, answer?.sceneSeq ?? Infinity);
    this.#answer = null;
    if (this.#isReplacedSince(sceneSeq)) this.#lose(event, sceneSeq);
  }

  /**
   * @param {Event} event
   * @param {number} sceneSeq
   */
  #lose(event, sceneSeq) {
    swallow(event);
    this.listener.lost(sceneSeq);
  }
}

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

/** @param {EventTarget | null} target */
function choiceAt(target) {
  return target instanceof Element ? target.closest(CHOICE) : null;
}

/** @returns {Place[]} */
function places() {
  return [...document.querySelectorAll(CHOICE)].map((control) => ({
    choice: control.getAttribute("data-choice") ?? "",
    box: control.getBoundingClientRect(),
    key: (control.querySelector("[aria-keyshortcuts]") ?? control).getAttribute("aria-keyshortcuts"),
    hasFocus: control.contains(document.activeElement),
  }));
}

/**
 * @param {Place} old
 * @param {Place} now
 */
function isSamePlace({ choice, key, box }, now) {
  return choice === now.choice && key === now.key && Math.hypot(box.x - now.box.x, box.y - now.box.y) < 1;
}

/**
 * @param {DOMRect} box
 * @param {number} x
 * @param {number} y
 */
function holds({ left, right, top, bottom }, x, y) {
  return left <= x && x <= right && top <= y && y <= bottom;
}
