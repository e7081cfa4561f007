"""What a player has done that had a result, as far as the state and the log show it, in the terms of new content."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from fateline.core.kind import Context, History, Step
from fateline.core.pacing import give_way
from fateline.core.renames import Renames
from fateline.core.results import Params
from fateline.core.state import ActionEntry
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.new_game import new_game
from fateline.kinds.simulation.rules.state import State
from fateline.kinds.simulation.rules.turn import SUBMISSIONS
from fateline.kinds.simulation.rules.updates.renaming import renamed_chains
from fateline.kinds.simulation.rules.updates.survey import Name, Result, Survey


class Deed(NamedTuple):
    """One of `results` came of it, in `week`. If it `may_repeat`, it may have happened before that as well."""

    owner: Name
    week: int
    results: tuple[Result, ...]
    may_repeat: bool = False


def weeks_finished(state: State, owner: Name) -> list[int]:
    """When the player finished a course, a project or a goal."""
    (domain, name), player, world = owner, state.actors[0], state.world
    if domain == "course":
        passed = (each for each in player.enrollments if each.course_id == name and each.status == "completed")
        return [each.started_week + each.weeks_completed - 1 for each in passed]
    if domain == "project":
        return [each.completed_week for each in player.projects if each.definition_id == name and each.completed_week]
    # The state does not say when a goal was met, so it counts as the latest that it can be.
    return [
        world.week - 1 for each in world.goals if ("goal", each.definition_id) == owner and each.status == "completed"
    ]


class Deeds:
    """The log is read only for what needs it: the answers to events, and the offers that were accepted."""

    def __init__(self, catalog: Catalog, survey: Survey, state: State, history: History, renames: Renames) -> None:
        self._catalog, self._survey, self._state = catalog, survey, state
        self._history, self._renames = history, renames

    def of(self, owner: Name) -> list[Deed]:
        (domain, name), results = owner, self._survey.results[owner]
        if domain == "event":
            return self._of_event(name, results) if name in self._state.world.event_cooldowns else []
        if domain == "opportunity":
            return [Deed(owner, week, results) for week, _ in self._decisions.get(owner, ())]
        return [Deed(owner, week, results) for week in weeks_finished(self._state, owner)]

    def has_decided(self, owner: Name, choice: str) -> bool:
        """The choice of an offer is "", and so is the id of whatever was dropped."""
        return any(made == choice for _, made in self._decisions.get(owner, ()))

    def _of_event(self, name: str, results: tuple[Result, ...]) -> list[Deed]:
        owner, world = ("event", name), self._state.world
        if not self._catalog.events[name].choices:
            return [Deed(owner, world.event_cooldowns[name], results, not self._happens_once(name))]
        unknown = (*results, Result(()))
        deeds = [
            Deed(owner, week, tuple(result for result in results if result.choice == choice) or unknown)
            for week, choice in self._decisions.get(owner, ())
        ]
        if deeds or any(pending.event_id == name for pending in world.pending):
            return deeds
        return [Deed(owner, world.event_cooldowns[name], unknown)]

    def _happens_once(self, name: str) -> bool:
        seen = set()
        while name not in seen:
            seen.add(name)
            event, schedulers = self._catalog.events[name], self._survey.schedulers.get(name)
            if not schedulers:
                return event.unique or event.cooldown_weeks is None
            if event.weight > 0 or schedulers.total() > 1:
                return False
            (name,) = schedulers
        return False

    @cached_property
    def _decisions(self) -> dict[Name, list[tuple[int, str]]]:
        """For each event and offer, the weeks in which it was answered or accepted, and the choice that was made."""
        found: dict[Name, list[tuple[int, str]]] = {}
        for week, plan in enumerate(self._plans(), 1):
            for params in plan:
                target = str(params.get("targetId")).rpartition("-")[0]
                if params.get("actionType") == "accept_opportunity":
                    found.setdefault(("opportunity", self._renames("opportunity", target) or ""), []).append((week, ""))
                elif params.get("actionType") == "respond_to_event":
                    event = target.removeprefix("pending-")
                    choice = self._renames.part("choice", event, str(params.get("choiceId")))
                    found.setdefault(("event", self._renames("event", event) or ""), []).append((week, choice))
        return found

    def _plans(self) -> Iterator[list[Params]]:
        plan: list[Params] = []
        for entry in self._moves():
            params = entry.params or {}
            if entry.action_id == "plan.add":
                plan.append(params)
            elif entry.action_id == "plan.remove":
                plan = [each for index, each in enumerate(plan) if index != params.get("index")]
            else:
                if entry.action_id == "end_week":
                    yield plan
                plan = []

    def _moves(self) -> Iterator[ActionEntry]:
        return (entry for entry in self._history.log if isinstance(entry, ActionEntry))

    @cached_property
    def replayed(self) -> State | None:
        """The game as the same moves make it on the new content, if it meets the same events and goes on."""
        state = new_game(self._catalog, renamed_chains(self._state.carried, self._renames))
        for entry in self._moves():
            submit = SUBMISSIONS.get(entry.action_id)
            give_way()
            step = submit and submit(self._catalog, state, entry.params or {}, Context(self._history.seed, entry.seq))
            if not isinstance(step, Step) or step.ended:
                return None
            state = step.state
        return state if state.world.event_cooldowns == self._state.world.event_cooldowns else None
