/** What is laid over the map: mess, warnings, queue lengths, the selection and the ghost. */

import { meets } from "../model/camera.js";
import { noise } from "../model/looks.js";
import { CREAM, INK, at, disc, line, shape, slab, stroke } from "./brush.js";
import { paintBuilding, paintDoor } from "./buildings.js";

/** @import {Box, Point} from "../model/camera.js" */
/** @import {BuildingLook} from "../model/looks.js" */
/** @import {Sight} from "../model/sight.js" */
/** @import {Pen} from "./brush.js" */

/** `allowed` is null until the service has answered.
 * @typedef {{box: Box, doors: Point[], look: BuildingLook, allowed: boolean | null}} Ghost */

const RED = "#c4281c";
const AMBER = "#ffc933";
const SCRAPS = [CREAM, "#e2574c", "#5b8fd6", "#c79a5b"];
const MOST_SCRAPS = 20;
const WORDS_FROM = 26;
const LONG_QUEUE = 5;

/** Incidents that have a place, one heap for each kind in each place. @param {Sight} sight */
export function heapsOf(sight) {
  /** @type {Map<string, {box: Box, kind: string, amount: number, isGrave: boolean}>} */
  const heaps = new Map();
  for (const incident of sight.view.incidents) {
    const box = sight.placeOf(incident);
    if (!box) continue;
    const kind = sight.land.incidents.get(incident.definitionId)?.kind ?? "scripted";
    const key = `${box.x},${box.y},${kind}`;
    const heap = heaps.get(key) ?? { box, kind, amount: 0, isGrave: false };
    heap.amount += Math.max(1, incident.amount);
    heap.isGrave ||= incident.severity === "critical";
    heaps.set(key, heap);
  }
  return [...heaps.values()];
}

/** @param {Pen} pen @param {ReturnType<typeof heapsOf>[number]} heap */
export function paintHeap(pen, { box, kind, amount, isGrave }) {
  if (kind === "litter") {
    for (let scrap = 0; scrap < Math.min(MOST_SCRAPS, amount + 1); scrap++) {
      // A neglected heap blows about, and so shows from under a queue.
      const spread = 0.7 + 0.08 * scrap;
      const x = box.x + box.width / 2 - 0.1 + spread * (noise(box.x * 31 + scrap, box.y) - 0.5);
      const y = box.y + box.height - 0.55 + spread * (noise(box.y * 31 + scrap, box.x) - 0.5);
      shape(pen, "rgb(60 50 40 / 55%)", x - 0.02, y + 0.03, x + 0.13, y - 0.04, x + 0.2, y + 0.12, x + 0.03, y + 0.16);
      shape(
        pen,
        SCRAPS[scrap % SCRAPS.length] ?? CREAM,
        x,
        y + 0.03,
        x + 0.12,
        y - 0.02,
        x + 0.17,
        y + 0.09,
        x + 0.04,
        y + 0.12,
      );
    }
    return;
  }
  at(
    pen,
    box.x + (kind === "spill" ? box.width / 2 : 0.35),
    box.y + (kind === "spill" ? box.height - 0.4 : 0.35),
    1,
    () => {
      if (kind === "spill") {
        disc(pen, "rgb(122 112 40 / 70%)", 0, 0, 0.3, 0.17);
        disc(pen, "rgb(122 112 40 / 70%)", 0.3, 0.16, 0.09, 0.06);
      } else if (kind === "fire") {
        shape(pen, "#e8491f", -0.3, 0.3, -0.34, -0.1, -0.16, 0, 0, -0.5, 0.16, -0.08, 0.32, -0.2, 0.3, 0.3);
        shape(pen, AMBER, -0.15, 0.3, 0, -0.12, 0.16, 0.3);
      } else {
        line(pen, INK, 0.1, 0, -0.3, 0.3, 0.22, -0.3, 0.22, 0, -0.3);
        shape(pen, isGrave ? "#ff7a6b" : AMBER, 0, -0.32, 0.32, 0.24, -0.32, 0.24);
        line(pen, INK, 0.07, 0, -0.1, 0, 0.04);
        disc(pen, INK, 0, 0.15, 0.04);
      }
    },
  );
}

