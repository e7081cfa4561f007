// The simulation's components, and its whole screen, on a made-up life.

import { exampleState, mounted, stateful } from "../../../web/catalog/harness.js";
import { h } from "../../../web/ui/dom.js";
import { toast } from "../../../web/ui/toast.js";
import { DECIDING, ENDED, FAULTY, TURNS, VIEW } from "./catalog/sample.js";
import { mount } from "./index.js";
import { decisionsOf, offersOf } from "./model/cards.js";
import { chartsOf } from "./model/charts.js";
import { menuOf } from "./model/menu.js";
import { planOf } from "./model/plan.js";
import { sheetOf } from "./model/sheet.js";
import { endingOf, goalsOf, vitalsOf } from "./model/status.js";
import { reportOf, weekIn } from "./model/weeks.js";
import { decisionCard, offerCard } from "./parts/cards.js";
import { charts } from "./parts/charts.js";
import { submenuContents } from "./parts/menu.js";
import { planCard } from "./parts/plan.js";
import { endingCard, reportCard } from "./parts/report.js";
import { sheet } from "./parts/sheet.js";
import { goals, vitals } from "./parts/vitals.js";

/** @import { Example } from "../../../web/types/screen.js" */
/** @import { Child } from "../../../web/ui/dom.js" */

const WEEKS = TURNS.flatMap((turn) => weekIn(turn) ?? []);
const AWARD = { id: "encore", nameKey: "", descriptionKey: "", name: "Encore", description: "Play to a full room." };

/** @param {unknown} [what] */
const say = (what) => toast(typeof what === "string" ? what : JSON.stringify(what ?? "Used"));
const planControls = {
  add: say,
  remove: say,
  clear: () => say("clear"),
  repeat: () => say("repeat"),
  end: () => say("end"),
};
/** @param {Child[]} children */
const stack = (...children) => h("div", { class: "sim" }, h("div", { class: "stack" }, children));

/** @param {string} key */
function submenu(key) {
  const found = menuOf(VIEW).flatMap((group) => group.tiles.filter((tile) => tile.key === key));
  return stack(found.map((tile) => "choices" in tile && submenuContents(tile, say, { time: 4, cents: 9_450 })));
}

function screen() {
  const scene = { body: { textKey: "", text: "The rent is due on Friday." } };
  const story = async () => ({ sessionId: "session", turns: TURNS, hasMore: false });
  return mounted({ mount }, exampleState(VIEW, { scene }), { story });
}

/** @type {Example[]} */
export const examples = [
  { title: "The screen, in the middle of a week", draw: screen },
  { title: "Vitals", draw: () => stack(vitals(vitalsOf(VIEW))) },
  {
    title: "A decision, open and then settled",
    draw: () => stack([DECIDING, VIEW].flatMap(decisionsOf).map((decision) => decisionCard(decision, planControls))),
  },
  { title: "An offer", draw: () => stack(offersOf(VIEW).map((offer) => offerCard(offer, planControls))) },
  { title: "A submenu of things to choose from", draw: () => submenu("shop") },
  { title: "A submenu that takes an amount", draw: () => submenu("deposit_savings") },
  {
    title: "A plan that will not pass",
    draw: () =>
      stateful(true, (unfolded, set) =>
        stack(planCard(planOf(FAULTY), planControls, { unfolded, toggle: () => set(!unfolded) })),
      ),
  },
  { title: "Goals", draw: () => stack(goals(goalsOf(VIEW))) },
  {
    title: "A week's report",
    draw: () => stack(reportCard(reportOf(WEEKS[5], WEEKS[4], VIEW), { rewind: () => say("back") })),
  },
  {
    title: "Charts",
    draw: () =>
      stateful(/** @type {number | null} */ (null), (at, point) => stack(charts(chartsOf(WEEKS, VIEW, at), point))),
  },
  { title: "Your life", draw: () => stack(sheet(sheetOf(VIEW))) },
  { title: "The ending", draw: () => stack(endingCard(endingOf(ENDED, WEEKS), [AWARD], null)) },
];
