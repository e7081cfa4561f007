/** A view has no pictures. A thing's appearance is chosen by the words in its id, or else by what it does. */

/** @import {BuildOption, TerrainView} from "../view.js" */

/** @typedef {"water" | "lava" | "sand" | "snow" | "earth" | "grass" | "deck" | "paving" | "hedge" | "rock"} Surface */
/** @typedef {"stall" | "house" | "cart" | "tent" | "wheel" | "boats" | "lawn" | "chairs" | "bench" | "bin" | "garden" | "shed"} Form */
/** @typedef {"cup" | "food" | "cone" | "people" | "star" | "note" | "cross" | "bag" | "wrench" | "moon"} Emblem */
/** @typedef {"palm" | "pine" | "tree" | "flowers" | "statue" | "fountain" | "lamp" | "stone"} Ornament */
/** @typedef {{form: Form, emblem: Emblem | null, initials: string, hue: number}} BuildingLook */

/** From the lowest to the highest. @type {Record<Surface, string>} */
export const SURFACES = {
  water: "water sea lake pond river ocean pool stream canal moat",
  lava: "lava magma",
  sand: "sand beach dune desert shore",
  snow: "snow ice frost",
  earth: "earth dirt mud soil field marsh swamp",
  grass: "grass lawn meadow green turf",
  deck: "deck decking wood pier bridge boardwalk jetty plank",
  paving: "path road street pavement floor plaza tile",
  hedge: "hedge forest tree bush jungle",
  rock: "rock wall cliff stone mountain",
};

/** @type {Partial<Record<Form, string>>} */
const FORMS = {
  wheel: "wheel ferris",
  boats: "pedalo boat jetty canoe dock marina pool diving swim",
  lawn: "golf pitch court tennis bowling playground",
  chairs: "deckchair lounger sunbed parasol",
  bench: "bench seat shelter",
  tent: "ride carousel roundabout skelter bandstand circus tent coaster slide",
  cart: "cart van barrow wagon truck",
  stall: "stall stand kiosk hut booth bar",
};

/** @type {Record<Emblem, string>} */
const EMBLEMS = {
  cone: "cornet icecream ice gelato",
  people: "toilet lavatory lavatories restroom loo wc washroom",
  food: "chip burger snack food pizza restaurant diner hotdog grill meal",
  cup: "tea coffee cafe drink lemonade water juice squash pop soda beer",
  note: "band bandstand music concert stage disco",
  star: "arcade game ride token cinema theatre theater casino",
  cross: "aid clinic hospital nurse medic",
  bag: "shop store gift souvenir market",
  wrench: "depot workshop",
  moon: "hotel inn hostel cabin bed",
};

/** @type {Record<Ornament, string>} */
const ORNAMENTS = {
  palm: "palm",
  pine: "pine fir spruce conifer",
  tree: "tree oak elm willow bush shrub",
  statue: "statue monument sculpture obelisk",
  fountain: "fountain well",
  lamp: "lamp lantern light torch sign flag",
  stone: "rock stone boulder",
  flowers: "flower rose garden",
};

// No greens, which would be lost on grass.
const HUES = [4, 208, 36, 330, 184, 268, 20, 226, 48, 298];

/** A hash of any text, from 0 to 1. @param {string} text */
export function hashToUnit(text) {
  let hash = 2166136261;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 16777619);
  return noise(hash, 0);
}

/** The same for two whole numbers. @param {number} a @param {number} b */
export function noise(a, b) {
  let hash = Math.imul(a, 374761393) + Math.imul(b, 668265263) + 1013904223;
  hash = Math.imul(hash ^ (hash >>> 13), 1274126177);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}

/** Whole words only, so that a cabinet is no cabin.
 * @template {string} Key @param {Partial<Record<Key, string>>} table @param {string} id @returns {Key | undefined} */
function byWord(table, id) {
  const words = id
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z]+/);
  const keys = /** @type {Key[]} */ (Object.keys(table));
  return keys.find((key) => table[key]?.split(" ").some((word) => words.includes(word) || words.includes(`${word}s`)));
}

/** @param {number} index a definition's place in its catalogue, so that neighbours differ */
export const hueOf = (index) => (HUES[index % HUES.length] ?? 0) + 7 * Math.floor(index / HUES.length);

/** @param {TerrainView} terrain @returns {Surface} */
export function surfaceOf(terrain) {
  return byWord(SURFACES, terrain.id) ?? (!terrain.walkable ? "rock" : terrain.buildable ? "grass" : "paving");
}

/** @param {string} id @returns {Ornament} */
export const ornamentOf = (id) => byWord(ORNAMENTS, id) ?? "flowers";

/** @param {BuildOption} option @returns {Form} */
function formOf({ operation, definitionId, footprint, productIds }) {
  if (operation === "waste") return "bin";
  if (operation === "support") return "shed";
  if (operation === "decorative") return "garden";
  const small = footprint.width * footprint.height <= 2;
  return (
    byWord(FORMS, definitionId) ?? (small && productIds.length && !byWord(EMBLEMS, definitionId) ? "stall" : "house")
  );
}

/** @param {BuildOption} option @param {number} index @returns {BuildingLook} */
export function lookOf(option, index) {
  const emblem = [option.definitionId, ...option.productIds].map((id) => byWord(EMBLEMS, id)).find(Boolean);
  const [first = ["?"], second] = (option.text.name.match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => [...word]);
  return {
    form: formOf(option),
    emblem: emblem ?? (option.operation === "support" ? "wrench" : null),
    initials: (first[0] ?? "").toUpperCase() + (second?.[0] ?? first[1] ?? "").toLowerCase(),
    hue: hueOf(index),
  };
}
