"""Proves a story: guided play first, then symbolic searches for whatever play did not reach."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress

from oxidd.util import DDMemoryError

from fateline.core.campaign import Campaign
from fateline.core.findings import Report
from fateline.core.progress import Progress
from fateline.kinds.story.prover.budget import DEFAULT_MEGABYTES, DEFAULT_SECONDS, Budget, LimitReached
from fateline.kinds.story.prover.domains import Domains
from fateline.kinds.story.prover.graph.lowering import GraphLowering
from fateline.kinds.story.prover.graph.outline import GraphOutline
from fateline.kinds.story.prover.graph.playing import GraphPlayer
from fateline.kinds.story.prover.guided_play import SeedFinder, play_at_random, play_for_faults, play_guided
from fateline.kinds.story.prover.machine import Machine
from fateline.kinds.story.prover.playing import WitnessPlayer
from fateline.kinds.story.prover.program.lowering import ProgramLowering
from fateline.kinds.story.prover.program.playing import ProgramPlayer
from fateline.kinds.story.prover.results import SOFT_LOCK, Proof, Subject
from fateline.kinds.story.prover.search import BatchSearch
from fateline.kinds.story.prover.slicing import Slice
from fateline.kinds.story.rules.assertions import read_assertions
from fateline.kinds.story.rules.program.assertions import read_program_assertions
from fateline.kinds.story.rules.program.runtime import ProgramRules
from fateline.kinds.story.rules.runtime import StoryRules
from fateline.kinds.story.rules.traversal import closure

_SEED_PRIORITY = ["guard", "assertion", "ending", "achievement", "node", "choice"]
"""The order in which seeds are sought for witnesses that have forced draws."""
_STAGE_SHARE = 0.85
"""Each stage after guided play leaves some of its time to those that follow."""
_SHARED_BITS = 12
"""Subjects share a search if their own conditions add at most this many bits to the state at any location."""


def prove(
    campaign: Campaign,
    seconds: float = DEFAULT_SECONDS,
    megabytes: int = DEFAULT_MEGABYTES,
    progress: Progress | None = None,
) -> Proof:
    """Decide everything about a story that fits in the limits. Raises `ContentError` if an assertion is malformed."""
    budget = Budget(seconds, megabytes)
    machine, player, proof = _prepared(campaign, budget)
    subjects = list(proof.trails)
    if progress is not None:
        budget.on_check = lambda: progress(
            min(len(player.found) + len(proof.unreachable), len(subjects)), len(subjects)
        )
    if not machine.may_trap:
        proof.unreachable[SOFT_LOCK] = ()
    wanted = [each for each in subjects if each != SOFT_LOCK]
    with suppress(LimitReached):
        play_guided(machine, player, wanted, budget.share(seconds / 4))
    reasons = _search(machine, player, proof, budget.share(budget.seconds_left * _STAGE_SHARE))
    _rule_out(machine, player, proof, budget.share(budget.seconds_left * _STAGE_SHARE))
    with suppress(LimitReached):
        wanted = [each for each in wanted if each not in proof.unreachable and each not in player.found]
        if wanted:
            play_at_random(player, wanted, budget.share(budget.seconds_left * _STAGE_SHARE))
    with suppress(LimitReached):
        if machine.hides_faults:
            play_for_faults(player, budget.share(min(seconds / 10, budget.seconds_left / 2)))
    seeds = SeedFinder(player, budget)
    for subject in sorted(
        player.found.keys() - {SOFT_LOCK}, key=lambda each: (_SEED_PRIORITY.index(each.kind), each.name)
    ):
        seeds.improve(subject)
    proof.reached = {each: player.found[each] for each in proof.trails if each in player.found}
    # A fault that only play found may close a way that the search counted on.
    for subject in proof.guard_trips():
        if proof.unreachable.pop(subject, None) is not None or not machine.probes.get(subject):
            reasons |= {SOFT_LOCK: "refused"} if proof.unreachable.pop(SOFT_LOCK, None) is not None else {}
    proof.undecided = {
        each: reasons[each] for each in subjects if each not in proof.reached and each not in proof.unreachable
    }
    return proof


def _prepared(campaign: Campaign, budget: Budget) -> tuple[Machine, WitnessPlayer, Proof]:
    rules, report = campaign.rules, Report()
    if isinstance(rules, ProgramRules):
        assertions = read_program_assertions(campaign.document, rules.linked, report)
        report.raise_errors()
        program = ProgramLowering(campaign, assertions, budget.share(budget.seconds_left / 2))
        return (
            program.machine,
            ProgramPlayer(campaign, assertions, program),
            Proof(program.outline, assertions, program.trails),
        )
    assert isinstance(rules, StoryRules)
    assertions = read_assertions(campaign.document, rules.story, report)
    report.raise_errors()
    graph = GraphLowering(rules.story, assertions)
    return (
        graph.machine,
        GraphPlayer(campaign, assertions, graph),
        Proof(GraphOutline(campaign), assertions, graph.trails),
    )


def _search(machine: Machine, player: WitnessPlayer, proof: Proof, budget: Budget) -> dict[Subject, str]:
    """Search batch by batch, so that one hard question leaves the rest decided. Returns why each search gave up."""
    reasons: dict[Subject, str] = {}
    undecided_among = BatchSearch(machine, player, proof, budget).undecided_among
    linked = closure([machine.origin], lambda loc: [arc.target for arc in loc.exits])
    cut_off, others = list[Subject](), list[Subject]()
    for subject in undecided_among(list(proof.trails)):
        is_linked = subject == SOFT_LOCK or any(probe.location in linked for probe in machine.probes[subject])
        (others if is_linked else cut_off).append(subject)
    queue = deque((batch, False) for batch in (cut_off, *_batches(machine, others, budget)))
    while queue:
        batch, is_retry = queue.popleft()
        share = budget if is_retry or not queue else budget.share(budget.seconds_left / 2)
        reason = _attempt(BatchSearch(machine, player, proof, share), batch, share)
        batch = undecided_among(batch)
        reasons |= dict.fromkeys(batch, reason)
        if reason == "timeout" and share is not budget:
            queue.append((batch, True))
        elif reason in ("memory", "too_deep") and len(batch) > 1:
            queue += ((half, False) for half in _halves(batch))
    return reasons


def _rule_out(machine: Machine, player: WitnessPlayer, proof: Proof, budget: Budget) -> None:
    """For subjects still undecided, search again with only the slots of one nearby condition, the simplest first."""
    undecided_among = BatchSearch(machine, player, proof, budget).undecided_among
    subjects = undecided_among([each for each in proof.trails if each != SOFT_LOCK])
    probes = [probe for subject in subjects for probe in machine.probes[subject]]
    tests = [*(probe.test for probe in probes), *(arc.guard for probe in probes for arc in probe.location.entries)]
    parts = (part for test in tests for part in (test, *(test.parts if test.op == "all" else ())))
    for only_slots in sorted({part.reads for part in parts}, key=lambda names: (len(names), sorted(names))):
        with suppress(LimitReached, DDMemoryError, MemoryError, RecursionError):
            budget.check()
            if subjects := undecided_among(subjects):
                BatchSearch(machine, player, proof, budget.share(budget.seconds_left / 2)).rule_out(
                    subjects, only_slots
                )


def _attempt(search: BatchSearch, batch: Sequence[Subject], budget: Budget) -> str:
    try:
        budget.check()
        if batch := search.undecided_among(batch):
            search.decide(batch)
    except LimitReached as limit:
        return str(limit)
    except (DDMemoryError, MemoryError):
        return "memory"
    except RecursionError:
        return "too_deep"
    return ""


def _batches(machine: Machine, subjects: list[Subject], budget: Budget) -> Iterator[list[Subject]]:
    """Split the subjects into batches. Counters that only probes read multiply the states, so those are kept apart."""
    if len(subjects) < 2 or budget.seconds_left < 0 or _extra_bits(machine, subjects) <= _SHARED_BITS:
        yield subjects
        return
    tested = [each for each in subjects if each.kind in ("achievement", "assertion")]
    if len(tested) < len(subjects):
        yield [each for each in subjects if each.kind not in ("achievement", "assertion")]
    for half in _halves(tested) if len(tested) == len(subjects) else [tested]:
        yield from _batches(machine, half, budget)


def _extra_bits(machine: Machine, subjects: list[Subject]) -> int:
    if not any(each.kind in ("achievement", "assertion") for each in subjects):
        return 0
    sliced = Slice(machine, subjects)
    domains = Domains(sliced).current()
    return max(sum(domains[name].stored.width for name in names) for names in sliced.tracked_for_probes())


def _halves(subjects: list[Subject]) -> list[list[Subject]]:
    if SOFT_LOCK in subjects:
        return [[each for each in subjects if each != SOFT_LOCK], [SOFT_LOCK]]
    return [subjects[: len(subjects) // 2], subjects[len(subjects) // 2 :]]
