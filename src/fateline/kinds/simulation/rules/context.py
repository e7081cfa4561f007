"""What the rules work on while a week is resolved: a private copy of the state, and the records of what changed."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar, cast

from msgspec import Struct
from msgspec.structs import replace

from fateline.core.canonical import Json, Scalar
from fateline.core.conditions import Condition
from fateline.core.kind import Context, Rejected
from fateline.core.results import Change, Message
from fateline.core.rng import Rng
from fateline.core.text import Line
from fateline.kinds.simulation.rules.arithmetic import clamp, saturate
from fateline.kinds.simulation.rules.catalog import Catalog, NeedDeltas
from fateline.kinds.simulation.rules.content import Effect, Housing, Item, Job, Modifier, Requirement
from fateline.kinds.simulation.rules.modifiers import Layer, apply_layers
from fateline.kinds.simulation.rules.state import Actor, BusinessInstance, Possession, ProjectInstance, World
from fateline.kinds.simulation.rules.tree import field_names

Instance = TypeVar("Instance", Possession, ProjectInstance, BusinessInstance)

FORECAST_SEQ = -1
"""A forecast cannot know which submission will end the week."""


class CompiledCondition(Condition, frozen=True, kw_only=True):
    """Takes the place of each condition in a catalog's content."""

    test: Callable[["ActorContext"], bool]


class WeekContext:
    """One week being resolved. With no `move_ctx` it is a forecast: every roll is 100, so no dice are revealed."""

    def __init__(
        self, catalog: Catalog, actors: Iterable[Actor], world: World, move_ctx: Context | None = None
    ) -> None:
        self.catalog = catalog
        self.move_ctx = move_ctx
        self.events = move_ctx.events if move_ctx else None
        self.seq = move_ctx.seq if move_ctx else FORECAST_SEQ
        self.world = replace(world)
        self.contexts = [ActorContext(self, actor.copy()) for actor in actors]
        self.player = self.contexts[0]
        self.messages: list[Message] = []
        self.report_lines: list[Line] = []
        self.items_created = 0
        """How many items rewards have created in this submission."""
        self.goal_failed = False
        self._stream: Rng | None = None

    def forecast(self) -> "WeekContext":
        """A copy on which actions can be tried without changing this one."""
        trial = WeekContext(self.catalog, [ctx.actor for ctx in self.contexts], self.world)
        trial.items_created = self.items_created
        return trial

    def roll(self, key: str) -> int:
        """The first draw, from 1 to 100, of the named stream."""
        return self.move_ctx.stream(key).between(1, 100) if self.move_ctx else 100

    def draw(self, weights: list[int]) -> int:
        """A weighted pick from the one stream that the end-of-week systems share."""
        if self._stream is None:
            assert self.move_ctx, "a forecast runs no systems"
            self._stream = self.move_ctx.stream(f"system:end_of_week:{self.seq}")
        return self._stream.weighted(weights)

    def report(self, name: str, tag: str, **args: Json) -> None:
        """Add a line to the report of the week."""
        self.report_lines.append(Line(f"simulation.report.{name}", args or None, (tag,)))


