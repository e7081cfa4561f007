"""A simulation: an action for each type of plan entry with each target that it can have."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from fateline.agents.encoding import Encoding, Features, log_scaled
from fateline.agents.observation import Observation
from fateline.core.campaign import Campaign
from fateline.core.results import Move, Params
from fateline.kinds.simulation.rules.candidates import AMOUNT_TYPES
from fateline.kinds.simulation.rules.catalog import ACTION_TARGETS, Catalog
from fateline.kinds.simulation.rules.content import EVICTION_STAGES
from fateline.kinds.simulation.rules.defaults import ACTION_TYPES
from fateline.kinds.simulation.rules.runtime import SimulationRules
from fateline.kinds.simulation.rules.stats import ATTRIBUTES, NEEDS
from fateline.kinds.simulation.rules.view import SimulationView

_SIZES = ("small", "medium", "large")
_SUMS = ("cash", "savings", "debt", "arrears", "accounts", "pay", "cash_after", "wage_due", "bills_due")
_FIGURES = ("week", "time_left", "plan_passes", "performance", "warnings", "home_quality", "effects")
_COUNT_SCALE = 4


class SimulationEncoding(Encoding):
    def __init__(self, campaign: Campaign, opening: Observation) -> None:
        assert isinstance(campaign.rules, SimulationRules)
        catalog = campaign.rules.catalog
        super().__init__(_actions(catalog), _features(catalog))
        text_of = campaign.texts.get
        # The view has no id for an offer's definition, so it is found from what the player sees of the offer.
        self._offers: dict[tuple[str, ...], str] = {
            (each.kind, each.target_id, text_of(each.name_key), text_of(each.description_key)): name
            for name, each in sorted(catalog.opportunities.items(), reverse=True)
        }

    def offered(self, observation: Observation) -> Mapping[int, Move]:
        if not observation.data.actions:
            return {}
        view: SimulationView = observation.view
        definitions, sizes = self._definition_ids(view), Counter[str]()
        rank = {instance: number for number, instance in enumerate(definitions)}
        named: dict[str, Move] = {}
        for option in sorted(view.options, key=lambda option: rank.get(option.target_id or "", 0)):
            if (action_type := option.action_type) in AMOUNT_TYPES:
                name = f"{action_type}:{_SIZES[min(sizes[action_type], len(_SIZES) - 1)]}"
                sizes[action_type] += 1
            else:
                name = _name(action_type, option.target_id, option.params, definitions)
            named.setdefault(name, Move("plan.add", option.params, option.label))
        if view.plan.forecast.passes:
            named["end_week"] = Move("end_week")
        if view.plan.actions:
            named["plan.clear"] = Move("plan.clear")
        if failing := [index for index, planned in enumerate(view.plan.actions) if planned.problem]:
            named["plan.remove"] = Move("plan.remove", {"index": failing[0]})
        return {self.actions[name]: move for name, move in named.items() if name in self.actions}

    def encode(self, observation: Observation, taken: Iterable[int]) -> Features:
        view: SimulationView = observation.view
        definitions = self._definition_ids(view)
        offers = ((f"offer:{definitions[each.id]}", 1.0) for each in view.active_opportunities)
        return self.vector((*_plan_and_money(view), *_person(view), *_possessions(view), *offers))

    def _definition_ids(self, view: SimulationView) -> dict[str, str]:
        """The definition behind each instance id. Of two possessions alike, the more worn comes first."""
        definitions = {
            each.instance_id: each.definition_id for each in sorted(view.inventory, key=lambda e: e.condition)
        }
        definitions |= {each.instance_id: each.definition_id for each in view.projects}
        definitions |= {each.instance_id: each.definition_id for each in view.businesses}
        definitions |= {each.id: each.event_id for each in view.pending_event_responses}
        targets = {}
        for offer in view.active_opportunities:
            definitions[offer.id] = self._offers[offer.kind, offer.target_id, offer.name, offer.description]
            targets[offer.id] = offer.target_id
        for planned in view.plan.actions:  # Something that the plan acquires has an id made from its entry's.
            if planned.target_id is not None:
                target = targets.get(planned.target_id, planned.target_id)
                definitions |= {f"{prefix}-{planned.id}": target for prefix in ("inv", "project", "business")}
        return definitions


def _name(action_type: str, target: str | None, params: Params, definitions: Mapping[str, str]) -> str:
    parts = [action_type] if target is None else [action_type, definitions.get(target, target)]
    parts += [str(params["choiceId"])] if "choiceId" in params else ["close"] if params.get("close") else []
    return ":".join(parts)


def _actions(catalog: Catalog) -> Iterator[str]:
    targets: dict[str, Iterable[str]] = {name: getattr(catalog, table) for name, table in ACTION_TARGETS.items()}
    targets |= dict.fromkeys(("maintain_item", "repair_item", "sell_item"), catalog.items)
    targets |= dict.fromkeys(("accept_opportunity", "decline_opportunity"), catalog.opportunities)
    targets["work_on_project"] = catalog.projects
    targets["operate_business"] = [name + close for name in catalog.businesses for close in ("", ":close")]
    targets["respond_to_event"] = [f"{event.id}:{c.id}" for event in catalog.events.values() for c in event.choices]
    yield from ("end_week", "plan.clear", "plan.remove")
    for action_type in ACTION_TYPES:
        names = (
            _SIZES if action_type in AMOUNT_TYPES else sorted(targets[action_type]) if action_type in targets else None
        )
        yield from [action_type] if names is None else (f"{action_type}:{name}" for name in names)


def _features(catalog: Catalog) -> Iterator[str]:
    groups: dict[str, Iterable[str]] = {
        "money": _SUMS,
        "attribute": set(ATTRIBUTES) - {"luck"},
        "planned": ACTION_TYPES,
        "skill": catalog.skills,
        "trait": catalog.traits,
        "at": catalog.locations,
        "home": catalog.housing,
        "item": catalog.items,
        "condition": catalog.items,
        "project": catalog.projects,
        "offer": catalog.opportunities,
        "pending": [name for name, event in catalog.events.items() if event.choices],
    }
    groups |= dict.fromkeys(("need", "need_after"), NEEDS)
    groups |= dict.fromkeys(("goal", "streak"), catalog.goals)
    groups |= dict.fromkeys(("job", "applied", "opening"), catalog.jobs)
    groups |= dict.fromkeys(("course", "study", "completed"), catalog.courses)
    groups |= dict.fromkeys(("business", "till"), catalog.businesses)
    groups |= dict.fromkeys(("affinity", "trust"), catalog.npcs)
    yield from (*_FIGURES, "eviction", "reputation")
    yield from (f"{group}:{name}" for group, names in groups.items() for name in sorted(names))


def _plan_and_money(view: SimulationView) -> Iterator[tuple[str, float]]:
    calendar, finances, after, job = view.calendar, view.finances, view.plan.forecast, view.career.current_employment
    week = calendar.current_week
    yield "week", week / calendar.week_limit if calendar.week_limit else log_scaled(week)
    yield "time_left", after.time_left / max(1, calendar.total_time_units)
    yield "plan_passes", after.passes
    sums = (
        finances.cash_cents, finances.savings_cents, finances.debt_cents, finances.overdue_balance_cents,
        sum(each.balance_cents for each in finances.accounts), job.weekly_pay_cents if job else 0,
        after.cash_cents, after.wage_cents, after.bills_cents,
    )  # fmt: skip
    yield from ((f"money:{name}", log_scaled(cents / 100)) for name, cents in zip(_SUMS, sums, strict=True))
    yield from ((f"planned:{each.type}", 1 / _COUNT_SCALE) for each in view.plan.actions)
    yield f"at:{after.location_id}", 1
    if job:
        yield f"job:{job.job_id}", 1
        yield "performance", (view.career.effective_performance or 0) / 100
        yield "warnings", job.warnings / _COUNT_SCALE
    yield from ((f"applied:{each.job_id}", 1) for each in view.career.pending_applications)
    yield from ((f"opening:{each.job_id}", 1) for each in view.world.job_market.openings)


def _person(view: SimulationView) -> Iterator[tuple[str, float]]:
    stats = {"need": view.needs, "need_after": view.plan.forecast.needs, "attribute": view.attributes}
    for group, values in (stats | {"skill": view.skills}).items():
        yield from ((f"{group}:{name}", value / 100) for name, value in values.items())
    yield "reputation", sum(view.reputation.values()) / 100
    yield "effects", len(view.active_effects) / _COUNT_SCALE
    yield from ((f"trait:{name}", 1) for name in view.traits)
    yield from ((f"pending:{each.event_id}", 1) for each in view.pending_event_responses)
    for goal in view.goals:
        yield f"goal:{goal.definition_id}", {"completed": 1, "failed": -1}.get(goal.status, 0)
        yield f"streak:{goal.definition_id}", goal.consecutive_weeks_satisfied / max(1, goal.required_duration_weeks)
    for known in view.relationships:
        yield f"affinity:{known.npc_id}", known.affinity / 100
        yield f"trust:{known.npc_id}", known.trust / 100


def _possessions(view: SimulationView) -> Iterator[tuple[str, float]]:
    yield f"home:{view.housing.definition_id}", 1
    yield "home_quality", view.housing.quality / 100
    yield "eviction", EVICTION_STAGES.index(view.housing.eviction_stage) / (len(EVICTION_STAGES) - 1)
    worst = {each.definition_id: each.condition for each in sorted(view.inventory, key=lambda e: -e.condition)}
    yield from ((f"condition:{name}", condition / 100) for name, condition in worst.items())
    yield from ((f"item:{each.definition_id}", each.quantity / _COUNT_SCALE) for each in view.inventory)
    for course in (each for each in view.education.enrollments if each.status == "active"):
        yield f"course:{course.course_id}", (course.weeks_completed + 1) / max(1, course.duration_weeks)
        yield f"study:{course.course_id}", course.study_units / max(1, course.study_units_needed)
    yield from ((f"completed:{name}", 1) for name in view.education.completed_course_ids)
    for run in view.projects:
        yield f"project:{run.definition_id}", (run.progress_units + 1) / ((run.required_units or 0) + 1)
    for shop in (each for each in view.businesses if each.status == "operating"):
        yield f"business:{shop.definition_id}", 1
        yield f"till:{shop.definition_id}", log_scaled(shop.cash_on_hand_cents / 100)
