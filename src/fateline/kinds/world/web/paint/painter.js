/** One frame of the map. Static things are kept on an offscreen backdrop, which is drawn again only when it changes. */

import { covers, meets, visibleBox } from "../model/camera.js";
import { CREAM, INK, TURN, contextOf, offscreen, stroke } from "./shapes.js";
import { paintBuilding, paintDoor, paintSite } from "./buildings.js";
import { Ground } from "./ground.js";
import {
  incidentMarkersOf,
  paintFrame,
  paintBuildPreview,
  paintGrid,
  paintIncident,
  paintTag,
  paintTags,
  useTagFont,
} from "./overlays.js";
import { SpriteCache } from "./people.js";
import { paintScenery } from "./scenery.js";

/** @import {Box, Camera, Size} from "../model/camera.js" */
/** @import {Crowd} from "../model/crowd.js" */
/** @import {WorldIndex} from "../model/world.js" */
/** @import {Ctx} from "./shapes.js" */
/** @import {BuildPreview} from "./overlays.js" */

/** @typedef {object} Picture
 * @property {WorldIndex} world
 * @property {Crowd} crowd
 * @property {Camera} camera
 * @property {Size} viewport
 * @property {boolean} isDark
 * @property {boolean} showsZones
 * @property {string | null} selected
 * @property {Box | null} cursor
 * @property {BuildPreview | null} buildPreview */

const DUSK = "rgb(10 24 66 / 33%)";
const HIGHLIGHT = "#ffe14d";
// While the camera moves, the backdrop is stretched to fit, and drawn afresh no more often than this. A backdrop
// that is slow to draw waits for several times as long as it took.
const REDRAW_MS = 120;
const REST = 4;

