"""Small portable simulations, written as Python data, and a game to play them in.

Unless a test says otherwise the player has 100,000 cents, 14 units of time, 50 in every attribute and a free room in
`town`, where every action is allowed. `park` allows none.
"""

import json

import fateline
from fateline.core.rng import Rng
from tests.support import Recorder, engine_of, when

ACTION_TYPES = (
    "eat", "rest", "exercise", "search_for_work", "apply_for_job", "work", "work_overtime", "negotiate_job_terms",
    "enroll_course", "attend_class", "study", "withdraw_course", "move_housing", "pay_bills", "borrow_money",
    "repay_debt", "deposit_savings", "invest", "shop", "maintain_item", "repair_item", "sell_item", "travel",
    "socialize", "start_project", "work_on_project", "start_business", "operate_business", "accept_opportunity",
    "decline_opportunity", "respond_to_event",
)  # fmt: skip
ATTRIBUTES = ("intelligence", "discipline", "charisma", "creativity", "resilience", "wisdom", "luck")
MAX = 2**53 - 1
ALWAYS, NEVER = {"all": []}, {"any": []}
CASH = "finances.cashCents"
JOB = "career.currentEmployment"
HIRING = ("search_for_work; apply_for_job clerk", "")
"""Two weeks and four submissions, after which the player is a clerk."""


def merged(base, changes):
    """`changes` over `base`, map by map."""
    return base | {
        key: merged(base[key], value) if isinstance(value, dict) and isinstance(base.get(key), dict) else value
        for key, value in changes.items()
    }


def _maker(default_id, texts=("name", "description"), **defaults):
    def make(id=default_id, **fields):
        made = merged({"id": id, **{f"{text}Key": f"{id}.{text}" for text in texts}, **defaults}, fields)
        return made | {key: fields[key] for key in ("condition", "conditions") if key in fields}

    return make


job = _maker(
    "clerk", ("title", "description"), employerId="firm", tier="entry", contested=False,
    schedule={"weeklyTimeCost": 6}, compensation={"baseWeeklyPayCents": 10_000},
    performance={"factors": [], "weeklyDriftToward": 50, "minimumAcceptable": 0},
)  # fmt: skip
course = _maker(
    "maths", tuitionCents=3000, durationWeeks=2, weeklyTimeCost=3,
    failureRules={
        "minimumAttendanceRatio": 0, "minimumStudyUnitsPerWeek": 0, "maximumMissedSessions": 99,
        "progressRetainedOnFailure": 0,
    },
)  # fmt: skip
home = _maker(
    "room", upfrontCostCents=0, weeklyCostCents=0, comfort=50, safety=50, commuteModifier=0,
    energyRecoveryModifier=0, happinessModifier=0, healthModifier=0, maintenanceRisk=0,
)  # fmt: skip
item = _maker("bike", purchasePriceCents=2000, baseResaleValueCents=1001, stacking="refresh")
event = _maker("storm", ("title", "description"), weight=1, conditions=ALWAYS)
npc = _maker(
    "bo", defaultRole="friend", initialRelationship={"affinity": 10, "trust": 20, "respect": 30, "resentment": 40}
)
goal = _maker("aim", ("label", "description"), conditions=NEVER)
offer = _maker("deal", kind="social", targetId="bo", durationWeeks=2, weight=1, contested=False)
achievement = _maker("medal", condition=ALWAYS, hidden=False, scope="profile")
headline = _maker("news", ("text",))
place = _maker("town", travelTimeUnits=1, actionTypes=list(ACTION_TYPES), connections=[])
background = _maker("plain", startingAttributes=dict.fromkeys(ATTRIBUTES, 50), startingCashModifierCents=0)
trait = _maker("calm")
skill = _maker("cooking", ("name",), decayPerWeek=0)
project = _maker("novel", requiredUnits=2, weeklyTimeCost=3, startCostCents=500)
business = _maker("stall", startupCostCents=4000, weeklyRevenueCents=900, weeklyExpensesCents=200, minimumCashCents=0)
difficulty = _maker("hard", ("label",), checkDifficultyOffset=0, rivalInformationAccess="standard")
employer = _maker("firm", ("name",))
choice = _maker("yes", ("label",), outcomes=[])
effect = _maker(
    "mood", ("description",), sourceId="mood", sourceKind="system", modifiers=[], appliedWeek=1, stacking="refresh",
    visible=True,
)  # fmt: skip
_scenario = _maker(
    "start", startingBackgroundIds=["plain"], startingCashCents=100_000, startingHousingId="room",
    startingLocationId="town",
)  # fmt: skip


def rival(id="zed", background="plain", **fields):
    names = {"agentId": id, "displayNameKey": f"{id}.name", "startingBackgroundId": background}
    return {"strategyId": "aggressive", **names, **fields}


def upkeep(**fields):
    rule = {"intervalWeeks": 1, "costCents": 300, "timeCost": 2, "conditionLossIfSkipped": 25}
    return [rule | {"breakageChanceAtZeroCondition": 0} | fields]


def promotion(to="chief", **fields):
    path = {"toJobId": to, "minimumWeeksInRole": 1, "minimumPerformance": 0, "contested": False, "baseChance": 0}
    return path | fields


