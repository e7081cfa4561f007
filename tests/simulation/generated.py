"""Valid simulations that use every system, and plans for them, from a seed."""

from tests.simulation import lives
from tests.simulation.lives import ACTION_TYPES, ALWAYS, ATTRIBUTES, MAX, modifier, reward
from tests.support import when

NEEDS = ("health", "energy", "happiness", "stress", "satiety")
STATS = (
    *(f"player.needs.{need}" for need in NEEDS),
    "player.attributes.luck",
    "player.skills.a",
    "player.reputation.a",
)
TARGETS = (
    *STATS,
    "calendar.committedTimeUnits",
    "economy.wages",
    "economy.prices",
    "economy.rent",
    "player.businesses.a.revenue",
)
PATHS = (
    *STATS, "calendar.currentWeek", "calendar.spentTimeUnits", "player.finances.cashCents", "player.flags.MARKER",
    "player.counters.MARKER", "player.counters.event_lapsed", "player.career.currentEmployment", "player.traits",
    "player.career.effectivePerformance", "player.housing.quality", "player.relationships.a.resentment",
    "world.chainStates.a.currentStep", "resolution.goalsMet.length",
)  # fmt: skip
OPERATORS = (
    "equals",
    "not_equals",
    "not_equals",
    "less_than",
    "greater_or_equal",
    "in",
    "not_in",
    "contains",
    "has_tag",
)
IDS = ("a", "b", "c")


