// Draws the whole screen from the game and the parts of it that the player has opened.

import { typeset } from "../../../web/models/words.js";
import { button, empty, tabs } from "../../../web/ui/controls.js";
import { h } from "../../../web/ui/dom.js";
import { icon } from "../../../web/ui/icons.js";
import { decisionsOf, offersOf } from "./model/cards.js";
import { chartsOf } from "./model/charts.js";
import { menuOf, sharedReason } from "./model/menu.js";
import { planOf } from "./model/plan.js";
import { sheetOf } from "./model/sheet.js";
import { affairsOf, endingOf, goalsOf, vitalsOf } from "./model/standing.js";
import { reportOf } from "./model/weeks.js";
import { decisionCard, offerCard } from "./parts/cards.js";
import { charts } from "./parts/charts.js";
import { emblem, figureList } from "./parts/marks.js";
import { menu } from "./parts/menu.js";
import { planCard } from "./parts/plan.js";
import { endingCard, openingCard, reportCard } from "./parts/report.js";
import { sheet } from "./parts/sheet.js";
import { goals, vitals } from "./parts/vitals.js";

/** @import { ScreenState } from "../../../web/types/screen.js" */
/** @import { SimulationView } from "./view.js" */
/** @import { Chronicle } from "./chronicle.js" */
/** @import { Drawer } from "./model/menu.js" */
/** @import { Report, Week } from "./model/weeks.js" */
/** @import { Add } from "./parts/menu.js" */
/** @import { Hands } from "./parts/plan.js" */
/**
 * `chartWeek` is the week being read off the charts, and `reports` is how many the journal shows.
 * @typedef {{ tab: keyof typeof PANELS, unfolded: boolean, chartWeek: number | null, reports: number }} Gaze
 * @typedef {object} Page
 * @property {string} id
 * @property {ScreenState} screenState
 * @property {SimulationView} view
 * @property {Chronicle} chronicle
 * @property {Gaze} gaze
 * @property {(change: Partial<Gaze>) => void} look
 * @property {(Hands & { add: Add }) | null} hands Null for someone who only watches.
 * @property {(drawer: Drawer) => void} open
 * @property {((report: Report) => void) | null} rewind
 * @property {(() => void) | null} restart
 * @property {() => void} leave
 * @property {() => void} recall Tries again to fetch the past.
 */

export const REPORTS_AT_ONCE = 26;
const PANELS = { week: thisWeek, you: yourself, charts: overTime, journal };

/** @param {Page} shown */
export function page(shown) {
  const { id, view, gaze, look, hands } = shown;
  const names = /** @type {const} */ ([
    { id: "week", label: view.resolution ? "The end" : "This week" },
    { id: "you", label: "Your life" },
    { id: "charts", label: "Charts" },
    { id: "journal", label: "Journal" },
  ]);
  const fold = { unfolded: gaze.unfolded, toggle: () => look({ unfolded: !gaze.unfolded }) };
  const side = [!view.resolution && planCard(planOf(view), hands, fold), goals(goalsOf(view))].filter(Boolean);
  return [
    vitals(vitalsOf(view)),
    h(
      "div",
      { class: "sim-body" },
      h(
        "div",
        { class: "sim-main" },
        !view.resolution && figureList("sim-affairs", affairsOf(view)),
        tabs(
          { id, label: "Pages", tabs: names, selected: gaze.tab, onselect: (tab) => look({ tab }) },
          h("div", { class: "stack sim-panel" }, PANELS[gaze.tab](shown)),
        ),
      ),
      side.length > 0 && h("div", { class: "sim-side" }, side),
    ),
  ];
}

/**
 * @param {Page} shown
 * @param {Week} week
 */
function reportOn({ chronicle, view }, week) {
  return reportOf(week, chronicle.week(week.number - 1), view);
}

/** @param {Page} shown */
function thisWeek(shown) {
  const { screenState, view, chronicle, hands, open } = shown;
  const last = chronicle.week(view.plan.week - 1);
  const report = last && reportOn(shown, last);
  if (view.resolution) return theEnd(shown, report);
  const decisions = decisionsOf(view);
  const replies = { add: hands?.add ?? null, remove: hands?.remove ?? null };
  const said = sharedReason(view);
  const { locationId, locationName } = view.plan.forecast;
  const place = view.places.length > 1 && view.places.find((each) => each.id === locationId);
  return [
    view.plan.week === 1 && openingCard(typeset(screenState.campaign?.description ?? "")),
    report && reportCard(report, { title: "Last week" }),
    h(
      "p",
      { key: "status", class: "sim-status" },
      h("span", null, typeset(screenState.snapshot.scene.body.text)),
      view.headlineText && h("em", null, typeset(view.headlineText)),
    ),
    decisions.map((decision) => decisionCard(decision, replies)),
    decisions.every((decision) => decision.answer) && [
      offersOf(view).map((offer) => offerCard(offer, replies)),
      h(
        "section",
        { key: "menu", class: "sim-menu", "aria-label": "What to do", tabindex: -1, "data-landing": true },
        h("h3", { class: !place && "unseen" }, place ? [emblem("travel"), locationName] : "What to do"),
        place && h("p", { class: "sim-hint" }, place.description),
        said && h("p", { class: "sim-why" }, icon("lock"), said),
        menu(menuOf(view), { add: replies.add, open }, said),
      ),
    ],
  ];
}

/**
 * @param {Page} shown
 * @param {Report | undefined} report
 */
function theEnd(shown, report) {
  const { screenState, view, chronicle, restart, rewind, leave } = shown;
  const ending = endingOf(view, chronicle.weeks);
  const ways = [
    restart && button("Play again", { look: "primary", icon: "restart", onclick: restart }),
    button("Back to the shelf", { onclick: leave }),
  ];
  return [
    endingCard(ending, screenState.snapshot.achievements, ways),
    report && reportCard(report, { title: "The last week", rewind }),
    drawnCharts(shown),
  ];
}

/** @param {Page} shown */
function yourself({ view }) {
  return sheet(sheetOf(view));
}

/** @param {Page} shown */
function drawnCharts({ chronicle, view, gaze, look }) {
  const point = (/** @type {number | null} */ chartWeek) => chartWeek !== gaze.chartWeek && look({ chartWeek });
  const drawn = chartsOf(chronicle.weeks, view, gaze.chartWeek);
  return drawn.length > 0 && charts(drawn, point);
}

/** @param {Page} shown */
function overTime(shown) {
  return gap(shown) || drawnCharts(shown) || empty("The charts begin when the first week ends.");
}

/** @param {Page} shown */
function journal(shown) {
  const { chronicle, gaze, look, rewind } = shown;
  const weeks = chronicle.weeks.reverse();
  const onclick = () => look({ reports: gaze.reports + REPORTS_AT_ONCE });
  const drawn = [
    weeks.slice(0, gaze.reports).map((week) => reportCard(reportOn(shown, week), { rewind })),
    weeks.length > gaze.reports && button("Earlier weeks", { onclick }),
  ];
  return gap(shown) || (weeks.length ? drawn : empty("Each week is written here when it ends."));
}

/** @param {Page} shown */
function gap({ chronicle, recall }) {
  if (chronicle.state === "loading") return empty("Looking back over the weeks…");
  const again = button("Try again", { small: true, onclick: recall });
  return chronicle.state === "failed" && empty("The earlier weeks could not be fetched. ", again);
}