def modifier(target, value, operation="add", **fields):
    return {"target": target, "operation": operation, "value": value, **fields}


def reward(type, target=None, value=None, **parameters):
    given = {"target": target, "value": value, "parameters": parameters or None}
    return {"type": type} | {name: part for name, part in given.items() if part is not None}


def requires(condition=NEVER, code="too_green"):
    return [{"condition": condition, "failureCode": code, "messageKey": f"why.{code}"}]


def gift(*rewards, id="gift", **fields):
    """An event that grants rewards, at the end of week 1 unless `fields` say otherwise."""
    return event(id, automaticOutcome={"rewards": list(rewards)}, **fields)


def in_week(number):
    return when("calendar.currentWeek", "equals", number)


def owning(*ids, quantity=1):
    return {"startingInventory": [{"definitionId": id, "quantity": quantity} for id in ids]}


def roll(key, seed="s"):
    """The first roll of a stream. Tests put a chance just at it, and just under."""
    return Rng(seed, key).between(1, 100)


def _text_keys(value):
    if isinstance(value, dict):
        yield from (key for name, key in value.items() if name.endswith("Key") and isinstance(key, str))
        value = list(value.values())
    for part in value if isinstance(value, list) else ():
        yield from _text_keys(part)


def simulation(start=None, *, cash=100_000, version="1.0.0", migration=None, strings=None, **fields):
    """A document. `start` changes its scenario, and every key that it uses has a text."""
    scenario = {"startingCashCents": cash, "goalIds": [each["id"] for each in fields.get("goals", ())]}
    labels = {name: f"label.{name}" for name in ("planAdd", "planRemove", "planClear", "endWeek")}
    content = {
        "descriptionKey": "life.about",
        "sceneTemplateKey": "life.scene",
        "actionLabelKeys": labels,
        "scenarioId": "start",
        "goalFailurePrecedence": "goals_win",
        "scenarios": [_scenario(**scenario | (start or {}))],
        "backgrounds": [background()],
        "housing": [home()],
        "locations": [place(connections=["park"]), place("park", travelTimeUnits=3, actionTypes=[])],
    } | fields
    texts = {key: key.upper() for key in ("life.title", *labels.values(), *_text_keys(content))} | (strings or {})
    campaign = {"id": "life", "kindId": "simulation", "version": version, "titleKey": "life.title", "content": content}
    campaign |= {"migration": migration} if migration else {}
    document = {"formatVersion": 2, "catalog": {"title": "A Life"}, "campaign": campaign, "strings": texts}
    return json.loads(json.dumps(document))


def params_of(entry):
    """`shop bike` or `invest amountCents=5` as the params of `plan.add`."""
    action_type, *words = entry.split()
    named = dict(word.split("=") if "=" in word else ("targetId", f'"{word}"') for word in words)
    return {"actionType": action_type} | {name: json.loads(value) for name, value in named.items()}


def found(data, path):
    """The value at a dotted path, or None."""
    for step in path.split("."):
        if isinstance(data, list):
            data = len(data) if step == "length" else next(iter(data[int(step) :]), None)
        else:
            data = (data or {}).get(step)
    return data


class Run:
    """One game. `run[path]` reads its view, and `changes` are those of the last submission."""

    def __init__(self, document=None, *, seed="s", profile_data=None, **content):
        self.events = Recorder()
        self.engine = engine_of(document or simulation(**content), emitter=self.events)
        self.result = self.engine.create_game("life", seed=seed, profile_data=profile_data)
        self.state = self.result.state
        self._viewed = None

    def submit(self, action_id, params=None):
        self.result = self.engine.submit_action(self.state, action_id, params)
        self.state = self.result.state
        return self.result

    def plan(self, entries):
        for entry in filter(str.strip, entries.split(";")):
            assert self.submit("plan.add", params_of(entry)).ok, self.result.error
        return self

    def attempt(self, entries=""):
        """Plan a week and try to end it. Gives the code that it is refused with, if it is."""
        error = self.plan(entries).submit("end_week").error
        return error and error.code

    def play(self, *weeks):
        for entries in weeks:
            assert self.attempt(entries) is None, self.result.error
        return self

    def wait(self, weeks=1):
        return self.play(*[""] * weeks)

    def records(self, *reasons):
        return [(change.path, change.value) for change in self.result.changes if change.reason in reasons]

    def shows(self, expected):
        view = self.view
        assert {path: found(view, path) for path in expected} == expected
        return self

    def stored(self, path):
        """A value that no view holds, from the serialized state."""
        return found(json.loads(self.engine.serialize(self.state))["kindState"], path)

    @property
    def kind_view(self):
        """Built once for each state, however many checks read it."""
        if self._viewed is None or self._viewed[0] is not self.state or self._viewed[1] is not self.engine:
            self._viewed = self.state, self.engine, self.engine.view(self.state).kind_view
        return self._viewed[2]

    @property
    def view(self):
        return fateline.to_wire(self.kind_view)

    def __getitem__(self, path):
        return found(self.view, path)


def answer(event_id="storm", week=1, choice_id="yes"):
    return f'respond_to_event pending-{event_id}-{week} choiceId="{choice_id}"'