class Author:
    """Every collection has the same ids, so any reference is valid. What a player must not see says MARKER.

    With `wild`, some numbers are as large or as small as a document allows.
    """

    def __init__(self, random, wild):
        self.random, self.pick, self.wild = random, random.choice, wild

    def number(self, low, high):
        if self.wild and self.random.random() < 0.12:
            return self.pick([MAX, min(low, 1) if low >= 0 else -MAX])
        return self.random.randint(low, high)

    def odds(self, chance=0.5):
        return self.random.random() < chance

    def some(self, make, most=2):
        return [make() for _ in range(self.random.randint(0, most))]

    def numbers(self, **ranges):
        return {name: self.number(*limits) for name, limits in ranges.items()}

    def maybe(self, **fields):
        return {name: value for name, value in fields.items() if self.odds()}

    def condition(self):
        if self.odds(0.4):
            return ALWAYS
        if self.odds(0.15):
            return {"not": {"exists": {"collection": "player.inventory", "where": when("condition", "less_than", 50)}}}
        return when(
            self.pick(PATHS), self.pick(OPERATORS), self.pick([self.number(-5, 80), 3, True, "x", [1, 2], None])
        )

    def requirements(self):
        return lives.requires(self.condition()) if self.odds(0.3) else []

    def modifiers(self):
        def one():
            operation = self.pick(["add", "subtract", "multiply", "set"])
            more = self.maybe(durationWeeks=self.number(0, 3), priority=self.number(-1, 1), sourceId="MARKER")
            return modifier(self.pick(TARGETS), self.number(-20, 20), operation, **more)

        return self.some(one)

    def rewards(self):
        def one():
            amount, target = self.number(-30, 60), self.pick(IDS)
            return self.pick([
                *(reward(name, target, amount) for name in ("skill", "reputation", "item", "relationship")),
                *(reward(name, target) for name in ("unlock_location", "unlock_course", "opportunity")),
                reward("attribute", self.pick(ATTRIBUTES), amount), reward("money", value=self.number(-9000, 9000)),
                reward("relationship", target, amount, dimension="resentment"), reward("credential", value="degree"),
                reward("flag", "MARKER", self.pick(["MARKER", 0.5, True])), reward("counter", "MARKER", amount),
                reward("modifier", self.pick(TARGETS), amount, durationWeeks=self.number(0, 2)),
            ])  # fmt: skip

        return self.some(one, 3)

    def factors(self, *sources):
        keys = {
            "skill": "a",
            "attribute": "luck",
            "need": "stress",
            "relationship": "a",
            "item": "a",
            "housing": "comfort",
        }
        picked = self.some(lambda: self.pick(["skill", "attribute", "need", "relationship", "item", *sources]))
        return [{"source": name, "key": keys[name], "weight": self.pick([0.3, -0.25, 1e6])} for name in picked]

    def check(self):
        margins = self.numbers(criticalSuccessMargin=(-5, 30), criticalFailureMargin=(-5, 30), minimumChance=(0, 60))
        return {"difficulty": self.number(-20, 90), "modifiers": self.factors()} | self.maybe(skill="a", **margins)

    def outcome(self):
        return self.maybe(
            effects=self.modifiers(),
            rewards=self.rewards(),
            messages=[{"key": "MARKER", "visible": False}],
            scheduledEvents=self.some(lambda: {"eventId": self.pick(IDS), "inWeeks": self.number(0, 4)}, 1),
            generatedOpportunities=[self.pick(IDS)],
            advancesChain=True,
            endsChain=self.odds(),
        )

    def choice(self, id):
        def possible():
            degrees = [self.pick(["critical", "success", "partial", "failure"])]
            return {"outcome": self.outcome()} | self.maybe(weight=2, onDegree=degrees, condition=self.condition())

        costs = self.numbers(timeCost=(0, 9), moneyCostCents=(-500, 9000))
        more = self.maybe(check=self.check(), **costs)
        return lives.choice(id, requirements=self.requirements(), outcomes=self.some(possible, 3), **more)

    def event(self, id):
        choices = [self.choice(name) for name in IDS[: self.random.randint(0, 3)]]
        more = self.maybe(chainId="a", chainStep=self.number(0, 4), unique=self.odds())
        fields = {"conditions": self.condition(), "cooldownWeeks": self.number(-1, 4), "choices": choices}
        return lives.event(id, weight=self.random.randint(0, 4), automaticOutcome=self.outcome(), **fields, **more)

    def job(self, id):
        def path():
            limits = self.numbers(minimumWeeksInRole=(0, 3), minimumPerformance=(0, 70), baseChance=(0, 100))
            return lives.promotion(self.pick(IDS), contested=self.odds(), **limits)

        def rule():
            terms = self.numbers(warningsBeforeTermination=(0, 4), severanceWeeks=(0, 3))
            return {"code": "out", "condition": self.condition(), "messageKey": "why.out", **terms}

        pay = self.numbers(
            baseWeeklyPayCents=(0, 9000),
            performanceBonusCents=(0, 500),
            commissionRate=(0, 900),
            overtimeRate=(0, 5000),
        )
        performance = self.numbers(weeklyDriftToward=(-10, 110), minimumAcceptable=(-10, 60))
        return lives.job(
            id, schedule={"weeklyTimeCost": self.number(0, 6), "remoteEligible": self.odds()}, compensation=pay,
            performance=performance | {"factors": self.factors("housing")}, promotionPaths=self.some(path),
            terminationRules=self.some(rule, 1), requirements=self.requirements(),
            **self.maybe(positionsAvailable=self.number(0, 2)),
        )  # fmt: skip

    def course(self, id):
        rules = self.numbers(
            minimumAttendanceRatio=(-50, 30), minimumStudyUnitsPerWeek=(0, 1), progressRetainedOnFailure=(0, 120)
        )
        fields = self.numbers(tuitionCents=(0, 3000), durationWeeks=(0, 3), weeklyTimeCost=(0, 6))
        return lives.course(id, failureRules=rules, rewards=self.rewards(), awardsCredential="school", **fields)

    def home(self, id):
        costs = dict.fromkeys(
            ("upfrontCostCents", "weeklyCostCents", "depositCents", "utilitiesCents", "transportCents"), (0, 2000)
        )
        changes = dict.fromkeys(("commuteModifier", "energyRecoveryModifier", "happinessModifier", "comfort"), (-3, 3))
        return lives.home(id, **self.numbers(maintenanceRisk=(-5, 90), **costs, **changes))

    def item(self, id):
        rule = self.numbers(
            intervalWeeks=(-1, 2), costCents=(0, 500), timeCost=(0, 2), conditionLossIfSkipped=(-5, 70),
            breakageChanceAtZeroCondition=(0, 100),
        )  # fmt: skip
        fields = self.numbers(
            purchasePriceCents=(0, 3000), baseResaleValueCents=(0, 900), weeklyCostCents=(0, 90), durability=(1, 150)
        )
        rules = lives.upkeep(**rule, **self.maybe(skillCheck=self.check()))
        return lives.item(
            id, effects=self.modifiers(), maintenanceRules=rules, **fields, **self.maybe(tags=["vehicle"])
        )

    def offer(self, id):
        kind = self.pick(["job_offer", "promotion", "course_place", "housing", "business", "social"])
        terms = self.maybe(**self.numbers(costCents=(0, 5000), weeklyPayCents=(0, 9000))) | {"note": "MARKER"}
        return lives.offer(
            id, kind=kind, targetId=self.pick(IDS), terms=terms, durationWeeks=self.number(-1, 3),
            contested=self.odds(), acceptRewards=self.rewards(), requirements=self.requirements(),
        )  # fmt: skip

    def npc(self, id):
        memory = {"id": "MARKER", "aboutActorId": "player", "category": "MARKER", "descriptionKey": "MARKER"}
        memory |= self.numbers(week=(0, 1), magnitude=(-9, 9), expiresAtWeek=(0, 9))
        feelings = self.numbers(affinity=(-10, 110), resentment=(-10, 110))
        rules = self.some(lambda: {"condition": self.condition()}, 1)
        return lives.npc(id, initialRelationship=feelings, startingMemories=[memory], availability=rules)

    def place(self, id):
        allowed = [name for name in ACTION_TYPES if self.odds(0.85)]
        fields = {"connections": self.some(lambda: self.pick(IDS), 3), "travelTimeUnits": self.number(0, 3)}
        return lives.place(id, actionTypes=allowed, **fields, **self.maybe(unlockedBy=self.condition()))

    def project(self, id):
        fields = self.numbers(requiredUnits=(0, 2), weeklyTimeCost=(0, 3), startCostCents=(0, 900))
        return lives.project(id, rewards=self.rewards(), **fields)

    def business(self, id):
        sums = dict.fromkeys(("startupCostCents", "weeklyRevenueCents", "weeklyExpensesCents"), (0, 2000))
        return lives.business(id, **self.numbers(minimumCashCents=(-3000, 100), **sums))

    def goal(self, id):
        late = {"all": [when("calendar.currentWeek", "greater_than", 6), self.condition()]}
        fields = {
            "conditions": self.condition(),
            "requiredDurationWeeks": self.number(-1, 14),
            "rewards": self.rewards(),
        }
        return lives.goal(id, **fields, **self.maybe(failureConditions=late))

    def tuning(self):
        rates = ("lateFee", "negotiateRaise", "debtInterest", "savingsInterest", "investmentReturn")
        gains = ("performanceWorkBonus", "strangenessPerEvent", "socializeAffinityGain", "socializeTrustGain")
        counts = ("applicationResolveWeeks", "studyUnitsPerSession", "projectProgressPerSession")
        maps = ("needDriftPerWeek", "eatNeedDeltas", "restNeedDeltas", "exerciseNeedDeltas")
        return self.maybe(
            **{f"{name}BasisPoints": self.number(0, 3000) for name in rates},
            **{name: self.number(-9, 20) for name in gains},
            **{name: self.number(1, 2) for name in counts},
            **{name: {self.pick(NEEDS): self.number(-30, 30)} for name in maps},
            **self.numbers(weeklyTimeUnits=(1, 30), borrowLimitCents=(0, 50_000)),
            actionTimeCosts=self.numbers(eat=(0, 9), rest=(0, 9), accept_opportunity=(0, 1)),
            emptyPlanPolicy="forbid", goalFailurePrecedence="failure_wins", difficultyId="hard",
            attendanceTracking={"windowWeeks": self.number(1, 5)},
            relationshipDrift=[self.numbers(affinityDelta=(-5, 5), resentmentDelta=(-5, 5))],
        )  # fmt: skip

    def document(self, **fields):
        makers = {
            "jobs": self.job, "courses": self.course, "housing": self.home, "items": self.item, "events": self.event,
            "opportunities": self.offer, "npcs": self.npc, "locations": self.place, "projects": self.project,
            "businesses": self.business, "goals": self.goal,
        }  # fmt: skip
        rivals = [lives.rival(name, initialConditions=self.modifiers()) for name in ("abe", "zed") if self.odds()]
        lists = {
            name: self.modifiers() for name in ("economyModifiers", "needDriftModifiers", "rivalStartingAdvantages")
        }
        attributes = self.numbers(luck=(-5, 105), charisma=(-5, 105))
        origin = {"startingAttributes": attributes, "startingSkills": self.numbers(a=(-5, 105))}
        start = {"startingHousingId": "a", "startingLocationId": "a", "rivals": rivals}
        offset = self.numbers(checkDifficultyOffset=(-9, 9))
        return lives.simulation(
            start | lives.owning("a", quantity=self.number(1, 3)),
            cash=self.number(-2000, 60_000),
            **{name: [make(id) for id in IDS] for name, make in makers.items()},
            backgrounds=[lives.background(startingTraits=["calm"], **origin)],
            traits=[lives.trait(effects=self.modifiers())],
            skills=[lives.skill("a", decayPerWeek=self.number(-2, 5))],
            eventChains=[{"id": "a", "scope": self.pick(["game", "profile"])}],
            headlines=[lives.headline(id, conditions=self.condition()) for id in IDS],
            achievements=[lives.achievement(condition=self.condition())],
            difficulties=[lives.difficulty(rivalInformationAccess="enhanced", **offset, **lists)],
            startingEffects=[lives.effect("MARKER", modifiers=self.modifiers(), visible=False)],
            **self.tuning() | fields,
        )  # fmt: skip


def careless_params(random):
    """An entry that is probably wrong."""
    values = (*IDS, "item-0", "", 0, -1, 1.5, 500, True, MAX)
    names = [name for name in ("targetId", "amountCents", "choiceId", "close") if random.random() < 0.6]
    return {"actionType": random.choice((*ACTION_TYPES, "custom"))} | {name: random.choice(values) for name in names}
