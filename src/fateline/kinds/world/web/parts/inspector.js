/** One building, site, guest, member of staff or cell, with what can be done to it. */

import { money, toTheCent } from "../../../../web/models/money.js";
import { count } from "../../../../web/models/words.js";
import { badge, button, field, form, iconButton, meter, notice, select } from "../../../../web/ui/controls.js";
import { h } from "../../../../web/ui/dom.js";
import { groundOf, guestOf, incidentsWhere, memberOf, postsFor, waresOf } from "../model/dossiers.js";
import { gauge } from "../model/figures.js";
import { portrait } from "../paint/portraits.js";
import { action, caption, choice, facts, section } from "./pieces.js";

/** @import {BuildingView, GuestView, SiteView, StaffView} from "../view.js" */
/** @import {Child} from "../../../../web/ui/dom.js" */
/** @import {Point} from "../model/camera.js" */
/** @import {Desk} from "./pieces.js" */

/** @typedef {{picture?: Child, name: string, state?: Child, about?: string, body?: Child}} Sheet */

/** @param {Desk} desk @param {string} id @param {() => void} close */
export function inspector(desk, id, close) {
  const { picture, name, state, about, body } = sheetOf(desk, id, close);
  return h(
    "section",
    { class: "stack world-inspector", key: "inspector", tabindex: -1, "aria-label": "Inspector" },
    h(
      "header",
      { class: "world-row" },
      picture,
      h("div", { class: "world-caption" }, h("h2", null, name), h("span", null, state)),
      iconButton("close", "Close the inspector", { onclick: close }),
    ),
    about && h("p", { class: "world-brief" }, about),
    body,
  );
}

/** @param {Desk} desk @param {string} id @param {() => void} close @returns {Sheet} */
function sheetOf(desk, id, close) {
  const { sight } = desk;
  const building = sight.buildings.get(id);
  if (building) return buildingSheet(desk, building, close);
  const site = sight.sites.get(id);
  if (site) return siteSheet(desk, site);
  const member = sight.view.staff.find((each) => each.id === id);
  if (member) return memberSheet(desk, member, close);
  const guest = sight.view.guests.find((each) => each.id === id);
  if (guest) return guestSheet(desk, guest);
  const cell = sight.locate(id);
  if (cell) return groundSheet(desk, cell);
  if (!id.startsWith("guest:")) return { name: "Gone", about: "This is no longer on the map." };
  return { name: "Gone home", about: "This guest has left.", body: otherGuests(desk, id) };
}

/** @param {ReturnType<typeof incidentsWhere>} incidents */
function troubles(incidents) {
  return h(
    "div",
    { class: "stack", key: "troubles" },
    incidents.map((each) => notice("warn", "alert", caption(each.name, each.about))),
  );
}

/** @param {Desk} desk @param {BuildingView} building @param {ReturnType<typeof waresOf>[number]} ware */
function priceForm({ canAct, orders }, building, { id, name, typed, band, stock, sellers }) {
  if (!canAct) return facts([[name, [typed, stock].filter(Boolean).join(" · ")]]);
  const input = h("input", {
    name: "price",
    value: typed,
    inputmode: "decimal",
    autocomplete: "off",
    size: 6,
    class: "number",
  });
  /** @param {MouseEvent} event */
  const everywhere = ({ currentTarget }) => {
    const entered = /** @type {HTMLButtonElement} */ (currentTarget).form?.querySelector("input");
    void orders.setPrice(sellers, id, entered?.value ?? "");
  };
  return form(
    { class: "world-price", key: `${building.id} ${id}`, "aria-label": `Price of ${name}` },
    (fields) => orders.setPrice([building.id], id, fields.price),
    h("label", null, caption(name, [band, stock].filter(Boolean).join(" · ")), input),
    button("Set", { type: "submit", small: true }),
    sellers.length > 1 &&
      button("All", {
        small: true,
        "aria-label": `Set at all ${sellers.length} buildings`,
        title: "Set wherever it is sold",
        onclick: everywhere,
      }),
  );
}

/** @param {Desk} desk @param {BuildingView} building */
function crewOf({ sight, canAct, orders, inspect }, building) {
  return sight.staffing(building).map(({ roleId, count, posted, missing }) => {
    const name = sight.roleName(roleId);
    const spare = sight.posted.get(null)?.find((member) => member.roleId === roleId);
    const cost = money(sight.roles.get(roleId)?.hireCostCents ?? 0);
    const fill = () => (spare ? orders.post(spare.id, building.id, null) : orders.hire(roleId, building));
    const label = !missing ? "Staffed" : spare ? "Post a spare one" : `Hire for ${cost}`;
    const members = posted.map((member) => {
      const doing = h("small", { class: "world-doing" }, memberOf(sight, member).doing);
      return choice(member.id, () => inspect(member.id), portrait("staff", roleId), caption(name), doing);
    });
    return h(
      "div",
      { key: roleId },
      h(
        "div",
        { class: "world-row" },
        caption(name, `${posted.length} of ${count} posted here`),
        canAct && action(label, missing, fill, { look: missing ? "primary" : "quiet" }),
      ),
      h("ul", { class: "world-slim" }, members),
    );
  });
}