class ActorContext:
    """One actor within a `WeekContext`. Rules take this, so that they work alike for the player and for rivals."""

    def __init__(self, week: WeekContext, actor: Actor) -> None:
        self.week = week
        self.world = week.world
        self.catalog = week.catalog
        self.actor = actor
        self.changes: list[Change] = []
        self.earned = self.spent = 0
        self.item_costs = 0
        self.missed_rent = 0
        """The rent that the `housing` system could not collect, which `finance_reconcile` adds to the arrears."""
        self._counted = 0
        self._indexes: dict[type, tuple[tuple[Any, ...], dict[str, Any]]] = {}
        self._layers: dict[str, list[Layer]] | None = None

    # Reading

    @property
    def job(self) -> Job | None:
        employment = self.actor.employment
        return self.catalog.jobs.get(employment.job_id) if employment else None

    @property
    def home(self) -> Housing:
        return self.catalog.housing[self.actor.home.definition_id]

    @property
    def time_left(self) -> int:
        actor = self.actor
        return actor.total_time_units - actor.committed_time_units - actor.spent_time_units

    def working_items(self) -> Iterator[tuple[Possession, Item]]:
        for owned in self.actor.inventory:
            if owned.condition > 0 and (item := self.catalog.items.get(owned.definition_id)):
                yield owned, item

    def instance(self, records: tuple[Instance, ...], instance_id: str | None) -> Instance | None:
        """One of the actor's possessions, projects or businesses, by id. Indexed, since a view looks up every one."""
        if not records or instance_id is None:
            return None
        shape = type(records[0])
        indexed, index = self._indexes.get(shape, ((), {}))
        if indexed is not records:
            # Of two with one id, the older possession is meant, but the newer project or business.
            index = {record.instance_id: record for record in (records[::-1] if shape is Possession else records)}
            self._indexes[shape] = records, index
        return index.get(instance_id)

    def holds(self, condition: Condition | None) -> bool:
        """Whether a condition is true of this actor. None counts as true."""
        return condition is None or cast(CompiledCondition, condition).test(self)

    def unmet(self, requirements: Iterable[Requirement]) -> Rejected | None:
        for requirement in requirements:
            if not self.holds(requirement.condition):
                return Rejected(requirement.failure_code, requirement.message_key)
        return None

    def roll(self, use: str, subject_id: str) -> int:
        return self.week.roll(f"system:simulation.{use}.{self.actor.identity.actor_id}.{subject_id}:{self.week.seq}")

    def chance(self, percent: int, use: str, subject_id: str) -> bool:
        """Whether a roll is at most `percent`. Each roll has its own stream, so skipping one moves no other."""
        return percent > 0 and self.roll(use, subject_id) <= percent

    # Modifiers

    @property
    def layers(self) -> dict[str, list[Layer]]:
        """The modifiers in force, by target."""
        if self._layers is None:
            self._layers = self._gather_layers()
        return self._layers

    def invalidate_layers(self) -> None:
        """Call this after the actor's effects, their home or the week number changes."""
        self._layers = None

    def _gather_layers(self) -> dict[str, list[Layer]]:
        actor, catalog, now = self.actor, self.catalog, self.world.week
        standing: tuple[Modifier, ...] = catalog.economy_modifiers + catalog.home_modifiers[actor.home.definition_id]
        for trait_id in actor.traits:
            if trait := catalog.traits.get(trait_id):
                standing += trait.effects
        layers: dict[str, list[Layer]] = {}
        for modifier in standing:
            layers.setdefault(modifier.target, []).append((modifier, 1))
        for effect in actor.effects:
            for modifier in effect.modifiers:
                if modifier.duration_weeks is None or now <= effect.applied_week + modifier.duration_weeks:
                    layers.setdefault(modifier.target, []).append((modifier, effect.applied_week))
        return layers

    def amount(self, base: int, target: str) -> int:
        """A sum of money or time under the modifiers on `target`. It never turns negative."""
        layers = self.layers.get(target)
        return saturate(max(0, apply_layers(base, layers)) if layers else base)

    def effective(self, base: int, path: str) -> int:
        layers = self.layers.get(path)
        return clamp(apply_layers(base, layers) if layers else base)

    def stat(self, group: str, key: str) -> int:
        """The effective value of a need, attribute, skill or reputation. One that is unset has a base of 0."""
        return self.effective(getattr(self.actor, group).get(key, 0), f"player.{group}.{key}")

    def add_effect(self, effect: Effect, beside: Effect | None = None) -> None:
        """Add an effect, and remove every other from the same source except `beside`."""
        kept = [old for old in self.actor.effects if old.source_id != effect.source_id or old is beside]
        self.actor.effects = (*kept, effect)
        self.invalidate_layers()

    # Writing, with an audit record for each value

    def record(self, path: str, value: Json, previous: Json, reason: str, visible: bool = True) -> None:
        self.changes.append(Change(path, "set", value, reason, visible, previous))

    def record_removal(self, path: str, reason: str, visible: bool = True) -> None:
        self.changes.append(Change(path, "remove", None, reason, visible))

    def record_fields(self, path: str, new: Struct, old: Struct | None, names: Iterable[str], reason: str) -> None:
        """One record for each named field of the struct at `path`, changed or not."""
        attributes = field_names(type(new))
        for name in names:
            previous = getattr(old, attributes[name]) if old else None
            self.record(f"{path}.{name}", getattr(new, attributes[name]), previous, reason, name != "resentment")

    def write(self, path: str, record: Struct, name: str, value: Any, reason: str) -> None:
        """Set and record the field whose wire name is `name`, on the record at `path`."""
        attribute = field_names(type(record))[name]
        self.record(f"{path}.{name}", value, getattr(record, attribute), reason)
        setattr(record, attribute, value)

    def add_cash(self, cents: int, reason: str) -> None:
        finances = self.actor.finances
        before = finances.cash_cents
        after = finances.cash_cents = saturate(before + cents)
        self.changes.append(Change("player.finances.cashCents", "set", after, reason, True, before))
        if cents > 0:
            self.earned += after - before
        else:
            self.spent += before - after

    def set_flag(self, name: str, value: Scalar, reason: str) -> None:
        self.record(f"player.flags.{name}", value, self.actor.flags.get(name), reason, False)
        self.actor.flags[name] = value

    def set_stat(self, group: str, key: str, value: int, reason: str) -> None:
        """Set a base stat, clamped. There is a record only if it moves."""
        stats = getattr(self.actor, group)
        before, after = stats.get(key, 0), clamp(value)
        stats[key] = after
        if after != before:
            self.record(f"player.{group}.{key}", after, before, reason, (group, key) != ("attributes", "luck"))

    def move_needs(self, deltas: NeedDeltas, reason: str) -> None:
        needs = self.actor.needs
        for need, path, delta in deltas:
            before = needs[need]
            after = clamp(before + delta)
            if after != before:
                needs[need] = after
                self.changes.append(Change(path, "set", after, reason, True, before))

    def add_to_counter(self, name: str, amount: int = 1) -> None:
        counters = self.actor.counters
        counters[name] = saturate(counters.get(name, 0) + amount)

    def count_changes(self) -> None:
        """For each audit record made since the last call, add 1 to the counter named after its reason."""
        counters = self.actor.counters
        for change in self.changes[self._counted :]:
            counters[change.reason] = saturate(counters.get(change.reason, 0) + 1)
        self._counted = len(self.changes)

    def report(self, name: str, tag: str, **args: Json) -> None:
        """Add a line to the week's report, if this actor is the player."""
        if self is self.week.player:
            self.week.report(name, tag, **args)
