/** The world's screen on a made-up park, which has one of each thing that the map can draw. */

import { exampleState, mounted } from "../../../web/catalog/harness.js";
import * as screen from "./index.js";
import { noise } from "./model/appearance.js";

/** @import {Example} from "../../../web/types/screen.js" */
/** @import {BuildOption, BuildingView, GuestView, IncidentView, WorldView} from "./view.js" */

const PLAN = [
  "hh..................,,~~",
  "h...................,,~~",
  "....................,~~~",
  "....................,~~~",
  "====================---~",
  "......=.........=...---~",
  "......=.........=...,,~~",
  "......=.........=...,,~~",
  "......===========..,,,~#",
  "##.................,,~~~",
];
/** @type {Record<string, string>} */
const TERRAIN = { ".": "grass", "=": "path", ",": "sand", "~": "water", "-": "deck", "#": "rock", h: "hedge" };
/** The id, place and size of each building. @type {[string, number, number, number, number][]} */
const LOTS = [
  ["tea_stall", 1, 3, 2, 1],
  ["toilets", 4, 2, 2, 2],
  ["carousel", 7, 2, 2, 2],
  ["big_wheel", 10, 1, 3, 3],
  ["ice_cart", 14, 3, 1, 1],
  ["museum", 16, 2, 3, 2],
  ["golf", 7, 6, 3, 2],
  ["depot", 11, 6, 2, 2],
  ["bench", 14, 7, 1, 1],
  ["bin", 3, 5, 1, 1],
  ["border", 15, 7, 1, 1],
  ["boats", 21, 3, 1, 1],
  ["deckchairs", 20, 7, 2, 1],
];
/** @type {Record<string, string>} */
const OPERATIONS = { bin: "waste", depot: "support", border: "decorative" };
const SCENERY = ["tree", "pine", "palm", "statue", "fountain", "lamp", "stone", "flowers"];
const INCIDENTS = ["litter", "spill", "fire", "breakdown", "weather"];

/** @param {string} id @param {string} [description] */
function named(id, description = "") {
  const name = id[0].toUpperCase() + id.slice(1).replace("_", " ");
  return { id, text: { nameKey: id, name, descriptionKey: id, description } };
}

/** @param {(typeof LOTS)[number]} structure @param {number} index @returns {BuildOption} */
function option([id, , , width, height], index) {
  const blockedBy = id === "big_wheel" ? ["insufficient_funds"] : id === "museum" ? ["building_locked"] : [];
  const entrances = [{ x: 0, y: height }];
  return {
    definitionId: id,
    canBuild: !blockedBy.length,
    blockedBy,
    text: named(id, index ? "" : "Strong and sweet. Needs an attendant.").text,
    footprint: { width, height },
    entrances,
    allowedRotations: [0, 90],
    facings: [
      { rotation: 0, width, height, entrances },
      { rotation: 90, width: height, height: width, entrances: [{ x: -1, y: 0 }] },
    ],
    constructionCostCents: 6000 * width * height,
    constructionWork: 40,
    operatingCostCentsPerDay: 300 * width,
    productIds: index ? [] : ["tea"],
    operation: OPERATIONS[id] ?? "service",
    staffRequirements: index ? [] : [{ roleId: "attendant", count: 1 }],
  };
}

/** @param {(typeof LOTS)[number]} structure @param {number} index @returns {BuildingView} */
function building([definitionId, x, y, width, height], index) {
  const queue = definitionId === "carousel" ? Array.from({ length: 8 }, (_, number) => `guest:${number}`) : [];
  return {
    ...{ id: `building:${index}`, definitionId, x, y, width, height, rotation: 0, entrances: [{ x, y: y + height }] },
    status: definitionId === "boats" ? "closed" : "open",
    cleanliness: 85,
    wear: 40,
    queueLength: queue.length,
    queue,
    pricesCents: index ? {} : { tea: 150 },
    inventory: index ? {} : { tea: 12 },
  };
}

/** @param {number} number @returns {GuestView} */
function guest(number) {
  const isQueued = number < 8;
  const place = isQueued ? { x: 7, y: 4 } : { x: Math.floor(22 * noise(number, 1)), y: 4 };
  return {
    ...{ id: `guest:${number}`, archetypeId: number % 3 ? "family" : "student", ...place },
    lifecycle: isQueued ? "queued" : "seeking",
    intent:
      number === 9
        ? { kind: "leave", buildingId: null, productId: null, reason: "critical_need" }
        : { kind: "seek_service", buildingId: "building:2", productId: null, reason: null },
    ...{ cashCents: 2350, needs: { thirst: 30 * number, fun: 800 }, conditions: {}, opinions: {}, satisfaction: 61 },
    ...{ patienceRemainingTicks: 40, patienceCapacityTicks: 60 },
  };
}

/** @param {string} definitionId @param {number} index @returns {IncidentView} */
function incident(definitionId, index) {
  const position = index < 3 ? { x: 9 + 2 * index, y: 8 } : null;
  const buildingId = index === 3 ? "building:1" : null;
  return {
    id: `incident:${index}`,
    definitionId,
    severity: "minor",
    buildingId,
    zoneId: null,
    position,
    amount: 4,
    startedAtTick: 0,
  };
}

