/** What the inspector says of one thing. */

import { grouped } from "../../../../web/models/grouping.js";
import { toTheCent } from "../../../../web/models/money.js";
import { covers } from "./camera.js";
import { gauge, percentOf } from "./figures.js";

/** @import {BuildingView, GuestView, IncidentView, Placed, StaffView} from "../view.js" */
/** @import {Point} from "./camera.js" */
/** @import {Sight} from "./sight.js" */

/** @type {Record<string, string>} */
const LEAVING = {
  stay_complete: "Going home",
  critical_need: "Leaving unhappy",
  unreachable: "Leaving, with nothing to do",
};
const WORK = { service: "Serving", clean: "Cleaning", restock: "Restocking", build: "Building" };
const ERRANDS = { service: "serve", clean: "clean", restock: "restock", build: "build" };

/** A name that tells two of a sort apart. @param {Sight} sight @param {Placed} lot */
export const addressOf = (sight, lot) => `${sight.nameOf(lot)} (${lot.x}, ${lot.y})`;

/** @param {Sight} sight @param {(incident: IncidentView) => boolean} isHere */
export function incidentsWhere(sight, isHere) {
  return [...grouped(sight.view.incidents.filter(isHere), (incident) => incident.definitionId)].map(([id, all]) => {
    const text = sight.land.incidents.get(id)?.text;
    return { id, name: (text?.name ?? id) + (all.length > 1 ? ` ×${all.length}` : ""), about: text?.description ?? "" };
  });
}

/** @param {Sight} sight @param {BuildingView} building */
export function waresOf(sight, building) {
  return Object.entries(building.pricesCents).map(([id, cents]) => {
    const product = sight.land.products.get(id);
    const units = building.inventory[id] ?? null;
    return {
      id,
      name: product?.text.name ?? id,
      typed: toTheCent(cents).replaceAll(",", ""),
      band: product ? `${toTheCent(product.price.minimumCents)} to ${toTheCent(product.price.maximumCents)}` : "",
      stock: units === null ? "" : units ? `${units} left` : "Sold out",
      sellers: sight.view.buildings
        .filter((each) => each.status === "open" && id in each.pricesCents)
        .map((each) => each.id),
    };
  });
}

/** @param {Sight} sight @param {GuestView} guest */
export function guestOf(sight, guest) {
  const { catalog, archetypes, products } = sight.land;
  const { intent } = guest;
  const target = sight.buildings.get(intent.buildingId ?? "");
  const product = products.get(intent.productId ?? "");
  const isQueued = guest.lifecycle === "queued" || guest.lifecycle === "served";
  const errand = target && `${isQueued ? "Queueing at" : "Heading for"} ${sight.nameOf(target)}`;
  const others = [
    ...catalog.guestConditions.map((meter) => ({ meter, value: guest.conditions[meter.id] })),
    ...catalog.opinions.map((meter) => ({ meter, value: guest.opinions[meter.id] })),
  ];
  return {
    name: archetypes.get(guest.archetypeId)?.text.name ?? guest.archetypeId,
    about: archetypes.get(guest.archetypeId)?.text.description ?? "",
    doing: errand
      ? errand + (product ? `: ${product.text.name}` : "")
      : (LEAVING[intent.reason ?? ""] ?? "Waiting for something to do"),
    gauges: [
      ...catalog.needs.flatMap((need) =>
        need.id in guest.needs ? [gauge(need.text.name, percentOf(need, guest.needs[need.id]))] : [],
      ),
      gauge("Patience", Math.round((100 * guest.patienceRemainingTicks) / Math.max(1, guest.patienceCapacityTicks))),
    ],
    facts: [
      ["Cash", toTheCent(guest.cashCents)],
      ["Satisfaction", String(guest.satisfaction)],
      ...others.flatMap(({ meter, value }) => (value === undefined ? [] : [[meter.text.name, String(value)]])),
    ],
  };
}

/** @param {Sight} sight @param {StaffView} member */
export function memberOf(sight, { roleId, buildingId, zoneId, task, status }) {
  const post = sight.buildings.get(buildingId ?? "");
  const zone = sight.land.zones.get(zoneId ?? "");
  return {
    name: sight.roleName(roleId),
    doing: !task ? "Idle" : status === "working" ? WORK[task.type] : `On the way to ${ERRANDS[task.type]}`,
    where: [post && addressOf(sight, post), zone?.text.name].filter(Boolean).join(", ") || "No post",
  };
}

/** Where a member could be posted: the buildings that ask for the role, and the present post.
 * @param {Sight} sight @param {StaffView} member */
export function postsFor(sight, member) {
  const posts = sight.view.buildings.flatMap((building) => {
    const need = sight.staffing(building).find((each) => each.roleId === member.roleId);
    const label = addressOf(sight, building) + (need?.missing ? " – wanted" : "");
    return need || building.id === member.buildingId ? [{ value: building.id, label }] : [];
  });
  return [{ value: "", label: "None" }, ...posts];
}

/** @param {Sight} sight @param {Point} cell */
export function groundOf(sight, cell) {
  const { land } = sight;
  const isHere = (/** @type {Point | null} */ each) => each?.x === cell.x && each.y === cell.y;
  const terrain = land.terrainAt(cell);
  const piece = land.map.scenery.find((each) => covers(each, cell));
  const text = land.scenery.get(piece?.definitionId ?? "")?.text ?? terrain?.text;
  return {
    name: text?.name ?? "",
    about: text?.description ?? "",
    isGate: land.map.spawnPoints.some(isHere) || land.map.exits.some(isHere),
    zones: land.map.zoneAreas.filter((zone) => zone.cells.some(isHere)),
    incidents: incidentsWhere(sight, (incident) => isHere(incident.position)),
  };
}

/** A cell in a few words, for someone who can't see the map. @param {Sight} sight @param {Point} cell */
export function spoken(sight, cell) {
  const lot = sight.lotAt(cell);
  const ground = groundOf(sight, cell);
  const people = sight.idsAt(cell).length - 1;
  return [
    lot ? sight.nameOf(lot) : ground.name,
    lot && ("status" in lot ? sight.troubleAt(lot) : "being built"),
    ground.isGate && "gate",
    people && (people === 1 ? "1 person" : `${people} people`),
    ...ground.incidents.map((incident) => incident.name),
    `at ${cell.x}, ${cell.y}`,
  ]
    .filter(Boolean)
    .join(", ");
}
