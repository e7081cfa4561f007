/** Small pictures for the panels. `render` keeps a canvas and its pixels, so each is painted once it is in the page. */

import { h } from "../../../../web/ui/dom.js";
import { penOf } from "./brush.js";
import { paintBuilding } from "./buildings.js";
import { paintPerson } from "./people.js";

/** @import {Sight} from "../model/sight.js" */

const SIDE = 96;
/** @type {WeakMap<HTMLCanvasElement, string>} */
const painted = new WeakMap();

/** @param {"building" | "staff" | "guest"} sort @param {string} id of the definition */
export function portrait(sort, id) {
  const data = { "data-sort": sort, "data-of": id };
  return h("canvas", { class: "world-portrait", width: SIDE, height: SIDE, "aria-hidden": true, ...data });
}

/** @param {Element} root @param {Sight} sight */
export function paintPortraits(root, sight) {
  for (const canvas of root.querySelectorAll("canvas")) {
    const { sort, of: id } = canvas.dataset;
    if (!id) continue;
    const [look, size] = [sight.looks.get(id), sight.options.get(id)?.footprint];
    const hue = (sort === "staff" ? sight.staffHues : sight.land.guestHues).get(id) ?? 0;
    const subject = JSON.stringify(sort === "building" ? [look, size] : [sort, hue]);
    if (painted.get(canvas) === subject) continue;
    painted.set(canvas, subject);
    const pen = penOf(canvas);
    pen.reset();
    if (sort !== "building") {
      pen.setTransform(1.4 * SIDE, 0, 0, 1.4 * SIDE, SIDE / 2, 0.87 * SIDE);
      paintPerson(pen, { hue, isStaff: sort === "staff", mood: "fine" }, id.length % 4);
    } else if (look && size) {
      const unit = SIDE / (Math.max(size.width, size.height) + 0.4);
      pen.setTransform(unit, 0, 0, unit, SIDE / 2, SIDE / 2 + 0.05 * unit);
      paintBuilding(pen, { x: -size.width / 2, y: -size.height / 2, ...size }, look);
    }
  }
}
