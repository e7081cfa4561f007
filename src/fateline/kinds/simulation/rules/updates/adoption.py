"""Decides whether a game can move to other content and be right there, and derives what it needs to be."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

from msgspec.structs import replace

from fateline.core.canonical import Json
from fateline.core.epochs import FOREVER, Pinned
from fateline.core.findings import quoted
from fateline.core.kind import History
from fateline.core.reasons import GameError
from fateline.core.renames import Lineage, displaced, rename_advice
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.context import WeekContext
from fateline.kinds.simulation.rules.state import State
from fateline.kinds.simulation.rules.updates.chains import Threads
from fateline.kinds.simulation.rules.updates.copies import refresh_copies
from fateline.kinds.simulation.rules.updates.deeds import Deeds
from fateline.kinds.simulation.rules.updates.deriving import derive, held_values, starting_values
from fateline.kinds.simulation.rules.updates.fitting import adopt_state, declared_state, parse_state
from fateline.kinds.simulation.rules.updates.outline import (
    PREFIXES,
    RIVAL,
    SECTION_OF,
    UNLISTED,
    UNLOCKED,
    Name,
    Outline,
    is_own_flag,
)
from fateline.kinds.simulation.rules.updates.prospects import Prospects
from fateline.kinds.simulation.rules.updates.references import DOMAINS, missing

_PASSING = ("job", "course", "housing", "item", "location", "opportunity")
"""A game can stop naming a thing of these domains."""
_A_WEEK = 6
"""About how many moves a week takes."""


class Epoch(NamedTuple):
    catalog: Catalog
    outline: Outline
    lineage: Lineage


def adopt_game(new: Epoch, old: Epoch | None, data: Json, history: History) -> State:
    """Raises `Pinned`. `old` is None for a save whose epoch is missing."""
    return _Adoption(new, old, history).run(data)


class _Adoption:
    def __init__(self, new: Epoch, old: Epoch | None, history: History) -> None:
        self._new, self._old, self._history = new, old, history
        self._catalog, self._outline = new.catalog, new.outline
        self._renames = new.lineage.since(old.lineage) if old else new.lineage.since_missing(history.versions)
        self._is_migrated = any(map(new.lineage.migrates, history.versions))

    def run(self, data: Json) -> State:
        new, old, catalog = self._new, self._old, self._catalog
        renames = new.lineage.after_migration(old and old.lineage)
        state = declared_state(catalog, parse_state(data, "invalid_state"), renames)
        # A save that only its migration can open is the author's to decide: it gets what it lacks, and no refusal.
        is_judged = state.world.resolution is None and (old is not None or not self._is_migrated)
        if is_judged:
            self._check_limit(state)
        if old or not self._is_migrated:
            self._fit(state)
        if state.world.resolution:
            return state
        refresh_copies(catalog, state)
        deeds = Deeds(catalog, self._outline, state, self._history, self._renames)
        doubts = derive(catalog, self._outline, state, deeds, self._lacking(state), len(self._history.log))
        threads = Threads(catalog, self._outline, state, deeds)
        if old is None:
            threads.reach_known_steps()
        if is_judged:
            self._check_values(state, doubts)
            if old:
                self._check_identities(old, state)
                threads.follow(old.outline, self._renames)
                self._check_next_week(old, state)
                self._check_goals(old, state)
            else:
                self._check_alone(state, deeds, doubts)
        return state

    @cached_property
    def _before(self) -> State:
        return parse_state(self._history.stored, "invalid_state")

    def _check_limit(self, state: State) -> None:
        limit, week = self._catalog.scenario.week_limit, state.world.week
        was_last = self._old is None or (self._old.catalog.scenario.week_limit or week + 1) <= week
        if limit is not None and (week > limit or (week == limit and not was_last)):
            raise Pinned("the game has reached the new week limit", advice='raise "weeks"', wait=FOREVER)

    def _fit(self, state: State) -> None:
        catalog = self._catalog
        for domain in DOMAINS:
            if (name := missing(catalog, state, domain)) is not None:
                is_rival = domain == "background" and name.startswith(RIVAL)
                raise _gone("rival", name.removeprefix(RIVAL)) if is_rival else _gone(domain, name)
        try:
            adopt_state(catalog, self._outline.strings, state, self._old and self._old.catalog)
        except GameError as error:
            raise Pinned(error.detail, advice='if something was renamed, add "was" to it') from None

    # Values

    def _lacking(self, state: State) -> set[Name]:
        """The values that the content can give and that are new to the game."""
        lacking = (self._outline.writers.keys() | starting_values(self._catalog)) - held_values(state)
        old, known = self._old, set[Name]()
        if old:
            items = (("item", name) for name in old.catalog.items)
            had = {*old.outline.writers, *starting_values(old.catalog), *items}
            known = {now for name in had for now in self._renamed(*name)}
        if old is None or any(self._renames("item", name) not in self._catalog.items for name in old.catalog.items):
            # An item that looks new may be one that the player has sold.
            return {name for name in lacking - known if name[0] != "item"}
        return lacking - known

    def _renamed(self, domain: str, name: str) -> Iterator[Name]:
        if domain == "flag" and name.startswith(UNLOCKED):
            locked = (self._renames(sort, name.removeprefix(UNLOCKED)) for sort in ("course", "location"))
            yield from ((domain, f"{UNLOCKED}{each}") for each in locked)
        elif now := self._renames(domain, name):
            yield domain, now

    def _check_values(self, state: State, doubts: dict[Name, Name]) -> None:
        """A flag or a counter that nothing mentions any more is kept unseen, unless a doubtful one may be its heir."""
        old, names = self._old, self._outline.names
        doubts = {name: owner for name, owner in doubts.items() if self._matters(name)}
        lost = [
            (domain, name)
            for domain, name in sorted(held_values(state))
            if domain in PREFIXES and name not in names[domain] and not (domain == "flag" and is_own_flag(name))
            if old is None or name in old.outline.names[domain]
        ]
        for domain, name in lost:
            if domain in ("skill", "reputation") or any(domain == other for other, _ in doubts):
                raise _gone(domain, name)
        for (domain, name), (sort, owner) in doubts.items() if old else ():
            why = f"there is no telling what the {sort} {quoted(owner)} would have done to the {domain} {quoted(name)}"
            raise Pinned(why, advice="set it in a new event, or in every outcome of a choice alike", wait=FOREVER)

    def _matters(self, name: Name) -> bool:
        return name[0] not in ("flag", "counter", "chain") or name in self._outline.tests or is_own_flag(name[1])

    def _check_identities(self, old: Epoch, state: State) -> None:
        """What has happened must not come back under another id, nor its mark pass to something else."""
        was_done, is_done = _done(self._before), _done(state)
        for domain in is_done:
            before, after = old.outline.definitions(domain), self._outline.definitions(domain)
            for name, now in displaced(before, after, partial(self._renames, domain)):
                if (name in was_done[domain]) != (now in is_done[domain]):
                    why = f"the {domain} {quoted(name)} seems to be called {quoted(now)} now"
                    raise Pinned(why, advice=f'give it an id that is new, and add "was: {name}"', wait=_A_WEEK * 4)

    # The end of the game

    def _check_next_week(self, old: Epoch, state: State) -> None:
        failing, is_won = _standing(self._catalog, state)
        if failing or is_won:
            were_failing, was_won = _standing(old.catalog, self._before)
            for name in sorted(failing - {self._renames("goal", name) for name in were_failing}):
                raise _fails(name)
            if is_won and not was_won:
                raise _wins()

    def _check_goals(self, old: Epoch, state: State) -> None:
        lost = Prospects(self._catalog, self._outline, state).lost_goal()
        if lost and not Prospects(old.catalog, old.outline, self._before).lost_goal():
            raise _out_of_reach(lost)

    def _check_alone(self, state: State, deeds: Deeds, doubts: dict[Name, Name]) -> None:
        """With no old content to compare, refuse only what the player cannot have brought about on this."""
        world, refusal = state.world, None
        if world.week > 1:
            failing, is_won = _standing(self._catalog, state, last_week=True)
            refusal = _fails(min(failing)) if failing else _wins() if is_won else None
        if refusal is None and all(goal.status != "failed" for goal in world.goals):
            pursued = {self._renames("goal", goal.definition_id) for goal in self._before.world.goals}
            prospects = Prospects(self._catalog, self._outline, state)
            lost = [g.definition_id for g in world.goals if g.status == "active"]
            lost = [name for name in lost if not prospects.may_happen(("goal", name))]
            if lost and not (doubts.keys() & self._outline.tests.keys() and not pursued.issuperset(lost)):
                prospects = Prospects(self._catalog, self._outline, state, second_chances=True)
                lost = [name for name in lost if name not in pursued or not prospects.may_happen(("goal", name))]
            refusal = _out_of_reach(lost[0]) if lost else None
        if refusal and not (deeds.replayed and deeds.replayed.world.goals == self._before.world.goals):
            raise refusal


def _done(state: State) -> dict[str, set[str]]:
    world = state.world
    goals = {goal.definition_id for goal in world.goals if goal.status != "active"}
    return {"event": set(world.event_cooldowns), "goal": goals, "achievement": set(world.achievements)}


def _standing(catalog: Catalog, state: State, *, last_week: bool = False) -> tuple[set[str], bool]:
    """The goals that would fail if the week were judged as things stand, and whether the game would be won."""
    world = state.world
    ctx = WeekContext(catalog, state.actors, replace(world, week=world.week - last_week)).player
    failing, is_won = set(), bool(world.goals)
    for progress in world.goals:
        goal, streak = catalog.goals[progress.definition_id], progress.consecutive_weeks_satisfied
        if progress.status != "active":
            is_won &= progress.status == "completed"
            continue
        if goal.failure_conditions is not None and ctx.holds(goal.failure_conditions):
            failing.add(goal.id)
        is_won &= ctx.holds(goal.conditions) and max(1, streak + (not last_week)) >= goal.required_duration_weeks
    return failing, is_won


def _gone(domain: str, name: str) -> Pinned:
    section = SECTION_OF.get(domain, domain)
    advice = rename_advice(section, name)
    if domain in UNLISTED:
        advice = f'add "{section}: {{NEW: {{was: {name}}}}}", or "dropped: {{{section}: {name}}}"'
    return Pinned(
        f"the {domain} {quoted(name)} does not exist", advice=advice, wait=0 if domain in _PASSING else FOREVER
    )


def _fails(goal: str) -> Pinned:
    why = f"the goal {quoted(goal)} would fail at the end of this week"
    return Pinned(why, advice='keep its "fails" and the game\'s "lose_when" as they were', wait=_A_WEEK)


def _wins() -> Pinned:
    return Pinned("the game would be won at the end of this week", advice="keep the goals as they were", wait=_A_WEEK)


def _out_of_reach(goal: str) -> Pinned:
    why = f"the goal {quoted(goal)} could no longer be met"
    return Pinned(why, advice="add a way to meet it that is still open this late", wait=FOREVER)
