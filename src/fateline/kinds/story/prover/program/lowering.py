"""Lowers a program to the machine that searches run on, with probes for each subject of the proof."""

import copy
from collections import defaultdict
from collections.abc import Sequence

from fateline.core.campaign import Campaign
from fateline.core.canonical import Trail
from fateline.core.kind import CONTENT
from fateline.kinds.story.prover.budget import Budget, LimitReached
from fateline.kinds.story.prover.machine import MOVED, Arc, Location, Machine, Probe, Slot, connect
from fateline.kinds.story.prover.program.counts import Counts
from fateline.kinds.story.prover.program.evaluation import Shared
from fateline.kinds.story.prover.program.execution import Execution
from fateline.kinds.story.prover.program.expansion import Expansion
from fateline.kinds.story.prover.program.facts import Facts
from fateline.kinds.story.prover.program.menus import Menus, regions_of, typed_into
from fateline.kinds.story.prover.program.outline import ProgramOutline
from fateline.kinds.story.prover.program.picks import Picks
from fateline.kinds.story.prover.program.stamps import stamps_of
from fateline.kinds.story.prover.program.storage import Storage
from fateline.kinds.story.prover.results import SOFT_LOCK, Subject
from fateline.kinds.story.rules.assertions import Assertion
from fateline.kinds.story.rules.program.linking import Block
from fateline.kinds.story.rules.program.model import TOP, TOP_NAME
from fateline.kinds.story.rules.program.runtime import ProgramRules
from fateline.kinds.story.rules.terms import FALSE, TRUE, Term, all_of, any_of, get, negation, within
from fateline.kinds.story.rules.traversal import closure, components

_MOST_PASSES = 24


