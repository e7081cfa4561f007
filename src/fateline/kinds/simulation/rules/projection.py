"""Builds the player's view of a state. Only the fields that are copied here are shown; all others stay hidden."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, astuple

from fateline.core.text import Texts
from fateline.kinds.simulation.rules import view
from fateline.kinds.simulation.rules.actions.courses import study_units_needed
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.content import Effect, Named, Skill
from fateline.kinds.simulation.rules.context import ActorContext, WeekContext
from fateline.kinds.simulation.rules.defaults import ACTION_TYPES
from fateline.kinds.simulation.rules.descriptions import label_from_id
from fateline.kinds.simulation.rules.formulas import effective_performance, home_quality, is_unlocked, year_of
from fateline.kinds.simulation.rules.messages import FACTS
from fateline.kinds.simulation.rules.planner import plan_and_options
from fateline.kinds.simulation.rules.state import Actor, Enrollment, Offer, PendingEvent, ProjectInstance, State
from fateline.kinds.simulation.rules.stats import ATTRIBUTES, NEEDS

V = TypeVar("V", bound=Struct)

_VISIBLE_ATTRIBUTES = tuple(attribute for attribute in ATTRIBUTES if attribute != "luck")
_FIXED_LABELS = {
    "needs": ("need", NEEDS),
    "attributes": ("attribute", _VISIBLE_ATTRIBUTES),
    "actionTypes": ("action", ACTION_TYPES),
    "facts": ("fact", tuple(FACTS)),
}


class Projection:
    """Builds one view. Something whose definition a migration has removed is shown by its id."""

    def __init__(self, catalog: Catalog, state: State, texts: Texts) -> None:
        self.catalog = catalog
        self.state = state
        self.texts = texts
        self.ctx: ActorContext = WeekContext(catalog, state.actors[:1], state.world).player

    def build(self) -> view.SimulationView:
        ctx, catalog, world = self.ctx, self.catalog, self.state.world
        actor = ctx.actor
        plan, options, blocked = plan_and_options(catalog, self.state, self.texts)
        skills, reputation = self._open_stats("skills"), self._open_stats("reputation")
        headline = catalog.headlines.get(world.headline_id or "")
        return view.SimulationView(
            calendar=self._calendar(),
            identity=actor.identity,
            current_location_id=actor.location_id,
            finances=self._finances(),
            needs={need: ctx.stat("needs", need) for need in NEEDS},
            attributes={attribute: ctx.stat("attributes", attribute) for attribute in _VISIBLE_ATTRIBUTES},
            skills=skills,
            reputation=reputation,
            traits=actor.traits,
            education=self._education(),
            career=self._career(),
            housing=self._housing(),
            inventory=tuple(
                [_named(view.PossessionView, o, self._name(catalog.items, o.definition_id)) for o in actor.inventory]
            ),
            relationships=self._relationships(),
            projects=tuple([self._project(run) for run in actor.projects]),
            businesses=tuple(
                [
                    _named(view.BusinessView, b, self._name(catalog.businesses, b.definition_id))
                    for b in actor.businesses
                ]
            ),
            active_effects=tuple([self._effect(effect) for effect in actor.effects if effect.visible]),
            active_opportunities=tuple([self._offer(offer) for offer in world.offers]),
            pending_event_responses=tuple([self._pending(pending) for pending in world.pending]),
            goals=self._goals(),
            rivals=tuple([self._rival(rival) for rival in self.state.actors[1:]]),
            headline=headline.text_key if headline else None,
            headline_text=self.texts.get(headline.text_key) if headline else None,
            world=self._world(),
            places=self._places(),
            plan=plan,
            options=tuple(options),
            blocked=tuple(blocked),
            labels=self._labels(skills, reputation) | {"about": self._about((*options, *blocked))},
            resolution=world.resolution.resolution if world.resolution else None,
        )

    def _name(self, table: Mapping[str, Named | Skill], definition_id: str) -> str:
        definition = table.get(definition_id)
        return self.texts.get(definition.name_key) if definition else definition_id

    def _title(self, job_id: str) -> str:
        job = self.catalog.jobs.get(job_id)
        return self.texts.get(job.title_key) if job else job_id

    def _open_stats(self, group: str) -> dict[str, int]:
        """Skills or reputations: those the player holds, and those that only a modifier gives."""
        ctx, prefix = self.ctx, f"player.{group}."
        held = getattr(ctx.actor, group)
        lent = [target.removeprefix(prefix) for target in ctx.layers if target.startswith(prefix)]
        values = {key: ctx.stat(group, key) for key in sorted({*held, *lent})}
        return {key: value for key, value in values.items() if value or key in held}

    def _labels(self, skills: Mapping[str, int], reputation: Mapping[str, int]) -> dict[str, dict[str, str]]:
        texts, catalog = self.texts, self.catalog
        if (fixed := texts.memo.get("labels")) is None:
            fixed = texts.memo["labels"] = {
                group: {key: texts.get(f"simulation.{word}.{key}") for key in keys}
                for group, (word, keys) in _FIXED_LABELS.items()
            }
        labels = {group: names.copy() for group, names in fixed.items()}
        labels["facts"] |= labels["needs"]
        labels["skills"] = {
            k: self._name(catalog.skills, k) if k in catalog.skills else label_from_id(k) for k in skills
        }
        labels["reputation"] = {key: label_from_id(key) for key in reputation}
        labels["traits"] = {key: self._name(catalog.traits, key) for key in self.ctx.actor.traits}
        return labels

    def _about(self, options: Iterable[view.Option]) -> dict[str, str]:
        action_types = dict.fromkeys([option.action_type for option in options])
        return {action_type: self.texts.get(f"simulation.action.{action_type}.about") for action_type in action_types}

    def _calendar(self) -> view.CalendarView:
        actor, now, limit = self.ctx.actor, self.state.world.week, self.catalog.scenario.week_limit
        total, committed = actor.total_time_units, actor.committed_time_units
        return view.CalendarView(now, year_of(now), total, committed, self.ctx.time_left, limit)

    def _finances(self) -> view.FinancesView:
        actor = self.ctx.actor
        accounts = tuple([_named(view.AccountView, a, self.texts.get(a.label)) for a in actor.finances.accounts])
        fields: dict[str, Any] = asdict(actor.finances) | {"accounts": accounts}
        return view.FinancesView(**fields, overdue_balance_cents=actor.home.overdue_rent_cents)

    def _education(self) -> view.EducationView:
        actor = self.ctx.actor
        return view.EducationView(
            tuple([self._enrollment(enrollment) for enrollment in actor.enrollments]),
            tuple([_named(view.CredentialView, held, self.texts.get(held.label_key)) for held in actor.credentials]),
            actor.completed_course_ids,
            actor.failed_course_ids,
        )

    def _enrollment(self, enrollment: Enrollment) -> view.EnrollmentView:
        course = self.catalog.courses.get(enrollment.course_id)
        return view.EnrollmentView(
            **asdict(enrollment),
            name=self._name(self.catalog.courses, enrollment.course_id),
            duration_weeks=course.duration_weeks if course else 0,
            study_units_needed=study_units_needed(course) if course else 0,
        )

    def _career(self) -> view.CareerView:
        actor, current = self.ctx.actor, None
        if held := actor.employment:
            employer = self.catalog.employers.get(held.employer_id)
            employer_name = self.texts.get(employer.name_key) if employer else ""
            current = view.EmploymentView(**asdict(held), title=self._title(held.job_id), employer_name=employer_name)
        return view.CareerView(
            actor.total_weeks_employed,
            actor.highest_tier,
            tuple([_named(view.PastJobView, past, self._title(past.job_id)) for past in actor.history]),
            tuple([_named(view.ApplicationView, sent, self._title(sent.job_id)) for sent in actor.applications]),
            current,
            effective_performance(self.ctx),
        )

    def _housing(self) -> view.HousingView:
        home = self.ctx.actor.home
        return view.HousingView(
            **asdict(home),
            quality=home_quality(self.ctx),
            name=self.texts.get(self.ctx.home.name_key),
            eviction_label=self.texts.get(f"simulation.eviction.{home.eviction_stage}"),
        )

    def _relationships(self) -> tuple[view.RelationshipView, ...]:
        return tuple(
            view.RelationshipView(
                known.npc_id,
                self._name(self.catalog.npcs, known.npc_id),
                known.category,
                known.affinity,
                known.trust,
                known.respect,
                known.known_since_week,
                known.interaction_count,
                known.last_interaction_week,
            )
            for known in self.ctx.actor.relationships
        )

    def _project(self, run: ProjectInstance) -> view.ProjectView:
        project = self.catalog.projects.get(run.definition_id)
        name = self._name(self.catalog.projects, run.definition_id)
        return view.ProjectView(**asdict(run), name=name, required_units=project.required_units if project else None)

    def _effect(self, effect: Effect) -> view.EffectView:
        key, last_week = effect.description_key, effect.expires_at_week
        description = self.texts.get(key)
        name = self._source_name(effect) or description
        return view.EffectView(effect.id, effect.source_kind, name, key, description, last_week)

    def _source_name(self, effect: Effect) -> str | None:
        catalog, source = self.catalog, effect.source_id
        if effect.source_kind == "event" and (event := catalog.events.get(source)):
            return self.texts.get(event.title_key)
        if effect.source_kind == "item" and (owned := self.ctx.instance(self.ctx.actor.inventory, source)):
            return self._name(catalog.items, owned.definition_id)
        # A goal, course, project and offer may share an id. The effect has the description of the one that granted it.
        if (goal := catalog.goals.get(source)) and goal.description_key == effect.description_key:
            return self.texts.get(goal.label_key)
        for table in (catalog.courses, catalog.projects, catalog.opportunities):
            if (granter := table.get(source)) and granter.description_key == effect.description_key:
                return self.texts.get(granter.name_key)
        return None

    def _offer(self, offer: Offer) -> view.OfferView:
        opportunity = self.catalog.opportunities[offer.definition_id]
        return view.OfferView(
            offer.id,
            opportunity.kind,
            opportunity.target_id,
            offer.offered_week,
            offer.expires_at_week,
            self.texts.get(opportunity.name_key),
            self.texts.get(opportunity.description_key),
        )

    def _pending(self, pending: PendingEvent) -> view.PendingView:
        event = self.catalog.events[pending.event_id]
        title, description = self.texts.get(event.title_key), self.texts.get(event.description_key)
        return view.PendingView(**asdict(pending), title=title, description=description)

    def _goals(self) -> tuple[view.GoalView, ...]:
        goals = [(progress, self.catalog.goals[progress.definition_id]) for progress in self.state.world.goals]
        return tuple(
            view.GoalView(
                **asdict(progress),
                progress_notes=(),
                required_duration_weeks=goal.required_duration_weeks,
                label=self.texts.get(goal.label_key),
                description=self.texts.get(goal.description_key),
            )
            for progress, goal in goals
        )

    def _rival(self, rival: Actor) -> view.RivalView:
        agent_id, job_id = rival.identity.actor_id, rival.employment.job_id if rival.employment else None
        key = self.catalog.rivals[agent_id].display_name_key
        return view.RivalView(agent_id, key, self.texts.get(key), job_id, job_id and self._title(job_id))

    def _world(self) -> view.WorldView:
        world = self.state.world
        openings = [
            view.OpeningView(o.job_id, self._title(o.job_id), o.contested, o.positions_available)
            for o in world.openings
        ]
        return view.WorldView(
            (view.LocationView(world.starting_location_id, True, True),),
            view.JobMarketView(tuple(openings)),
            view.EconomyView({}, {}, {}),
        )

    def _places(self) -> tuple[view.KnownLocationView, ...]:
        ctx, texts, locations = self.ctx, self.texts, self.catalog.locations
        known = {id_: p for id_, p in locations.items() if id_ == ctx.actor.location_id or is_unlocked(ctx, p)}
        return tuple(
            view.KnownLocationView(
                place.id,
                texts.get(place.name_key),
                texts.get(place.description_key),
                place.travel_time_units,
                tuple([other for other in place.connections if other in known]),
                place.action_types,
            )
            for place in known.values()
        )


def _named(shape: type[V], record: Struct, name: str) -> V:
    """All of a record's fields, in the view type that adds a name to them."""
    return shape(*astuple(record), name)