const cells = PLAN.flatMap((row, y) => [...row].map((mark, x) => ({ position: { x, y }, terrainId: TERRAIN[mark] })));

/** @type {WorldView} */
const PARK = {
  tick: 310,
  queuedGuests: 8,
  scenario: {
    ...named("park", "A little of everything."),
    ticksPerDay: 120,
    maxTicksPerAction: 1000,
    timeLimitTicks: 1200,
    day: 2,
  },
  finances: {
    cashCents: 48250,
    revenueTodayCents: 9100,
    expensesTodayCents: 4000,
    revenueTotalCents: 61000,
    expensesTotalCents: 82750,
  },
  map: {
    ...named("map"),
    width: PLAN[0].length,
    height: PLAN.length,
    defaultTerrainId: "grass",
    terrainOverrides: cells,
    topology: { kind: "orthogonal_grid" },
    spawnPoints: [{ x: 0, y: 4 }],
    exits: [{ x: 0, y: 4 }],
    zones: ["shore"],
    zoneAreas: [
      {
        ...named("shore"),
        cells: cells.filter((cell) => cell.terrainId === "sand").map((cell) => cell.position),
        serviceRadius: 0,
        maxOccupancy: 40,
      },
    ],
    scenery: SCENERY.map((definitionId, index) => {
      return {
        id: `scenery:${index}`,
        definitionId,
        x: 3 + 2 * index,
        y: index === 4 ? 9 : 0,
        width: 1,
        height: 1,
        rotation: 0,
      };
    }),
    ...{ revision: 0, buildingCount: LOTS.length, guestCount: 30, staffCount: 1 },
  },
  catalog: {
    terrain: Object.entries(TERRAIN).map(([mark, id]) => {
      return { ...named(id), walkable: ".=,-".includes(mark), buildable: ".,-".includes(mark), moveCost: 1 };
    }),
    scenery: SCENERY.map((id) => named(id)),
    needs: ["thirst", "fun"].map((id) => ({ ...named(id), minimum: 0, maximum: 1000 })),
    guestConditions: [],
    opinions: [],
    products: [{ ...named("tea"), price: { minimumCents: 75, maximumCents: 300, defaultCents: 150 } }],
    guestArchetypes: [named("family"), named("student")],
    incidents: INCIDENTS.map((kind) => ({ ...named(kind), kind })),
  },
  buildOptions: LOTS.map(option),
  staffOptions: ["attendant", "handyman"].map((id, index) => ({
    definitionId: id,
    text: named(id).text,
    hireCostCents: 2000,
    wageCentsPerDay: 1200,
    canHire: true,
    blockedBy: [],
    supportedTaskKinds: [index ? "build" : "service"],
  })),
  buildings: LOTS.map(building),
  constructionSites: [
    {
      id: "construction-site:40",
      definitionId: "toilets",
      x: 3,
      y: 7,
      width: 2,
      height: 2,
      rotation: 0,
      workRemaining: 25,
    },
  ],
  guests: Array.from({ length: 30 }, (_, number) => guest(number)),
  staff: [
    {
      ...{ id: "staff:41", roleId: "handyman", status: "working", zoneId: null, buildingId: null, x: 3, y: 9 },
      task: { id: "task:42", type: "build", status: "in_progress", targetId: "construction-site:40" },
    },
  ],
  incidents: INCIDENTS.map(incident),
  objectives: [
    { ...named("open_up", "Build a stall."), state: "met", value: 1, target: 1, unit: null },
    { ...named("make_money", "Have 2,000 in hand."), state: "active", value: 48250, target: 200000, unit: "cents" },
  ],
  alerts: INCIDENTS.map((id, index) => ({
    id: `alert:${index}`,
    type: "incident_active",
    severity: id === "fire" ? "critical" : "warning",
    issuedAtTick: 0,
    titleKey: id,
    title: named(id).text.name,
    messageKey: id,
    message: "Somebody should see to it.",
    entityId: `incident:${index}`,
  })),
  policies: [],
  ending: null,
};

const LOST = { resolution: "failed", failure: named("closing_time", "The season is over.") };
const WATCHED = {
  screenState: { role: /** @type {const} */ ("spectator"), canAct: false, canRestart: false },
  snapshot: {
    clock: { speed: 10, driverId: "Ada", clockId: "page" },
    members: ["Ada", "Ben"].map((id) => ({ id, name: id, role: /** @type {const} */ ("player"), runs: [] })),
  },
};

/** @type {Example[]} */
export const examples = [
  { title: "A world in play", draw: () => mounted(screen, exampleState(PARK)) },
  { title: "Watched by a spectator", draw: () => mounted(screen, exampleState(PARK, WATCHED)) },
  { title: "Lost", draw: () => mounted(screen, exampleState({ ...PARK, ending: LOST })) },
];
