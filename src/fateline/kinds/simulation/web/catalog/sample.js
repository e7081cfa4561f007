// Week 7 of a busker's life, for the examples.

/** @import { PastTurn } from "../../../../web/types/protocol.js" */
/** @import { Option, PlannedAction, SimulationView } from "../view.js" */

const GIG = "pending-gig";
/** @param {string} message */
const because = (message) => ({ code: "requirement_unmet", messageKey: "", message });

/** @type {(actionType: string, label: string, timeCost: number, more?: Partial<Option>) => Option} */
function option(actionType, label, timeCost, more = {}) {
  const { targetId, choiceId } = more;
  const params = { actionType, ...(targetId && { targetId }), ...(choiceId && { choiceId }), ...more.params };
  return { actionType, label, labelKey: "", description: "", timeCost, moneyCostCents: 0, facts: {}, ...more, params };
}

/** @type {(type: string, label: string, timeCost: number, more?: Partial<PlannedAction>) => PlannedAction} */
function entry(type, label, timeCost, more) {
  return {
    id: label,
    type,
    actorId: "player",
    parameters: {},
    labelKey: "",
    label,
    timeCost,
    moneyCostCents: 0,
    ...more,
  };
}

/** @param {number} cents */
function deposit(cents) {
  const more = { params: { amountCents: cents }, moneyCostCents: cents, maxAmountCents: 9_450 };
  return option("deposit_savings", `Deposit ${cents / 100}`, 1, more);
}

/** @type {(label: string, description: string, status: "active" | "completed", weeks?: number) => SimulationView["goals"][0]} */
function goal(label, description, status, weeks = 1) {
  const streak = { satisfiedThisWeek: true, consecutiveWeeksSatisfied: weeks >> 1, requiredDurationWeeks: weeks };
  return { definitionId: label, label, description, status, progressNotes: [], ...streak };
}

/** @type {SimulationView} */
export const VIEW = {
  calendar: {
    currentWeek: 7,
    currentYear: 1,
    totalTimeUnits: 14,
    committedTimeUnits: 2,
    availableTimeUnits: 12,
    weekLimit: 12,
  },
  identity: { actorId: "player", name: "Alex", age: 28, backgroundId: "busker" },
  currentLocationId: "square",
  finances: {
    ...{ cashCents: 9_450, savingsCents: 15_000, debtCents: 0, overdueBalanceCents: 0 },
    ...{ weeklyIncomeCents: 14_000, weeklyExpensesCents: 6_000, accounts: [] },
  },
  needs: { health: 74, energy: 32, happiness: 66, stress: 78, satiety: 50 },
  attributes: { discipline: 45, charisma: 60, creativity: 70 },
  skills: { music: 36 },
  reputation: {},
  traits: [],
  education: { enrollments: [], credentials: [], completedCourseIds: [], failedCourseIds: [] },
  career: {
    totalWeeksEmployed: 4,
    highestTierAchieved: "entry",
    history: [],
    pendingApplications: [],
    effectivePerformance: 68,
    currentEmployment: {
      ...{ jobId: "barista", employerId: "cafe", title: "Barista", employerName: "The Daily Grind", startedWeek: 3 },
      ...{ performance: 68, attendanceRatio: 100, warnings: 0, weeklyPayCents: 14_000, weeksAtCurrentPay: 4 },
    },
  },
  housing: {
    ...{ definitionId: "sofa", name: "A friend's sofa", movedInWeek: 1, ownership: "renting", damage: 0, quality: 35 },
    ...{ weeklyCostCents: 6_000, utilitiesCents: 0, transportCents: 0, depositPaidCents: 0, rentDueWeek: 7 },
    ...{ overdueRentCents: 0, missedPayments: 0, evictionStage: "none", evictionLabel: "In good standing" },
  },
  inventory: [],
  relationships: [
    {
      npcId: "bo",
      name: "Bo",
      category: "personal",
      affinity: 55,
      trust: 40,
      respect: 30,
      knownSinceWeek: 1,
      interactionCount: 5,
    },
  ],
  projects: [
    {
      instanceId: "demo",
      definitionId: "demo",
      name: "A demo",
      startedWeek: 5,
      progressUnits: 1,
      requiredUnits: 4,
      status: "in_progress",
    },
  ],
  businesses: [],
  activeEffects: [],
  activeOpportunities: [
    {
      id: "room",
      kind: "housing",
      targetId: "attic",
      offeredWeek: 6,
      expiresAtWeek: 9,
      name: "An attic",
      description: "It has a door.",
    },
  ],
  pendingEventResponses: [
    {
      ...{ id: GIG, eventId: "gig", rolledWeek: 6, presentWeek: 7, availableChoiceIds: ["play", "plug", "listen"] },
      ...{ title: "Open mic", description: "There is a gap before the interval, and the host is looking at you." },
    },
  ],
  goals: [
    goal("A wage", "Find a job.", "completed"),
    goal("Content", "Keep happiness at 60 for four weeks.", "active", 4),
  ],
  rivals: [],
  headlineText: "COUNCIL TO LICENSE ACCORDIONS.",
  world: {
    locations: [],
    jobMarket: { openings: [] },
    economy: { sectorDemand: {}, marketPrices: {}, indicators: {} },
  },
  places: [],
  plan: {
    week: 7,
    availableActionTypes: [],
    actions: [
      entry("respond_to_event", "Get up there.", 1, { targetId: GIG }),
      entry("work", "Work: Barista", 6),
      entry("eat", "Eat", 1),
    ],
    forecast: {
      ...{ passes: true, locationId: "square", locationName: "The square", timeLeft: 4 },
      ...{ cashCents: 9_450, wageCents: 14_000, billsCents: 6_000, closingCashCents: 17_450 },
      needs: { health: 74, energy: 32, happiness: 66, stress: 78, satiety: 75 },
      closingNeeds: { health: 73, energy: 29, happiness: 66, stress: 80, satiety: 60 },
    },
  },
  options: [
    option("eat", "Eat", 1, { facts: { satiety: 25 } }),
    option("rest", "Rest", 1, { facts: { energy: 20, stress: -5 } }),
    option("work_on_project", "Work on: A demo", 2, {
      targetId: "demo",
      facts: { progressUnits: 1, requiredUnits: 4 },
    }),
    option("shop", "Buy: Capo", 1, { targetId: "capo", description: "Every song, but higher.", moneyCostCents: 850 }),
    option("accept_opportunity", "Accept: An attic", 0, { targetId: "room", facts: { weeklyCostCents: 8_000 } }),
    option("decline_opportunity", "Decline: An attic", 0, { targetId: "room" }),
    ...[2_300, 4_700, 9_450].map(deposit),
  ],
  blocked: [
    option("work_overtime", "Work overtime", 5, { reason: because("There is not enough time left this week.") }),
    option("shop", "Buy: Amplifier", 1, {
      targetId: "amp",
      moneyCostCents: 32_000,
      reason: because("You can't afford that."),
    }),
  ],
  labels: {
    needs: { health: "Health", energy: "Energy", happiness: "Happiness", stress: "Stress", satiety: "Satiety" },
    attributes: { discipline: "Discipline", charisma: "Charisma", creativity: "Creativity" },
    skills: { music: "Music" },
    actionTypes: { shop: "Buy something", deposit_savings: "Deposit savings" },
    facts: {
      satiety: "Satiety",
      energy: "Energy",
      stress: "Stress",
      progressUnits: "Progress",
      weeklyCostCents: "Cost a week",
    },
    about: { shop: "It helps from the end of the week.", deposit_savings: "Savings can't be taken out again." },
  },
};

