// Panning and zooming, by pointer, wheel and pinch.

/** @import { Rect, Size } from "./layout.js" */

import { contains } from "./layout.js";

const MARGIN = 16;
const NEAREST = 2.5;
const DRAG = 5;

export class Camera {
  /** Where the sheet's corner is in the view. */
  x = 0;
  y = 0;
  zoom = 1;
  /** Whether its user has moved it. */
  isMoved = false;

  /** @param {HTMLElement} view @param {() => void} changed */
  constructor(view, changed) {
    this.view = view;
    this.changed = changed;
    this.#listen();
  }

  /** The room that a sheet has. @returns {Size} */
  get room() {
    return { width: this.view.clientWidth - 2 * MARGIN, height: this.view.clientHeight - 2 * MARGIN };
  }

  get isShown() {
    return this.room.width > 0 && this.room.height > 0;
  }

  /** What is in view of the sheet. @returns {Rect} */
  get frame() {
    const { x, y, zoom, view } = this;
    return { x: -x / zoom, y: -y / zoom, width: view.clientWidth / zoom, height: view.clientHeight / zoom };
  }

  /** Whether all of a rectangle is in view. @param {Rect} rect */
  shows(rect) {
    return contains(this.frame, rect);
  }

  /** @param {number} dx @param {number} dy */
  pan(dx, dy) {
    this.x += dx;
    this.y += dy;
    this.changed();
  }

  /** About a point of the view. @param {number} factor */
  zoomBy(factor, x = this.view.clientWidth / 2, y = this.view.clientHeight / 2) {
    const zoom = Math.max(Math.min(this.zoom, 0.02), Math.min(NEAREST, this.zoom * factor));
    const ratio = zoom / this.zoom;
    this.zoom = zoom;
    this.isMoved = true;
    this.pan((x - this.x) * (1 - ratio), (y - this.y) * (1 - ratio));
  }

  /** @param {Size} sheet */
  fit({ width, height }) {
    const room = this.room;
    this.zoom = Math.max(1e-4, Math.min(1.1, room.width / width, room.height / height));
    this.x = MARGIN + (room.width - width * this.zoom) / 2;
    this.y = MARGIN + (room.height - height * this.zoom) / 2;
    this.changed();
  }

  /**
   * Moves as little as will show a rectangle, or as much of its start as fits. One that is far off is centred.
   * @param {Rect} rect
   */
  reveal({ x, y, width, height }) {
    /** @type {(start: number, length: number, room: number) => number} */
    const shift = (start, length, room) => {
      if (start + length < 0 || start > room + MARGIN) return MARGIN + Math.max(0, room - length) / 2 - start;
      return Math.max(MARGIN - start, Math.min(0, MARGIN + room - start - length));
    };
    const { zoom, room } = this;
    this.pan(shift(this.x + x * zoom, width * zoom, room.width), shift(this.y + y * zoom, height * zoom, room.height));
  }

  #listen() {
    const view = this.view;
    /** @type {Map<number, PointerEvent>} */
    const pointers = new Map();
    const spread = () =>
      [...pointers.values()].reduce((_, one, at, all) => Math.hypot(one.x - all[0].x, one.y - all[0].y) * at, 0);
    /** @type {(event: MouseEvent) => [number, number]} */
    const inView = ({ x, y }) => [x - view.getBoundingClientRect().x, y - view.getBoundingClientRect().y];
    let dragged = 0;
    view.addEventListener("pointerdown", (event) => {
      if (event.isPrimary) pointers.clear();
      if (event.button === 0) pointers.set(event.pointerId, event);
      dragged = 0;
    });
    view.addEventListener("pointermove", (event) => {
      const [last, before] = [pointers.get(event.pointerId), spread()];
      if (!last || !event.buttons) return;
      pointers.set(event.pointerId, event);
      dragged += Math.hypot(event.x - last.x, event.y - last.y);
      if (dragged < DRAG) return;
      // With the pointer captured, a drag that began on a box does not end in a click on it.
      view.setPointerCapture(event.pointerId);
      this.isMoved = true;
      if (before) this.zoomBy(spread() / before, ...inView(event));
      else this.pan(event.x - last.x, event.y - last.y);
    });
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      view.addEventListener(type, (event) => pointers.delete(event.pointerId));
    }
    view.addEventListener(
      "click",
      (event) => event.detail && dragged >= DRAG && event.stopImmediatePropagation(),
      true,
    );
    view.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        const [dx, dy] = [event.deltaX, event.deltaY].map((each) => each * (event.deltaMode ? 30 : 1));
        this.isMoved = true;
        if (event.ctrlKey || event.metaKey)
          this.zoomBy(Math.exp(-Math.max(-30, Math.min(30, dy)) / 100), ...inView(event));
        else if (event.shiftKey) this.pan(-(dx || dy), 0);
        else this.pan(-dx, -dy);
      },
      { passive: false },
    );
  }
}
