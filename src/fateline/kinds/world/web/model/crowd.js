/** Where each person is drawn. A view has whole cells: here people share a cell, line up, and walk between views. */

import { clamp } from "./camera.js";
import { hashToUnit } from "./appearance.js";

/** @import {Point} from "./camera.js" */
/** @import {WorldIndex} from "./world.js" */
/** @import {BuildingView} from "../view.js" */

/** `x` and `y` are the feet, now. `seed` is fixed for a person, from 0 to 1.
 * @typedef {Point & {id: string, seed: number, from: Point, to: Point, hue: number, isStaff: boolean,
 *   mood: "fine" | "upset" | "busy", walking: boolean}} Figure */

const QUEUE_GAP = 0.3;
const LONGEST_QUEUE = 7;
const LONGEST_WALK = 24;
const STRIDE_MS = { least: 40, first: 220, most: 600 };

/** The cells along which a queue is drawn: from the door, keeping to open ground and to paths where it can.
 * @param {WorldIndex} world @param {BuildingView} building @param {Point} door @param {number} length */
function queueLine(world, building, door, length) {
  const alongside = door.y < building.y || door.y >= building.y + building.height;
  let heading = alongside ? { x: 1, y: 0 } : { x: 0, y: 1 };
  let end = door;
  const line = [door];
  while (line.length < length) {
    const { x, y } = heading;
    const ways = [heading, { x: -x, y: -y }, { x: y, y: x }, { x: -y, y: -x }]
      .map((way) => ({ way, cell: { x: end.x + way.x, y: end.y + way.y } }))
      .filter(({ cell }) => !line.some((each) => each.x === cell.x && each.y === cell.y))
      .filter(({ cell }) => world.mapIndex.terrainAt(cell)?.walkable && !world.structureAt(cell));
    const next = ways.find(({ cell }) => !world.mapIndex.terrainAt(cell)?.buildable) ?? ways[0];
    if (!next) break;
    [heading, end] = [next.way, next.cell];
    line.push(end);
  }
  return line;
}

export class Crowd {
  /** @type {Map<string, Figure>} */
  figures = new Map();
  /** @type {Map<string, Point[]>} */
  #lines = new Map();
  #linesFor = "";
  #seenAt = -Infinity;
  #stride = STRIDE_MS.first;
  #tick = -1;

  /** Sets everyone walking to their places in a new view. @param {WorldIndex} world @param {number} now milliseconds */
  see(world, now) {
    this.advance(now);
    const { view, mapIndex } = world;
    const gap = now - this.#seenAt;
    if (view.tick > this.#tick && gap < STRIDE_MS.most) {
      // A little longer than the wait for the next view, so that a late one does not stop the walk.
      this.#stride = clamp(0.7 * this.#stride + 0.3 * 1.25 * gap, STRIDE_MS.least, STRIDE_MS.most);
    }
    const isSequel = view.tick >= this.#tick;
    [this.#seenAt, this.#tick] = [now, view.tick];

    const before = this.figures;
    const queued = this.#queuePlaces(world);
    this.figures = new Map();
    /** @param {Point & {id: string}} person @param {number} hue @param {boolean} isStaff @param {Figure["mood"]} mood */
    const place = ({ id, x, y }, hue, isStaff, mood) => {
      const last = before.get(id);
      const seed = last?.seed ?? hashToUnit(id);
      const to = queued.get(id) ?? { x: x + 0.18 + 0.64 * seed, y: y + 0.35 + 0.55 * ((seed * 97) % 1) };
      const walks = last && isSequel && Math.abs(last.x - to.x) + Math.abs(last.y - to.y) < LONGEST_WALK;
      const from = walks ? { x: last.x, y: last.y } : to;
      this.figures.set(id, { id, seed, from, to, x: from.x, y: from.y, hue, isStaff, mood, walking: false });
    };
    for (const guest of view.guests) {
      const mood = guest.intent.reason === "critical_need" ? "upset" : "fine";
      place(guest, mapIndex.guestHues.get(guest.archetypeId) ?? 0, false, mood);
    }
    for (const member of view.staff) {
      place(member, world.staffHues.get(member.roleId) ?? 0, true, member.status === "working" ? "busy" : "fine");
    }
  }

  /** @param {number} now @returns {boolean} whether anyone is still walking */
  advance(now) {
    const share = clamp((now - this.#seenAt) / this.#stride, 0, 1);
    let anyone = false;
    for (const figure of this.figures.values()) {
      const across = figure.to.x - figure.from.x;
      const down = figure.to.y - figure.from.y;
      figure.x = figure.from.x + across * share;
      figure.y = figure.from.y + down * share;
      figure.walking = share < 1 && Math.abs(across) + Math.abs(down) > 0.02;
      anyone ||= figure.walking;
    }
    return anyone;
  }

  /** The person drawn nearest to a place. @param {Point} place @param {number} reach in cells */
  nearest(place, reach) {
    let found = null;
    for (const figure of this.figures.values()) {
      const distance = Math.hypot(figure.x - place.x, figure.y - 0.22 - place.y);
      if (distance < reach) [found, reach] = [figure, distance];
    }
    return found;
  }

  /** @param {WorldIndex} world */
  #queuePlaces(world) {
    const layout = world.structures
      .map((structure) => `${structure.id},${structure.x},${structure.y},${structure.rotation}`)
      .join();
    if (layout !== this.#linesFor) [this.#lines, this.#linesFor] = [new Map(), layout];
    /** @type {Map<string, Point>} */
    const places = new Map();
    const heads = new Map(world.view.buildings.map((building) => [building.queue[0], building]));
    for (const head of world.view.guests) {
      const building = heads.get(head.id);
      if (!building) continue;
      const key = `${building.id},${head.x},${head.y}`;
      const line = this.#lines.get(key) ?? queueLine(world, building, { x: head.x, y: head.y }, LONGEST_QUEUE);
      this.#lines.set(key, line);
      const gap = Math.min(QUEUE_GAP, (line.length - 1) / building.queue.length);
      building.queue.forEach((id, index) => {
        const along = index * gap;
        const from = line[Math.floor(along)] ?? head;
        const to = line[Math.ceil(along)] ?? from;
        const sway = gap < QUEUE_GAP ? 0.5 * (hashToUnit(id) - 0.5) : 0;
        places.set(id, {
          x: from.x + (to.x - from.x) * (along % 1) + 0.5 + sway,
          y: from.y + (to.y - from.y) * (along % 1) + 0.65 + sway,
        });
      });
    }
    return places;
  }
}