/** @type {SimulationView} */
export const DECIDING = {
  ...VIEW,
  plan: { ...VIEW.plan, actions: [] },
  options: [
    option("respond_to_event", "Get up there.", 1, { targetId: GIG, choiceId: "play" }),
    option("respond_to_event", "Buy a drink and listen.", 0, {
      targetId: GIG,
      choiceId: "listen",
      moneyCostCents: 450,
    }),
  ],
  blocked: [
    option("respond_to_event", "Plug in.", 1, {
      targetId: GIG,
      choiceId: "plug",
      reason: because("You have no amplifier."),
    }),
  ],
};

/** @type {SimulationView} */
export const FAULTY = {
  ...VIEW,
  plan: {
    ...VIEW.plan,
    actions: [
      ...VIEW.plan.actions,
      entry("shop", "Buy: Amplifier", 1, { moneyCostCents: 32_000, problem: because("You can't afford that.") }),
    ],
    forecast: { ...VIEW.plan.forecast, passes: false, wageCents: 0, billsCents: 12_000, closingCashCents: -2_550 },
  },
};

/** @type {SimulationView} */
export const ENDED = {
  ...VIEW,
  resolution: "goals_met",
  goals: VIEW.goals.map((each) => ({ ...each, status: "completed" })),
};

const FIGURES = {
  cashCents: [14_000, 8_000, 16_000, 9_000, 17_000, 9_450],
  savingsCents: [0, 0, 0, 5_000, 5_000, 15_000],
  earnedCents: [0, 0, 14_000, 14_000, 14_000, 18_000],
  spentCents: [6_000, 6_000, 6_000, 21_000, 6_000, 25_550],
  "needs.health": [79, 78, 77, 76, 75, 74],
  "needs.energy": [67, 64, 41, 58, 45, 32],
  "needs.happiness": [58, 56, 54, 57, 62, 66],
  "needs.stress": [17, 19, 35, 42, 61, 78],
  "needs.satiety": [85, 70, 80, 65, 65, 50],
  "skills.music": [0, 0, 0, 30, 30, 36],
};
const NEWS = [
  { textKey: "", text: "Rain: It comes down all Saturday.", tags: ["event"] },
  { textKey: "", text: "A wet crowd is a generous one.", tags: ["positive", "outcome"] },
  { textKey: "", text: "A new offer: An attic.", tags: ["neutral"] },
];

/** @type {PastTurn[]} */
export const TURNS = FIGURES.cashCents.map((_, index) => {
  const figures = Object.entries(FIGURES).map(([name, values]) => `${name}:${values[index]}`);
  const summary = {
    textKey: "",
    text: "",
    tags: ["summary", `week:${index + 1}`, ...figures, "again:eat", "again:rest"],
  };
  return { actionCount: 4 * (index + 1), passages: [summary, ...(index === 5 ? NEWS : [])], messages: [], body: null };
});