export class Painter {
  #backdrop = offscreen(1, 1);
  #drawn = { ground: /** @type {Ground | null} */ (null), looks: "", matrix: new DOMMatrix(), at: -Infinity };
  #sprites = new SpriteCache();
  /** @type {{world: WorldIndex, ground: Ground, markers: ReturnType<typeof incidentMarkersOf>, structures: string} | null} */
  #known = null;
  #ctx;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#ctx = contextOf(canvas);
  }

  /** @param {Picture} picture @param {number} now @returns {boolean} whether it needs another frame to be sharp */
  paint(picture, now) {
    const { world, crowd, camera, viewport } = picture;
    const ctx = this.#ctx;
    const ratio = Math.min(2, devicePixelRatio);
    const [width, height] = [Math.round(viewport.width * ratio), Math.round(viewport.height * ratio)];
    if (!this.#known || ctx.canvas.width !== width || ctx.canvas.height !== height) {
      for (const { canvas } of [ctx, this.#backdrop]) Object.assign(canvas, { width, height });
      useTagFont(ctx);
    }
    const seen = visibleBox(camera, viewport);
    const unit = camera.scale * ratio;
    const matrix = new DOMMatrix([unit, 0, 0, unit, Math.round(-seen.x * unit), Math.round(-seen.y * unit)]);
    const { ground, markers, structures } = this.#prepare(world);

    const looks = [structures, width, height, picture.isDark, picture.showsZones, !picture.buildPreview].join();
    const hasMoved = () => String(matrix) !== String(this.#drawn.matrix);
    if (
      ground !== this.#drawn.ground ||
      looks !== this.#drawn.looks ||
      (hasMoved() && now - this.#drawn.at > REDRAW_MS)
    ) {
      this.#paintBackdrop(picture, ground, matrix, seen);
      this.#drawn = { ground, looks, matrix, at: now };
    }
    ctx.resetTransform();
    ctx.clearRect(0, 0, width, height);
    if (hasMoved()) ctx.setTransform(matrix.multiply(this.#drawn.matrix.inverse()));
    ctx.drawImage(this.#backdrop.canvas, 0, 0);
    if (this.#drawn.at === now) this.#drawn.at += REST * (performance.now() - now);

    ctx.setTransform(matrix);
    for (const marker of markers) if (meets(marker.box, seen, 1)) paintIncident(ctx, marker);
    ctx.resetTransform();
    const figures = [...crowd.figures.values()].filter((figure) => covers(seen, figure, 1));
    figures.sort((a, b) => a.y - b.y);
    this.#sprites.paint(ctx, figures, matrix, now);
    ctx.setTransform(matrix);
    paintSelection(ctx, picture);
    paintTags(ctx, world, seen, camera.scale);
    paintCursor(ctx, picture);
    return hasMoved();
  }

  /** @param {WorldIndex} world */
  #prepare(world) {
    if (this.#known?.world === world) return this.#known;
    const ground = this.#known?.ground.mapIndex === world.mapIndex ? this.#known.ground : new Ground(world.mapIndex);
    const structures = world.structures.map((structure) => [
      structure.id,
      structure.definitionId,
      structure.x,
      structure.y,
      structure.rotation,
      "status" in structure && structure.status,
    ]);
    return (this.#known = { world, ground, markers: incidentMarkersOf(world), structures: structures.join() });
  }

  /** @param {Picture} picture @param {Ground} ground @param {DOMMatrix} matrix @param {Box} seen */
  #paintBackdrop({ world, camera, isDark, showsZones, buildPreview }, ground, matrix, seen) {
    const ctx = this.#backdrop;
    const { map } = world.mapIndex;
    ctx.reset();
    useTagFont(ctx);
    ctx.setTransform(matrix);
    ground.paint(ctx, seen, camera.scale);
    if (buildPreview) paintGrid(ctx, map, camera.scale);
    if (isDark) tint(ctx, DUSK, seen);
    for (const building of world.view.buildings) {
      if (world.options.get(building.definitionId)?.operation !== "service") continue;
      for (const door of building.entrances) paintDoor(ctx, building, door, "rgb(70 56 40 / 45%)");
    }
    const standing = [
      ...map.scenery.map((piece) => ({
        box: piece,
        paint: () => world.structureAt(piece) || paintScenery(ctx, piece),
      })),
      ...world.view.constructionSites.map((site) => ({
        box: site,
        paint: () => paintSite(ctx, site, world.looks.get(site.definitionId)),
      })),
      ...world.view.buildings.map((building) => ({
        box: building,
        paint: () => {
          const look = world.looks.get(building.definitionId);
          ctx.globalAlpha = building.status === "open" ? 1 : 0.55;
          if (look) paintBuilding(ctx, building, look);
          ctx.globalAlpha = 1;
        },
      })),
    ].filter(({ box }) => meets(box, seen, 1));
    for (const each of standing.sort((a, b) => a.box.y + a.box.height - b.box.y - b.box.height)) each.paint();
    for (const zone of showsZones ? map.zoneAreas : []) {
      stroke(ctx, "rgb(20 26 34 / 55%)", 3.5 / camera.scale, ground.zone(zone.id));
      stroke(ctx, CREAM, 1.5 / camera.scale, ground.zone(zone.id));
      if (zone.cells.length) paintTag(ctx, camera.scale, centreOf(zone.cells), zone.text.name, INK, CREAM);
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

/** @param {Ctx} ctx @param {string} colour @param {Box} seen */
function tint(ctx, colour, seen) {
  ctx.globalCompositeOperation = "source-atop";
  ctx.fillStyle = colour;
  ctx.fillRect(seen.x - 1, seen.y - 1, seen.width + 2, seen.height + 2);
  ctx.globalCompositeOperation = "source-over";
}

/** @param {Ctx} ctx @param {Picture} picture */
function paintSelection(ctx, { world, crowd, camera: { scale }, selected }) {
  const figure = crowd.figures.get(selected ?? "");
  const box = selected && !figure ? world.locate(selected) : null;
  if (box) paintFrame(ctx, box, scale, HIGHLIGHT);
  if (figure) {
    ctx.beginPath();
    ctx.arc(figure.x, figure.y - 0.27, Math.max(0.42, 9 / scale), 0, TURN);
    stroke(ctx, INK, 4.5 / scale);
    stroke(ctx, HIGHLIGHT, 2.5 / scale);
  }
}

/** @param {Ctx} ctx @param {Picture} picture */
function paintCursor(ctx, { world, camera: { scale }, cursor, buildPreview }) {
  if (buildPreview) return paintBuildPreview(ctx, buildPreview, scale);
  if (!cursor) return;
  const structure = world.structureAt(cursor);
  paintFrame(ctx, cursor, scale, CREAM);
  if (!structure) return;
  const below = { x: structure.x + structure.width / 2, y: structure.y + structure.height + 11 / scale };
  paintTag(ctx, scale, below, world.nameOf(structure), INK, CREAM);
}