/** @param {Desk} desk @param {BuildingView} building @param {() => void} close @returns {Sheet} */
function buildingSheet(desk, building, close) {
  const { sight, canAct, orders } = desk;
  const option = sight.options.get(building.definitionId);
  const trouble = sight.troubleAt(building);
  const [wares, crew] = [waresOf(sight, building), crewOf(desk, building)];
  const isOpen = building.status === "open";
  return {
    picture: portrait("building", building.definitionId),
    name: sight.nameOf(building),
    state: badge(trouble ?? "Open", !trouble ? "good" : trouble === "Broken" ? "bad" : "warn"),
    about: option?.text.description,
    body: [
      crew.length > 0 && section("Staff", crew),
      wares.length > 0 &&
        section(
          "Prices",
          wares.map((ware) => priceForm(desk, building, ware)),
        ),
      h(
        "div",
        { class: "world-gauges", key: "gauges" },
        meter(gauge("Clean", building.cleanliness)),
        meter(gauge("Repair", building.wear)),
      ),
      facts([
        ...(option?.operation === "service" ? [["Queue", count(building.queueLength)]] : []),
        ["Upkeep", `${toTheCent(option?.operatingCostCentsPerDay ?? 0)} a day`],
      ]),
      canAct &&
        h(
          "div",
          { class: "row", key: "verbs" },
          action(isOpen ? "Close for now" : "Open", building.status !== "broken", () => orders.toggle(building)),
          action("Demolish", true, async () => (await orders.demolish(building)) && close(), { icon: "trash" }),
        ),
      troubles(incidentsWhere(sight, (incident) => incident.buildingId === building.id)),
    ],
  };
}

/** @param {Desk} desk @param {SiteView} site @returns {Sheet} */
function siteSheet({ sight, canAct, orders }, site) {
  const builders = sight.view.staffOptions.filter((role) => role.supportedTaskKinds.includes("build"));
  const rows = builders.map(({ definitionId, text, hireCostCents, canHire }) => {
    const employed = sight.view.staff.filter((member) => member.roleId === definitionId).length;
    const hire = action(`Hire for ${money(hireCostCents)}`, canHire, () => orders.hire(definitionId), {
      look: employed ? undefined : "primary",
    });
    return h(
      "div",
      { class: "world-row", key: definitionId },
      caption(text.name, `${employed} on the payroll`),
      canAct && hire,
    );
  });
  return {
    picture: portrait("building", site.definitionId),
    name: sight.nameOf(site),
    state: badge("Being built", "warn"),
    about: sight.options.get(site.definitionId)?.text.description,
    body: [
      meter({ ...gauge("Built", Math.floor(100 * sight.progressOf(site))), tone: "accent" }),
      section("Builders", rows),
    ],
  };
}

/** @param {Desk} desk @param {StaffView} member @param {() => void} close @returns {Sheet} */
function memberSheet({ sight, canAct, orders }, member, close) {
  const { id, roleId, buildingId, zoneId } = member;
  const { name, doing, where } = memberOf(sight, member);
  const role = sight.roles.get(roleId);
  const posts = postsFor(sight, member);
  const zones = [
    { value: "", label: "Anywhere" },
    ...sight.land.map.zoneAreas.map((zone) => ({ value: zone.id, label: zone.text.name })),
  ];
  return {
    picture: portrait("staff", roleId),
    name,
    state: h("small", null, doing),
    about: role?.text.description,
    body: [
      facts([["Wage", `${toTheCent(role?.wageCentsPerDay ?? 0)} a day`], ...(canAct ? [] : [["Post", where]])]),
      canAct &&
        h(
          "div",
          { class: "stack", key: id },
          posts.length > 1 &&
            field(
              "Post",
              select({ options: posts, selected: buildingId ?? "", onselect: (to) => orders.post(id, to, zoneId) }),
            ),
          zones.length > 1 &&
            field(
              "Zone",
              select({ options: zones, selected: zoneId ?? "", onselect: (to) => orders.post(id, buildingId, to) }),
            ),
          h(
            "div",
            { class: "row" },
            action("Fire", true, async () => (await orders.fire(member)) && close()),
          ),
        ),
    ],
  };
}

/** Steps through the guests in order of arrival, even from one who has left. @param {Desk} desk @param {string} id */
function otherGuests({ sight: { view }, inspect }, id) {
  const numberOf = (/** @type {string} */ each) => Number(each.split(":")[1]);
  const before = view.guests.findLast((guest) => numberOf(guest.id) < numberOf(id)) ?? view.guests.at(-1);
  const after = view.guests.find((guest) => numberOf(guest.id) > numberOf(id)) ?? view.guests.at(0);
  return h(
    "div",
    { class: "row", key: "guests" },
    action("Previous guest", before, () => before && inspect(before.id), { icon: "back" }),
    action("Next guest", after, () => after && inspect(after.id), { icon: "forward" }),
  );
}

/** @param {Desk} desk @param {GuestView} guest @returns {Sheet} */
function guestSheet(desk, guest) {
  const { name, about, doing, gauges, facts: figures } = guestOf(desk.sight, guest);
  return {
    picture: portrait("guest", guest.archetypeId),
    name,
    body: [
      otherGuests(desk, guest.id),
      about && h("p", { class: "world-brief" }, about),
      h("p", { class: "world-errand" }, doing),
      h("div", { class: "world-gauges" }, gauges.map(meter)),
      facts(figures),
    ],
  };
}

/** @param {Desk} desk @param {Point} cell @returns {Sheet} */
function groundSheet({ sight }, cell) {
  const { name, about, isGate, zones, incidents } = groundOf(sight, cell);
  const areas = zones.map(({ text, maxOccupancy }) =>
    caption(text.name, text.description, maxOccupancy !== null && `Holds ${count(maxOccupancy)}`),
  );
  return {
    name,
    state: h("small", null, `${isGate ? "A gate, at" : "At"} ${cell.x}, ${cell.y}`),
    about,
    body: [areas.length > 0 && section("Zones", areas), troubles(incidents)],
  };
}
