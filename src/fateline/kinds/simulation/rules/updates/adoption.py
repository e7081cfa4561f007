"""Decides whether a game can move to other content and be right there, and derives what it needs to be."""

from collections.abc import Iterator
from functools import cached_property

from fateline.core.canonical import Json
from fateline.core.epochs import FOREVER, Pinned
from fateline.core.findings import quoted
from fateline.core.kind import History
from fateline.core.payouts import check_payouts
from fateline.core.reasons import GameError
from fateline.core.renames import Renames, check_undeclared_renames, rename_advice
from fateline.kinds.simulation.rules.new_game import new_game
from fateline.kinds.simulation.rules.state import State
from fateline.kinds.simulation.rules.updates.chains import Threads
from fateline.kinds.simulation.rules.updates.copies import refresh_copies
from fateline.kinds.simulation.rules.updates.decoding import parse_state
from fateline.kinds.simulation.rules.updates.deeds import Deeds
from fateline.kinds.simulation.rules.updates.deriving import derive, givable_values, held_values
from fateline.kinds.simulation.rules.updates.fitting import adopt_state, declared_state
from fateline.kinds.simulation.rules.updates.outline import Epoch, Outline, standing
from fateline.kinds.simulation.rules.updates.payouts import Accounts, accounts, ledger_of, newly_paid
from fateline.kinds.simulation.rules.updates.prospects import Prospects
from fateline.kinds.simulation.rules.updates.references import DOMAINS, missing
from fateline.kinds.simulation.rules.updates.survey import (
    RIVAL,
    SECTION_OF,
    UNLISTED,
    UNLOCKED,
    Name,
    is_own_flag,
    is_stray,
)

_PASSING = ("job", "course", "housing", "item", "location", "opportunity")
"""A game can stop naming a thing of these domains."""
_A_WEEK = 6
"""About how many moves a week takes."""


def adopt_game(new: Epoch, old: Outline | None, data: Json, history: History) -> State:
    """Raises `Pinned`. `old` is None for a save that has neither its epoch nor an outline."""
    return _Adoption(new, old, history).run(data)