/** Choosing a font is slow, so it is done once before any tags. @param {Pen} pen */
export function useTagFont(pen) {
  Object.assign(pen, { font: '600 11px "Instrument Sans", sans-serif', textAlign: "center", textBaseline: "middle" });
}

/** Words that stay one size at any zoom. @param {Pen} pen @param {number} scale @param {Point} centre
 * @param {string} words @param {string} paper @param {string} ink */
export function paintTag(pen, scale, centre, words, paper, ink) {
  at(pen, centre.x, centre.y, 1 / scale, () => {
    const width = Math.min(220, Math.max(16, pen.measureText(words).width + 10));
    slab(pen, paper, -width / 2, -8, width, 16, 8);
    pen.fillStyle = ink;
    pen.fillText(words, 0, 0.5, 210);
  });
}

/** @param {Pen} pen @param {Sight} sight @param {Box} seen @param {number} scale */
export function paintTags(pen, sight, seen, scale) {
  for (const building of sight.view.buildings) {
    if (!meets(building, seen, 1)) continue;
    const { x, y, width, height, queueLength } = building;
    const trouble = sight.troubleAt(building);
    if (trouble) {
      const [paper, ink] = trouble === "Broken" ? [RED, CREAM] : trouble === "Closed" ? [INK, CREAM] : [AMBER, INK];
      const words = scale >= WORDS_FROM ? trouble : trouble === "Closed" ? "–" : "!";
      paintTag(pen, scale, { x: x + width / 2, y: y - 0.2 }, words, paper, ink);
    }
    if (queueLength >= LONG_QUEUE && scale >= WORDS_FROM / 2) {
      paintTag(pen, scale, { x: x + width - 0.1, y: y + height - 0.25 }, String(queueLength), CREAM, INK);
    }
  }
  for (const site of sight.view.constructionSites) {
    const [x, y, width] = [site.x + 0.2, site.y + site.height / 2 - 0.1, site.width - 0.4];
    slab(pen, INK, x - 0.04, y - 0.04, width + 0.08, 0.28, 0.14);
    slab(pen, AMBER, x, y, Math.max(0.05, width * sight.progressOf(site)), 0.2, 0.1);
  }
}

/** A frame that shows on any ground. @param {Pen} pen @param {Box} box @param {number} scale @param {string} colour */
export function paintFrame(pen, box, scale, colour) {
  pen.beginPath();
  pen.roundRect(box.x, box.y, box.width, box.height, 0.14);
  stroke(pen, "rgb(20 26 34 / 70%)", 4.5 / scale);
  stroke(pen, colour, 2.5 / scale);
}

/** @param {Pen} pen @param {Ghost} ghost @param {number} scale */
export function paintGhost(pen, { box, doors, look, allowed }, scale) {
  const colour = allowed === null ? CREAM : allowed ? "#4ef08a" : "#ff6a5c";
  pen.globalAlpha = allowed ? 0.9 : 0.6;
  paintBuilding(pen, box, look);
  pen.globalAlpha = allowed === false ? 0.45 : 0.18;
  slab(pen, colour, box.x, box.y, box.width, box.height, 0.14);
  pen.globalAlpha = 1;
  paintFrame(pen, box, scale, colour);
  for (const door of doors) {
    disc(pen, "rgb(20 26 34 / 70%)", door.x + 0.5, door.y + 0.5, 0.16);
    disc(pen, colour, door.x + 0.5, door.y + 0.5, 0.11);
    paintDoor(pen, box, door, INK);
  }
  if (allowed !== false) return;
  at(pen, box.x + box.width / 2, box.y + box.height / 2, 0.16, () => {
    disc(pen, RED, 0, 0, 1.9);
    line(pen, CREAM, 0.5, -0.8, -0.8, 0.8, 0.8);
    line(pen, CREAM, 0.5, 0.8, -0.8, -0.8, 0.8);
  });
}

/** @param {Pen} pen @param {{width: number, height: number}} map @param {number} scale */
export function paintGrid(pen, { width, height }, scale) {
  if (scale < 8) return;
  pen.fillStyle = "rgb(20 26 34 / 13%)";
  for (let x = 1; x < width; x++) pen.fillRect(x, 0, 1 / scale, height);
  for (let y = 1; y < height; y++) pen.fillRect(0, y, width, 1 / scale);
}
