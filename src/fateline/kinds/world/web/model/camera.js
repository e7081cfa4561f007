/** What part of the map is on show. `x` and `y` are the cell at the centre, and `scale` is the pixels in a cell. */

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{width: number, height: number}} Size */
/** @typedef {Point & Size} Box */
/** @typedef {Point & {scale: number}} Camera */

const CLOSEST = 120;
const CLOSEST_FIT = 72;
const NARROW = 600;
const LEGIBLE = 15;
const FINGER = 26;
const MARGIN = 0.4;

/** @param {number} value @param {number} least @param {number} most */
export const clamp = (value, least, most) => Math.min(most, Math.max(least, value));

/** @param {Size} map @param {Size} viewport @returns {Camera} */
export function wholeMap(map, viewport) {
  const scale = Math.min(viewport.width / (map.width + 2 * MARGIN), viewport.height / (map.height + 2 * MARGIN));
  return { x: map.width / 2, y: map.height / 2, scale: clamp(scale, 0.5, CLOSEST_FIT) };
}

/** The whole map, or on a narrow screen the part by the gate, at a size that a finger can use.
 * @param {Size} map @param {Size} viewport @param {Point} gate @returns {Camera} */
export function opening(map, viewport, gate) {
  const whole = wholeMap(map, viewport);
  if (viewport.width >= NARROW || whole.scale >= LEGIBLE) return whole;
  const filling = Math.max(viewport.width / (map.width + 2 * MARGIN), viewport.height / (map.height + 2 * MARGIN));
  return showing({ ...whole, scale: Math.min(FINGER, filling) }, viewport, { ...gate, width: 1, height: 1 });
}

/** Keeps the centre over the map. @param {Camera} camera @param {Size} map @returns {Camera} */
function clamped({ x, y, scale }, map) {
  return { x: clamp(x, 0, map.width), y: clamp(y, 0, map.height), scale };
}

/** The place on the map under a pixel, in fractions of a cell. @param {Camera} camera @param {Size} viewport @param {Point} pixel */
export function placeAt(camera, viewport, pixel) {
  return {
    x: camera.x + (pixel.x - viewport.width / 2) / camera.scale,
    y: camera.y + (pixel.y - viewport.height / 2) / camera.scale,
  };
}

/** @param {Camera} camera @param {Size} viewport @returns {Box} */
export function visibleBox(camera, viewport) {
  const size = { width: viewport.width / camera.scale, height: viewport.height / camera.scale };
  return { ...placeAt(camera, viewport, { x: 0, y: 0 }), ...size };
}

/** @param {Camera} camera @param {Size} map @param {number} across pixels @param {number} down */
export function dragged(camera, map, across, down) {
  return clamped({ ...camera, x: camera.x - across / camera.scale, y: camera.y - down / camera.scale }, map);
}

/** Leaves what is under `pixel` where it is.
 * @param {Camera} camera @param {Size} map @param {Size} viewport @param {number} factor @param {Point} pixel */
export function zoomed(camera, map, viewport, factor, pixel) {
  const scale = clamp(camera.scale * factor, wholeMap(map, viewport).scale * 0.75, CLOSEST);
  const place = placeAt(camera, viewport, pixel);
  const share = camera.scale / scale;
  return clamped({ x: place.x + (camera.x - place.x) * share, y: place.y + (camera.y - place.y) * share, scale }, map);
}

/** The least move that brings a box into view, with a little room round it.
 * @param {Camera} camera @param {Size} viewport @param {Box} box @returns {Camera} */
export function showing(camera, viewport, box) {
  /** @param {number} centre @param {number} start @param {number} length @param {number} pixels */
  const along = (centre, start, length, pixels) => {
    const slack = Math.max(0, (pixels / camera.scale - length) / 2 - MARGIN);
    return clamp(centre, start + length / 2 - slack, start + length / 2 + slack);
  };
  const x = along(camera.x, box.x, box.width, viewport.width);
  const y = along(camera.y, box.y, box.height, viewport.height);
  return Math.abs(x - camera.x) + Math.abs(y - camera.y) < 1e-6 ? camera : { x, y, scale: camera.scale };
}

/** @param {Box} box @param {Point} point @param {number} [margin] */
export function covers(box, { x, y }, margin = 0) {
  return (
    x >= box.x - margin && y >= box.y - margin && x < box.x + box.width + margin && y < box.y + box.height + margin
  );
}

/** @param {Box} a @param {Box} b @param {number} margin */
export function meets(a, b, margin) {
  return (
    a.x < b.x + b.width + margin &&
    b.x < a.x + a.width + margin &&
    a.y < b.y + b.height + margin &&
    b.y < a.y + a.height + margin
  );
}