class _Adoption:
    def __init__(self, new: Epoch, old: Outline | None, history: History) -> None:
        self._new, self._old, self._history = new, old, history
        self._catalog, self._survey = new.catalog, new.survey
        self._ancestry = old.ancestry if old else None
        self._renames = new.lineage.since(self._ancestry, history.versions)
        self._is_migrated = any(map(new.lineage.migrates, history.versions))

    def run(self, data: Json) -> State:
        new, old, catalog = self._new, self._old, self._catalog
        renames = new.lineage.after_migration(self._ancestry)
        state = declared_state(catalog, parse_state(data, "invalid_state"), renames)
        # With no outline, a save that a migration converts gets what it lacks, and no refusal.
        is_judged = state.world.resolution is None and (old is not None or not self._is_migrated)
        if is_judged:
            self._check_limit(state)
        if old or not self._is_migrated:
            self._fit(state)
        if state.world.resolution:
            return state
        refresh_copies(catalog, state)
        deeds = Deeds(catalog, self._survey, state, self._history, self._renames)
        paid = accounts(old.ledger, deeds, self._renames, self._renamed) if old and old.ledger else None
        wanted = self._lacking(state) | (set() if paid is None else self._newly_set(paid, state, deeds))
        doubts = derive(catalog, self._survey, state, deeds, wanted, len(self._history.log))
        threads = Threads(catalog, self._survey, state, deeds)
        if old is None:
            threads.reach_known_steps()
        if is_judged:
            self._check_values(state, doubts)
            if old:
                done = _done(self._before), _done(state)
                check_undeclared_renames(old.likenesses, self._survey.likenesses, self._renames, done, _A_WEEK * 4)
                threads.follow(old.plot, self._renames)
                self._check_endings(old, state)
                self._check_goals(old, state)
                if paid:
                    now = {name: each for name, each in self._accounts(state, deeds).items() if name not in wanted}
                    check_payouts(paid, now, lambda name: quoted(name[1]), _A_WEEK)
            else:
                self._check_alone(state, deeds, doubts)
        return state

    @cached_property
    def _before(self) -> State:
        return parse_state(self._history.stored, "invalid_state")

    def _check_limit(self, state: State) -> None:
        limit, week = self._catalog.scenario.week_limit, state.world.week
        was_last = self._old is None or (self._old.week_limit or week + 1) <= week
        if limit is not None and (week > limit or (week == limit and not was_last)):
            raise Pinned("the game has reached the new week limit", advice='raise "weeks"', wait=FOREVER)

    def _fit(self, state: State) -> None:
        catalog = self._catalog
        for domain in DOMAINS:
            if (name := missing(catalog, state, domain)) is not None:
                is_rival = domain == "background" and name.startswith(RIVAL)
                raise _gone("rival", name.removeprefix(RIVAL)) if is_rival else _gone(domain, name)
        try:
            adopt_state(catalog, self._survey.strings, state, self._old.planned if self._old else ())
        except GameError as error:
            raise Pinned(error.detail, advice='if something was renamed, add "was" to it') from None

    # Values

    def _lacking(self, state: State) -> set[Name]:
        """The values that the content can give and that are new to the game."""
        old, lacking = self._old, givable_values(self._catalog, self._survey) - held_values(state)
        had = [(domain, name) for domain, names in old.unheld.items() for name in names] if old else []
        known = {now for name in had for now in self._renamed(*name)}
        if old is None or any(self._renames(*name) not in self._catalog.items for name in had if name[0] == "item"):
            # An item that looks new may be one that the player has sold.
            return {name for name in lacking - known if name[0] != "item"}
        return lacking - known

    def _newly_set(self, old: Accounts, state: State, deeds: Deeds) -> set[Name]:
        """Of the values that the player's past now changes, the flags, and the others that nothing has set yet."""
        unset = givable_values(self._catalog, self._survey) - held_values(state)
        return {
            (domain, name)
            for domain, name in newly_paid(old, self._accounts(state, deeds))
            if (domain == "flag" and (name.startswith(UNLOCKED) or not is_own_flag(name)))
            or (domain != "item" and (domain, name) in unset)
        }

    def _accounts(self, state: State, deeds: Deeds) -> Accounts:
        catalog, survey = self._catalog, self._survey
        ledger = ledger_of(catalog, survey, state, Prospects(catalog, survey, state), at_start=self._at_start)
        return accounts(ledger, deeds, Renames(), lambda domain, name: [(domain, name)])

    @cached_property
    def _at_start(self) -> Prospects:
        return Prospects(self._catalog, self._survey, new_game(self._catalog, ()))

    def _renamed(self, domain: str, name: str) -> Iterator[Name]:
        if domain == "flag" and name.startswith(UNLOCKED):
            locked = (self._renames(sort, name.removeprefix(UNLOCKED)) for sort in ("course", "location"))
            yield from ((domain, f"{UNLOCKED}{each}") for each in locked)
        elif now := self._renames(domain, name):
            yield domain, now

    def _check_values(self, state: State, doubts: dict[Name, Name]) -> None:
        """A flag or a counter that nothing mentions any more is kept unseen, unless a doubtful one may be its heir."""
        old = self._old
        doubts = {name: owner for name, owner in doubts.items() if self._matters(name)}
        lost = [name for name in sorted(held_values(state)) if is_stray(self._survey, name)]
        lost = [name for name in lost if not (old and name in old.strays)]
        for domain, name in lost:
            if domain in ("skill", "reputation") or any(domain == other for other, _ in doubts):
                raise _gone(domain, name)
        for (domain, name), (sort, owner) in doubts.items() if old else ():
            why = f"there is no telling what the {sort} {quoted(owner)} would have done to the {domain} {quoted(name)}"
            raise Pinned(why, advice="set it in a new event, or in every outcome of a choice alike", wait=FOREVER)

    def _matters(self, name: Name) -> bool:
        return name[0] not in ("flag", "counter", "chain") or name in self._survey.tests or is_own_flag(name[1])

    # The end of the game

    def _check_endings(self, old: Outline, state: State) -> None:
        failing, wins_in = standing(self._catalog, state)
        for name in sorted(failing - {self._renames("goal", name) for name in old.failing}):
            raise _fails(name)
        if wins_in and (old.wins_in is None or wins_in < old.wins_in):
            raise _wins(wins_in)

    def _check_goals(self, old: Outline, state: State) -> None:
        if not old.is_lost and (lost := Prospects(self._catalog, self._survey, state).lost_goal()):
            raise _out_of_reach(lost)

    def _check_alone(self, state: State, deeds: Deeds, doubts: dict[Name, Name]) -> None:
        """With no outline to compare, refuse only what the player cannot have brought about on this."""
        world, refusal = state.world, None
        if world.week > 1:
            failing, wins_in = standing(self._catalog, state, last_week=True)
            refusal = _fails(min(failing)) if failing else _wins(1) if wins_in == 1 else None
        if refusal is None and all(goal.status != "failed" for goal in world.goals):
            pursued = {self._renames("goal", goal.definition_id) for goal in self._before.world.goals}
            prospects = Prospects(self._catalog, self._survey, state)
            lost = [g.definition_id for g in world.goals if g.status == "active"]
            lost = [name for name in lost if not prospects.may_happen(("goal", name))]
            if lost and not (doubts.keys() & self._survey.tests.keys() and not pursued.issuperset(lost)):
                prospects = Prospects(self._catalog, self._survey, state, second_chances=True)
                lost = [name for name in lost if name not in pursued or not prospects.may_happen(("goal", name))]
            refusal = _out_of_reach(lost[0]) if lost else None
        if refusal and not (deeds.replayed and deeds.replayed.world.goals == self._before.world.goals):
            raise refusal


def _done(state: State) -> dict[str, set[str]]:
    world = state.world
    goals = {goal.definition_id for goal in world.goals if goal.status != "active"}
    return {"event": set(world.event_cooldowns), "goal": goals, "achievement": set(world.achievements)}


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


def _wins(weeks: int) -> Pinned:
    when = "at the end of this week" if weeks == 1 else f"in {weeks} weeks, as things stand"
    return Pinned(f"the game would be won {when}", advice="keep the goals as they were", wait=_A_WEEK)


def _out_of_reach(goal: str) -> Pinned:
    why = f"the goal {quoted(goal)} could no longer be met"
    return Pinned(why, advice="add a way to meet it that is still open this late", wait=FOREVER)
