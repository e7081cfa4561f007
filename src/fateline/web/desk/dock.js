// The room that the panel takes from the page: at its side, or below it in a narrow window.

import { h } from "../ui/dom.js";

/** @import { Preferences } from "../types/ports.js" */

/** As percentages of the window. */
const [LEAST, MOST, STEP] = [20, 75, 4];
const USUAL = { side: 34, wide: 55, below: 46 };

export class Dock {
  #narrow = matchMedia("(width < 56rem)");
  #isWide = false;
  sash = h("div", {
    class: "desk-sash",
    keep: true,
    role: "separator",
    tabindex: 0,
    "aria-label": "Size of the panel",
    "aria-valuemin": LEAST,
    "aria-valuemax": MOST,
    onkeydown: (event) => this.#onKey(event),
    onpointerdown: (event) => (event.preventDefault(), this.sash.setPointerCapture(event.pointerId)),
    onpointermove: (event) => this.#onDrag(event),
  });

  /** @param {Preferences} preferences */
  constructor(preferences) {
    this.preferences = preferences;
    this.isOpen = preferences.get("desk.closed") === null;
    this.#narrow.addEventListener("change", () => this.apply(this.#isWide));
  }

  /** @param {boolean} isOpen */
  setOpen(isOpen) {
    this.isOpen = isOpen;
    this.preferences.set("desk.closed", isOpen ? null : "yes");
  }

  /** @param {boolean} isWide What it shows needs more room, and so has a size of its own. */
  apply(isWide) {
    this.#isWide = isWide;
    const root = document.documentElement;
    const state = this.isOpen ? "open" : "closed";
    if (root.dataset.desk !== state) root.dataset.desk = state;
    root.style.setProperty("--desk-share", String(this.#share));
    this.sash.setAttribute("aria-valuenow", String(this.#share));
    this.sash.setAttribute("aria-orientation", this.#narrow.matches ? "horizontal" : "vertical");
  }

  remove() {
    delete document.documentElement.dataset.desk;
  }

  get #layout() {
    return this.#narrow.matches ? "below" : this.#isWide ? "wide" : "side";
  }

  get #share() {
    return Number(this.preferences.get(`desk.${this.#layout}`)) || USUAL[this.#layout];
  }

  /** @param {number} share */
  #resize(share) {
    this.preferences.set(`desk.${this.#layout}`, String(Math.round(Math.min(MOST, Math.max(LEAST, share)))));
    this.apply(this.#isWide);
  }

  /** @param {PointerEvent} event */
  #onDrag({ pointerId, clientX, clientY }) {
    if (!this.sash.hasPointerCapture(pointerId)) return;
    this.#resize(100 - 100 * (this.#narrow.matches ? clientY / innerHeight : clientX / innerWidth));
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const by = { ArrowLeft: STEP, ArrowUp: STEP, ArrowRight: -STEP, ArrowDown: -STEP }[event.key];
    if (!by) return;
    event.preventDefault();
    this.#resize(this.#share + by);
  }
}