class ProgramLowering:
    def __init__(self, campaign: Campaign, assertions: Sequence[Assertion], budget: Budget) -> None:
        """If the program cannot be expanded within the budget, its machine follows no play at all, and says why."""
        assert isinstance(campaign.rules, ProgramRules)
        self.linked = linked = copy.copy(campaign.rules.linked)
        facts = Facts(linked)
        linked.drops_frames = not facts.refs_to_temps
        storage = Storage(linked, stamps_of(facts))
        self.shared = Shared(facts, storage, Counts(storage), campaign.rules.player.page, campaign.texts.table, budget)
        self.outline = ProgramOutline(campaign, facts)
        self.repeating: set[str] = set()
        """The choices that one move can pass twice."""
        self.menus: Menus | None = None
        self.sites: dict[Arc, dict[str, object]] = {}
        """For each arc, which instruction each of its dice is rolled by."""
        self.trails: dict[Subject, Trail] = {
            **{Subject("ending", name): trail for name, trail in linked.endings.items()},
            **self.outline.trails,
            **{
                Subject("achievement", a.id): (*CONTENT, "achievements", n)
                for n, a in enumerate(linked.program.achievements)
            },
            **{Subject("assertion", str(n + 1)): ("assertions", n) for n in range(len(assertions))},
            SOFT_LOCK: (*CONTENT, "procedures", TOP),
        }
        self._assertions = assertions
        self._probes: dict[Subject, list[Probe]] = defaultdict(list)
        try:
            self.machine = self._machine()
        except (LimitReached, RecursionError) as limit:
            origin, beyond = Location("origin", TOP_NAME), Location("passing", TOP_NAME, is_beyond=True)
            connect(Arc(origin, beyond))
            self.menus, self._probes = None, defaultdict(list)
            self._may_follow(beyond, {linked.start})
            reason = str(limit) if isinstance(limit, LimitReached) else "unknown"
            self.machine = Machine([origin, beyond], {}, self._probes, reason)

    def _machine(self) -> Machine:
        shared = self.shared
        for _ in range(_MOST_PASSES):
            shared.storage.begin_pass()
            expansion = Expansion(shared, self.repeating, [each.test for each in self._assertions])
            for variable in dict.fromkeys(filter(None, (each.offer.input for each in expansion.offers))):
                typed_into(shared, variable, Picks({}))
            tests = [*(each.test for each in self.linked.program.achievements), *(a.test for a in self._assertions)]
            holds = {name: Execution(shared, name, 0).holds(name, has_temps=False) for name in filter(None, tests)}
            regions = regions_of(expansion)
            again = {each.offer.id for each in expansion.offers if each.source in regions[each.source]}
            if not again and not shared.storage.is_stale:
                break
            self.repeating |= again
        else:
            raise LimitReached("unknown")
        self.sites = {each.arc: each.sites for each in expansion.sketches if each.sites}
        self.menus = Menus(shared, expansion, regions)
        for name, arrival in expansion.ends.items():
            expansion.locations.append(connect(Arc(arrival, Location("rest", arrival.node, name))).target)
            self._probes[Subject("ending", name)].append(Probe(arrival))
        for arc, waiting in self.menus.chosen.items():
            subject = self.outline.choices[waiting.offered.offer.id]
            arc.choice = subject.name.partition("/")[2]
        self._add_places(expansion)
        self._add_achievements(expansion, holds)
        self._add_assertions(expansion, holds)
        pending = (each for each in expansion.offers if expansion.beyond in regions[each.source])
        self._may_follow(
            expansion.beyond, expansion.unfollowed | {self.linked.choices[each.offer.id].body for each in pending}
        )
        _mark_overruns(expansion.locations)
        hides_faults = shared.skips_recursion or shared.storage.loses_strings
        return Machine(expansion.locations, shared.storage.slots, self._probes, hides_faults=hides_faults)

    def _add_places(self, expansion: Expansion) -> None:
        for block, locations in expansion.starts.items():
            for loc in locations:
                is_entered = any(arc.source.node != loc.node or arc.source.role == "origin" for arc in loc.entries)
                is_entered |= block is self.linked.first_block(block.procedure) or block.place is not None
                around = self.outline.scenes_around(block) if is_entered else ()
                for subject in (*around, *self.outline.shows.get(block, ())):
                    self._probes[subject].append(Probe(loc))
        for site, loc in expansion.failures.items():
            if site.procedure is not None:
                self.trails.setdefault(Subject("guard", loc.node), site.trail)
                self._probes[Subject("guard", loc.node)].append(Probe(loc))

    def _add_achievements(self, expansion: Expansion, holds: dict[str, Term]) -> None:
        shared = self.shared
        arrivals = [loc for loc in expansion.locations if loc.role == "arrival"]
        opening = closure([expansion.origin], lambda loc: [] if loc.role == "rest" else [a.target for a in loc.exits])
        shared.storage.slots[MOVED] = Slot(0, 1)
        for arc in (arc for loc in opening if loc.role == "rest" for arc in loc.exits):
            arc.writes[MOVED] = TRUE
        written = {name for each in expansion.sketches for name in each.arc.writes}
        for each in self.linked.program.achievements:
            tag = shared.counts.earned(each.id).name
            is_passed = within(get(tag), 1, 1) if tag in written else FALSE
            earned = any_of([holds[each.test] if each.test else FALSE, is_passed])
            for loc in arrivals:
                moved = within(get(MOVED), low=1) if loc in opening else TRUE
                self._probes[Subject("achievement", each.id)].append(Probe(loc, all_of([moved, earned])))

    def _add_assertions(self, expansion: Expansion, holds: dict[str, Term]) -> None:
        rests = [loc for loc in expansion.locations if loc.role == "rest"]
        for index, each in enumerate(self._assertions):
            places = [(loc, holds.get(each.test or "", TRUE)) for loc in rests if each.ending in (None, loc.ending)]
            if each.node is not None:
                places = [(loc, test) for number, loc, test in expansion.marks if number == index]
            probes = (Probe(loc, negation(test) if each.claim == "always" else test) for loc, test in places)
            self._probes[Subject("assertion", str(index + 1))] += probes

    def _may_follow(self, beyond: Location, starts: set[Block]) -> None:
        """Whatever these blocks can lead to may happen where play is not followed."""
        blocks = closure(starts, self.linked.successors)
        subjects = {each for b in blocks for each in (*self.outline.scenes_around(b), *self.outline.shows.get(b, ()))}
        subjects |= {Subject("ending", getattr(block.exit, "ending", None) or "") for block in blocks}
        for subject in self.trails if blocks else ():
            if subject in subjects or subject.kind in ("achievement", "assertion", "guard"):
                self._probes[subject].append(Probe(beyond))


def _mark_overruns(locations: list[Location]) -> None:
    """Mark each location from which the move may be refused: it can come to a fault, or go round without a wait."""
    passing = [loc for loc in locations if loc.role == "passing"]

    def onward(loc: Location) -> list[Location]:
        return [arc.target for arc in loc.exits if arc.target.role == "passing" and arc.guard is not FALSE]

    for group in components(passing, onward):
        for loc in group if len(group) > 1 or group[0] in onward(group[0]) else ():
            loc.may_overrun = loc.may_circle = True
    marked = [loc for loc in passing if loc.may_overrun]
    for loc in closure(marked, lambda loc: [arc.source for arc in loc.entries if arc.source.role == "passing"]):
        loc.may_overrun = True
