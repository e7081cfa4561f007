"""Keeps a game at the same point of each story that runs through several events."""

from collections import Counter

from fateline.core.decoding import Model
from fateline.core.epochs import FOREVER, Pinned
from fateline.core.findings import quoted
from fateline.core.renames import Renames
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.content import Natural
from fateline.kinds.simulation.rules.state import Chain, QueuedEvent, State
from fateline.kinds.simulation.rules.updates.deeds import Deed, Deeds
from fateline.kinds.simulation.rules.updates.prospects import Prospects
from fateline.kinds.simulation.rules.updates.renaming import scheduled_by
from fateline.kinds.simulation.rules.updates.survey import Survey

_A_FEW_WEEKS = 15


class Plot(Model, frozen=True):
    """The stories that a game has begun, as its own epoch has them."""

    links: dict[str, dict[str, Natural | None]] = {}
    tests: dict[str, dict[str, int]] = {}
    """For each chain, the comparisons that conditions make of it."""
    gates: dict[str, dict[str, str]] = {}
    follow_ups: dict[str, tuple[tuple[str | None, str], ...]] = {}
    """For each event that has happened and can schedule others, those, each after the choice that does it."""


def plot_of(survey: Survey, state: State) -> Plot:
    begun = [chain for chain, held in state.world.chains.items() if held.current_step]
    follow_ups = {
        event: tuple(dict.fromkeys((result.choice, target) for result in results for target, _ in result.follow_ups))
        for event in state.world.event_cooldowns
        if (results := survey.results.get(("event", event)))
    }
    return Plot(
        links={chain: survey.links(chain) for chain in begun},
        tests={chain: dict(survey.tests.get(("chain", chain), {})) for chain in begun},
        gates={chain: survey.gates(chain) for chain in begun},
        follow_ups={event: each for event, each in follow_ups.items() if each},
    )


class Threads:
    """Changes the private `state`. A step is only a number, so it is known by the event that reaches it."""

    def __init__(self, catalog: Catalog, survey: Survey, state: State, deeds: Deeds) -> None:
        self._catalog, self._survey, self._state, self._deeds = catalog, survey, state, deeds
        self._world = state.world

    def reach_known_steps(self) -> None:
        """With no outline, a chain is at least at the step of each event that is sure to have advanced it."""
        for chain, held in self._world.chains.items():
            for event, step in self._survey.links(chain).items():
                if step is not None and step > self._world.chains[chain].current_step:
                    deeds = self._deeds.of(("event", event))
                    if any(all(result.advances for result in deed.results) for deed in deeds):
                        self._world.chains = self._world.chains | {chain: Chain(step, held.active)}

    def follow(self, old: Plot, renames: Renames) -> None:
        """Raises `Pinned`."""
        self._keep_follow_ups(old, renames)
        for was, steps in old.links.items():
            if (chain := renames("chain", was)) and (held := self._world.chains.get(chain)):
                links = {renames("event", event) or event: step for event, step in steps.items()}
                if links and links != self._survey.links(chain):
                    tests, kept = old.tests.get(was), self._survey.tests.get(("chain", chain))
                    gates = {(renames("event", event), test) for event, test in old.gates.get(was, {}).items()}
                    are_kept = Counter(tests) <= Counter(kept) and gates <= self._survey.gates(chain).items()
                    self._keep_step(chain, held, links, are_kept)

    def _keep_step(self, chain: str, held: Chain, old: dict[str, int | None], are_tests_kept: bool) -> None:
        world, new = self._world, self._survey.links(chain)
        reaching = [event for event, step in old.items() if step == held.current_step]
        reaching = [event for event in reaching if event in world.event_cooldowns] or reaching
        if len(steps := {new.get(event) for event in reaching}) == 1 and (step := steps.pop()) is not None:
            world.chains = world.chains | {chain: Chain(step, held.active)}
            return
        changed = sorted(event for event in {*old, *new} if old.get(event, -1) != new.get(event, -1))
        behind = [event for event in changed if event in world.event_cooldowns]
        if not (behind or are_tests_kept):
            prospects = Prospects(self._catalog, self._survey, self._state)
            behind = [event for event in changed if event in new and not prospects.may_happen(("event", event))]
        if behind:
            why = (
                f"the event {quoted(behind[0])} changes the steps of the chain {quoted(chain)} that the game has taken"
            )
            raise Pinned(why, advice="leave the steps that are there as they are, and add after them", wait=FOREVER)

    def _keep_follow_ups(self, old: Plot, renames: Renames) -> None:
        known = {
            renames("event", was): {
                (choice and renames.part("choice", was, choice), renames("event", target)) for choice, target in each
            }
            for was, each in old.follow_ups.items()
        }
        for event in sorted(self._world.event_cooldowns.keys() & self._catalog.events.keys()):
            before = known.get(event, set())
            results = self._survey.results["event", event]
            if any((result.choice, target) not in before for result in results for target, _ in result.follow_ups):
                for deed in self._deeds.of(("event", event)):
                    choices = {result.choice for result in deed.results}
                    self._schedule(deed, {target for choice, target in before if choice in choices})

    def _schedule(self, deed: Deed, before: set[str | None]) -> None:
        """Queue what a deed schedules now and did not then, if that is still ahead or stands in for what is."""
        world, event = self._world, self._catalog.events[deed.owner[1]]
        follow_ups = dict.fromkeys(each for result in deed.results for each in result.follow_ups)
        targets = {target for target, _ in follow_ups}
        stale = [e for e in world.queue if scheduled_by(e) == (event.id, deed.week) and e.event_id not in targets]
        chain = world.chains.get(event.chain_id or "")
        is_past = bool(before - targets) or (chain is not None and not chain.active)
        added = [
            (target, max(world.week, deed.week + weeks))
            for target, weeks in follow_ups
            if target not in before and (stale or (not is_past and deed.week + max(1, weeks) >= world.week))
        ]
        if not added:
            return
        if any(result.follow_ups != deed.results[0].follow_ups for result in deed.results):
            why = f"there is no telling whether the event {quoted(event.id)} would have led to {quoted(added[0][0])}"
            raise Pinned(why, advice="schedule it in every outcome of the choice alike", wait=_A_FEW_WEEKS)
        queued = [
            QueuedEvent(f"scheduled-{event.id}-{deed.week}-0-{index}-{target}-{due}", target, due, event.chain_id)
            for index, (target, due) in enumerate(added)
        ]
        world.queue = (*(entry for entry in world.queue if entry not in stale), *queued)
