// How things stand: the calendar, needs, money and goals, what is under way, and how it all ended.

import { money } from "../../../../web/models/money.js";
import { counted } from "../../../../web/models/text.js";
import { exhausted } from "./format.js";

/** @import { SimulationView } from "../view.js" */
/** @import { Week } from "./weeks.js" */
/**
 * @typedef {"good" | "warn" | "bad"} Tone
 * @typedef {{ label: string, text: string, note?: string, tone?: Tone }} Figure
 * @typedef {ReturnType<typeof vitalsOf>} Vitals
 * @typedef {ReturnType<typeof goalsOf>} Goals
 * @typedef {ReturnType<typeof endingOf>} Ending
 */

const ENDINGS = { goals_met: "You made it", failed: "It did not work out", week_limit_reached: "Your time is up" };

/** @param {SimulationView} view */
export function vitalsOf(view) {
  const over = Boolean(view.resolution);
  const week = view.calendar.currentWeek - Number(over);
  const limit = view.calendar.weekLimit ?? null;
  const needs = Object.entries(view.needs).map(([id, now]) => {
    const then = over ? now : view.plan.forecast.closingNeeds[id];
    const well = id === "stress" ? 100 - then : then;
    /** @type {Tone} */
    const tone = well >= 50 ? "good" : well >= 25 ? "warn" : "bad";
    return { id, label: view.labels.needs[id], now, then, tone };
  });
  const lived = limit && Math.min(1, (view.calendar.currentWeek - 1) / limit);
  return { week, limit, lived, needs, cashCents: view.finances.cashCents };
}

/**
 * The figures shown above the planner.
 * @param {SimulationView} view
 * @returns {Figure[]}
 */
export function statusFiguresOf(view) {
  const { finances, career, housing, education } = view;
  const job = career.currentEmployment;
  /** @type {(Figure | false | 0)[]} */
  const figures = [
    finances.savingsCents && { label: "Savings", text: money(finances.savingsCents) },
    ...finances.accounts.map((account) => ({ label: account.name, text: money(account.balanceCents) })),
    finances.debtCents && { label: "Debt", text: money(finances.debtCents), tone: "warn" },
    finances.overdueBalanceCents && { label: "Arrears", text: money(finances.overdueBalanceCents), tone: "bad" },
    tenancyOf(view),
    job
      ? { label: "Job", text: job.title, note: `performance ${career.effectivePerformance}` }
      : { label: "Job", text: "None" },
    job?.warnings ? { label: "At work", text: counted(job.warnings, "warning"), tone: "bad" } : false,
    ...career.pendingApplications.map(({ title, resolvesWeek }) => {
      return { label: "Applied", text: title, note: `answer after week ${resolvesWeek}` };
    }),
    ...education.enrollments
      .filter((course) => course.status === "active")
      .map((course) => {
        const study = course.studyUnitsNeeded && `study ${course.studyUnits} of ${course.studyUnitsNeeded}`;
        const note = [study, course.missedSessions && `missed ${course.missedSessions}`].filter(Boolean).join(", ");
        return { label: course.name, text: `week ${course.weeksCompleted + 1} of ${course.durationWeeks}`, note };
      }),
    { label: "Home", text: housing.name },
  ];
  return figures.flatMap((figure) => figure || []);
}

/** @param {SimulationView} view */
export function goalsOf(view) {
  return view.goals.map((goal) => {
    const open = goal.status === "active" && !view.resolution;
    const state = { completed: "Reached", failed: "Failed", active: open ? "To do" : "Not reached" }[goal.status];
    const { consecutiveWeeksSatisfied: weeks, requiredDurationWeeks: of } = goal;
    const streak = open && of > 1 ? { weeks, of } : null;
    return { id: goal.definitionId, label: goal.label, text: goal.description, status: goal.status, state, streak };
  });
}

/**
 * @param {SimulationView} view
 * @param {readonly Week[]} weeks
 */
export function endingOf(view, weeks) {
  const { finances, career, goals } = view;
  const lived = view.calendar.currentWeek - 1;
  const earned = weeks.reduce((sum, week) => sum + (week.closing.get("earnedCents") ?? 0), 0);
  const putBy = finances.accounts.reduce((sum, account) => sum + account.balanceCents, finances.savingsCents);
  const owed = finances.debtCents + finances.overdueBalanceCents;
  const reached = goals.filter((goal) => goal.status === "completed").length;
  const [closest] = view.relationships.toSorted((a, b) => b.affinity - a.affinity);
  /** @type {(Figure | false | 0)[]} */
  const figures = [
    ...(view.resolution === "failed" ? troublesOf(view) : []),
    weeks.length === lived && { label: "Came in, all told", text: money(earned) },
    { label: "Cash", text: money(finances.cashCents) },
    putBy && { label: "Put by", text: money(putBy) },
    owed && { label: "Owed", text: money(owed), tone: "bad" },
    { label: "Job", text: career.currentEmployment?.title ?? "None" },
    { label: "Home", text: view.housing.name },
    closest ? { label: "Closest to", text: closest.name } : false,
  ];
  return {
    title: ENDINGS[view.resolution ?? "week_limit_reached"],
    won: view.resolution === "goals_met",
    text: `${goals.length ? `${reached} of ${counted(goals.length, "goal")} reached in ` : ""}${counted(lived, "week")}.`,
    figures: figures.flatMap((figure) => figure || []),
  };
}

/**
 * The view hides why a game was lost, so this lists the likely causes.
 * @param {SimulationView} view
 * @returns {(Figure | false)[]}
 */
function troublesOf(view) {
  /** @type {(need: string) => Figure} */
  const spent = (need) => ({ label: view.labels.needs[need], text: String(view.needs[need]), tone: "bad" });
  return [tenancyOf(view), ...exhausted(view.needs).map(spent)];
}

/**
 * @param {SimulationView} view
 * @returns {Figure | false}
 */
function tenancyOf({ housing }) {
  return housing.evictionStage !== "none" && { label: "Tenancy", text: housing.evictionLabel, tone: "bad" };
}
