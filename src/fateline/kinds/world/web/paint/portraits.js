/** Small pictures for the panels. `render` keeps a canvas and its pixels, so each is painted once it is in the page. */

import { h } from "../../../../web/ui/dom.js";
import { contextOf } from "./shapes.js";
import { paintBuilding } from "./buildings.js";
import { paintPerson } from "./people.js";

/** @import {WorldIndex} from "../model/world.js" */

const SIDE = 96;
/** @type {WeakMap<HTMLCanvasElement, string>} */
const painted = new WeakMap();

/** @param {"building" | "staff" | "guest"} sort @param {string} id of the definition */
export function portrait(sort, id) {
  const data = { "data-sort": sort, "data-of": id };
  return h("canvas", { class: "world-portrait", width: SIDE, height: SIDE, "aria-hidden": true, ...data });
}

/** @param {Element} root @param {WorldIndex} world */
export function paintPortraits(root, world) {
  for (const canvas of root.querySelectorAll("canvas")) {
    const { sort, of: id } = canvas.dataset;
    if (!id) continue;
    const [look, size] = [world.looks.get(id), world.options.get(id)?.footprint];
    const hue = (sort === "staff" ? world.staffHues : world.mapIndex.guestHues).get(id) ?? 0;
    const subject = JSON.stringify(sort === "building" ? [look, size] : [sort, hue]);
    if (painted.get(canvas) === subject) continue;
    painted.set(canvas, subject);
    const ctx = contextOf(canvas);
    ctx.reset();
    if (sort !== "building") {
      ctx.setTransform(1.4 * SIDE, 0, 0, 1.4 * SIDE, SIDE / 2, 0.87 * SIDE);
      paintPerson(ctx, { hue, isStaff: sort === "staff", mood: "fine" }, id.length % 4);
    } else if (look && size) {
      const unit = SIDE / (Math.max(size.width, size.height) + 0.4);
      ctx.setTransform(unit, 0, 0, unit, SIDE / 2, SIDE / 2 + 0.05 * unit);
      paintBuilding(ctx, { x: -size.width / 2, y: -size.height / 2, ...size }, look);
    }
  }
}
