/** One frame of the map. What stands still is kept on a backdrop, which is drawn again only when it changes. */

import { covers, meets, visibleBox } from "../model/camera.js";
import { CREAM, INK, TURN, penOf, sheet, stroke } from "./brush.js";
import { paintBuilding, paintDoor, paintSite } from "./buildings.js";
import { Ground } from "./ground.js";
import { heapsOf, paintFrame, paintGhost, paintGrid, paintHeap, paintTag, paintTags, useTagFont } from "./marks.js";
import { Wardrobe } from "./people.js";
import { paintScenery } from "./scenery.js";

/** @import {Box, Camera, Size} from "../model/camera.js" */
/** @import {Crowd} from "../model/crowd.js" */
/** @import {Sight} from "../model/sight.js" */
/** @import {Pen} from "./brush.js" */
/** @import {Ghost} from "./marks.js" */

/** @typedef {object} Picture
 * @property {Sight} sight
 * @property {Crowd} crowd
 * @property {Camera} camera
 * @property {Size} port
 * @property {boolean} isDark
 * @property {boolean} showsZones
 * @property {string | null} selected
 * @property {Box | null} cursor
 * @property {Ghost | null} ghost */

const DUSK = "rgb(10 24 66 / 33%)";
const HIGHLIGHT = "#ffe14d";
// While the camera moves, the backdrop is stretched to fit, and drawn afresh no more often than this. A backdrop
// that is slow to draw waits for several times as long as it took.
const REDRAW_MS = 120;
const REST = 4;

