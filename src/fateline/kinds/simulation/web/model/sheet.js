// Everything else that the player knows about their life.

import { money } from "../../../../web/models/money.js";
import { counted } from "../../../../web/models/text.js";
import { labelOf } from "./format.js";

/** @import { SimulationView } from "../view.js" */
/**
 * A row with a `value` is drawn as a bar, out of `max` or 100.
 * @typedef {{ label: string, text?: string, note?: string, value?: number, max?: number, bad?: boolean }} Row
 * @typedef {{ title: string, rows: Row[] }} Section
 */

/**
 * @param {SimulationView} view
 * @returns {Section[]}
 */
export function sheetOf(view) {
  /** @param {"attributes" | "skills" | "reputation"} group */
  const stats = (group) =>
    Object.entries(view[group]).map(([id, value]) => ({ label: labelOf(view, group, id), value }));
  const sections = {
    Work: work(view),
    Home: home(view),
    People: view.relationships
      .toSorted((a, b) => b.affinity - a.affinity)
      .map(({ name, affinity, trust, respect }) => {
        return {
          label: name,
          value: affinity,
          text: `Affinity ${affinity}`,
          note: `Trust ${trust}, respect ${respect}`,
        };
      }),
    Skills: stats("skills"),
    Attributes: stats("attributes"),
    Reputation: stats("reputation"),
    Study: study(view),
    Ventures: ventures(view),
    Belongings: view.inventory.map(({ name, quantity, condition, broken }) => {
      const label = quantity > 1 ? `${name} × ${quantity}` : name;
      return { label, text: broken ? "Broken" : condition ? `${condition}%` : "Worn out", bad: !condition };
    }),
    "In effect": view.activeEffects.map(({ name, description, expiresAtWeek }) => {
      const text = expiresAtWeek ? `Until week ${expiresAtWeek}` : "";
      return { label: name, text, note: description === name ? "" : description };
    }),
    Traits: view.traits.map((id) => ({ label: labelOf(view, "traits", id) })),
    Rivals: view.rivals.map((rival) => ({ label: rival.displayName, text: rival.jobTitle ?? "No job" })),
  };
  return Object.entries(sections).flatMap(([title, rows]) => (rows.length ? [{ title, rows }] : []));
}

/**
 * @param {SimulationView} view
 * @returns {Row[]}
 */
function work({ career }) {
  const job = career.currentEmployment;
  const past = career.history.toReversed().map(({ title, startedWeek, endedWeek }) => {
    return { label: title, text: `Weeks ${startedWeek} to ${endedWeek}` };
  });
  if (!job) return [{ label: "No job" }, ...past];
  return [
    { label: job.title, text: `${money(job.weeklyPayCents)} a week`, note: job.employerName },
    { label: "Performance", value: career.effectivePerformance ?? job.performance },
    { label: "Attendance", value: job.attendanceRatio },
    ...(job.warnings ? [{ label: "Warnings", text: String(job.warnings), bad: true }] : []),
    ...past,
  ];
}

/**
 * @param {SimulationView} view
 * @returns {Row[]}
 */
function home({ housing }) {
  const bills = { Rent: housing.weeklyCostCents, Utilities: housing.utilitiesCents, Transport: housing.transportCents };
  return [
    { label: housing.name, text: housing.evictionLabel, bad: housing.evictionStage !== "none" },
    { label: "Quality", value: housing.quality, note: housing.damage ? `Damage ${housing.damage}` : "" },
    ...Object.entries(bills).flatMap(([label, cents]) => (cents ? [{ label, text: `${money(cents)} a week` }] : [])),
  ];
}

/**
 * @param {SimulationView} view
 * @returns {Row[]}
 */
function study({ education }) {
  const courses = education.enrollments.map(({ name: label, status, weeksCompleted: value, durationWeeks: max }) => {
    if (status === "active") return { label, value, max, text: `${value} of ${counted(max, "week")}` };
    return { label, text: status === "completed" ? "Passed" : "Failed", bad: status === "failed" };
  });
  const taken = new Set(education.enrollments.map((course) => course.courseId));
  const brought = education.credentials.filter(({ courseId }) => !taken.has(courseId));
  return [...courses, ...brought.map(({ label }) => ({ label, text: "Qualified" }))];
}

/**
 * @param {SimulationView} view
 * @returns {Row[]}
 */
function ventures({ projects, businesses }) {
  return [
    ...projects.map(({ name: label = "", status, progressUnits: value, requiredUnits }) => {
      const max = requiredUnits ?? value;
      return status === "completed" ? { label, text: "Finished" } : { label, value, max, text: `${value} of ${max}` };
    }),
    ...businesses.map(({ name: label = "", status, cashOnHandCents: cents }) => {
      return status === "closed"
        ? { label, text: "Closed" }
        : { label, text: `${money(cents)} in the till`, bad: cents < 0 };
    }),
  ];
}