export class Painter {
  #backdrop = sheet(1, 1);
  #drawn = { ground: /** @type {Ground | null} */ (null), looks: "", matrix: new DOMMatrix(), at: -Infinity };
  #wardrobe = new Wardrobe();
  /** @type {{sight: Sight, ground: Ground, heaps: ReturnType<typeof heapsOf>, lots: string} | null} */
  #known = null;
  #pen;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#pen = penOf(canvas);
  }

  /** @param {Picture} picture @param {number} now @returns {boolean} whether it needs another frame to be sharp */
  paint(picture, now) {
    const { sight, crowd, camera, port } = picture;
    const pen = this.#pen;
    const ratio = Math.min(2, devicePixelRatio);
    const [width, height] = [Math.round(port.width * ratio), Math.round(port.height * ratio)];
    if (!this.#known || pen.canvas.width !== width || pen.canvas.height !== height) {
      for (const { canvas } of [pen, this.#backdrop]) Object.assign(canvas, { width, height });
      useTagFont(pen);
    }
    const seen = visibleBox(camera, port);
    const unit = camera.scale * ratio;
    const matrix = new DOMMatrix([unit, 0, 0, unit, Math.round(-seen.x * unit), Math.round(-seen.y * unit)]);
    const { ground, heaps, lots } = this.#study(sight);

    const looks = [lots, width, height, picture.isDark, picture.showsZones, !picture.ghost].join();
    const hasMoved = () => String(matrix) !== String(this.#drawn.matrix);
    if (
      ground !== this.#drawn.ground ||
      looks !== this.#drawn.looks ||
      (hasMoved() && now - this.#drawn.at > REDRAW_MS)
    ) {
      this.#paintBackdrop(picture, ground, matrix, seen);
      this.#drawn = { ground, looks, matrix, at: now };
    }
    pen.resetTransform();
    pen.clearRect(0, 0, width, height);
    if (hasMoved()) pen.setTransform(matrix.multiply(this.#drawn.matrix.inverse()));
    pen.drawImage(this.#backdrop.canvas, 0, 0);
    if (this.#drawn.at === now) this.#drawn.at += REST * (performance.now() - now);

    pen.setTransform(matrix);
    for (const heap of heaps) if (meets(heap.box, seen, 1)) paintHeap(pen, heap);
    pen.resetTransform();
    const figures = [...crowd.figures.values()].filter((figure) => covers(seen, figure, 1));
    this.#wardrobe.paint(
      pen,
      figures.sort((a, b) => a.y - b.y),
      matrix,
      now,
    );
    pen.setTransform(matrix);
    paintSelection(pen, picture);
    paintTags(pen, sight, seen, camera.scale);
    paintCursor(pen, picture);
    return hasMoved();
  }

  /** @param {Sight} sight */
  #study(sight) {
    if (this.#known?.sight === sight) return this.#known;
    const ground = this.#known?.ground.land === sight.land ? this.#known.ground : new Ground(sight.land);
    const lots = sight.lots.map((lot) => [
      lot.id,
      lot.definitionId,
      lot.x,
      lot.y,
      lot.rotation,
      "status" in lot && lot.status,
    ]);
    return (this.#known = { sight, ground, heaps: heapsOf(sight), lots: lots.join() });
  }

  /** @param {Picture} picture @param {Ground} ground @param {DOMMatrix} matrix @param {Box} seen */
  #paintBackdrop({ sight, camera, isDark, showsZones, ghost }, ground, matrix, seen) {
    const pen = this.#backdrop;
    const { map } = sight.land;
    pen.reset();
    useTagFont(pen);
    pen.setTransform(matrix);
    ground.paint(pen, seen, camera.scale);
    if (ghost) paintGrid(pen, map, camera.scale);
    if (isDark) tint(pen, DUSK, seen);
    for (const building of sight.view.buildings) {
      if (sight.options.get(building.definitionId)?.operation !== "service") continue;
      for (const door of building.entrances) paintDoor(pen, building, door, "rgb(70 56 40 / 45%)");
    }
    const standing = [
      ...map.scenery.map((piece) => ({ box: piece, paint: () => sight.lotAt(piece) || paintScenery(pen, piece) })),
      ...sight.view.constructionSites.map((site) => ({
        box: site,
        paint: () => paintSite(pen, site, sight.looks.get(site.definitionId)),
      })),
      ...sight.view.buildings.map((building) => ({
        box: building,
        paint: () => {
          const look = sight.looks.get(building.definitionId);
          pen.globalAlpha = building.status === "open" ? 1 : 0.55;
          if (look) paintBuilding(pen, building, look);
          pen.globalAlpha = 1;
        },
      })),
    ].filter(({ box }) => meets(box, seen, 1));
    for (const each of standing.sort((a, b) => a.box.y + a.box.height - b.box.y - b.box.height)) each.paint();
    for (const zone of showsZones ? map.zoneAreas : []) {
      const middle = zone.cells[zone.cells.length >> 1];
      stroke(pen, "rgb(20 26 34 / 55%)", 3.5 / camera.scale, ground.zone(zone.id));
      stroke(pen, CREAM, 1.5 / camera.scale, ground.zone(zone.id));
      if (middle) paintTag(pen, camera.scale, centreOf(zone.cells), zone.text.name, INK, CREAM);
    }
  }
}

/** The middle of the cell nearest to the middle of them all. @param {readonly {x: number, y: number}[]} cells */
function centreOf(cells) {
  const x = cells.reduce((sum, cell) => sum + cell.x, 0) / cells.length;
  const y = cells.reduce((sum, cell) => sum + cell.y, 0) / cells.length;
  const nearest = cells.reduce((a, b) => (Math.hypot(a.x - x, a.y - y) <= Math.hypot(b.x - x, b.y - y) ? a : b));
  return { x: nearest.x + 0.5, y: nearest.y + 0.5 };
}

/** @param {Pen} pen @param {string} colour @param {Box} seen */
function tint(pen, colour, seen) {
  pen.globalCompositeOperation = "source-atop";
  pen.fillStyle = colour;
  pen.fillRect(seen.x - 1, seen.y - 1, seen.width + 2, seen.height + 2);
  pen.globalCompositeOperation = "source-over";
}

/** @param {Pen} pen @param {Picture} picture */
function paintSelection(pen, { sight, crowd, camera: { scale }, selected }) {
  const figure = crowd.figures.get(selected ?? "");
  const box = selected && !figure ? sight.locate(selected) : null;
  if (box) paintFrame(pen, box, scale, HIGHLIGHT);
  if (figure) {
    pen.beginPath();
    pen.arc(figure.x, figure.y - 0.27, Math.max(0.42, 9 / scale), 0, TURN);
    stroke(pen, INK, 4.5 / scale);
    stroke(pen, HIGHLIGHT, 2.5 / scale);
  }
}

/** @param {Pen} pen @param {Picture} picture */
function paintCursor(pen, { sight, camera: { scale }, cursor, ghost }) {
  if (ghost) return paintGhost(pen, ghost, scale);
  if (!cursor) return;
  const lot = sight.lotAt(cursor);
  paintFrame(pen, cursor, scale, CREAM);
  if (lot)
    paintTag(
      pen,
      scale,
      { x: lot.x + lot.width / 2, y: lot.y + lot.height + 11 / scale },
      sight.nameOf(lot),
      INK,
      CREAM,
    );
}
