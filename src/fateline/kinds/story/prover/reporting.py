"""A proof as findings for an author, and as data."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from fateline.core.canonical import Json, Trail
from fateline.core.findings import Finding, path_of, quoted
from fateline.kinds.story.prover.results import SOFT_LOCK, Gate, Proof, Subject, Trap, Witness
from fateline.kinds.story.prover.term_printing import field_name

_LISTED = 8
_ROUTE_ENDS = 10
_CONTENT_KINDS = ("ending", "node", "choice", "achievement")
_NOUNS = {"node": "scene", "guard": "move through"}
_PLURALS = {"node": "scenes", "guard": "moves through"}
_LIMITS = {
    "timeout": "the time ran out. Try a larger --timeout",
    "memory": "the memory ran out. Try a larger --memory",
    "too_deep": "a number can grow without end. Give it a min and a max",
    "unknown": "it depends on what is not modelled, such as floats, built strings or deep recursion",
    "refused": "a refused move may be the only way on. Mend that first",
    "unconfirmed": "the search found a route that the engine does not confirm. Please report this",
}


class Issue(NamedTuple):
    """A finding with its explanation. `witness` is the name of the route that shows it, if one does."""

    finding: Finding
    subjects: tuple[Subject, ...] = ()
    causes: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    witness: str | None = None


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more


def route_text(witness: Witness, whole: bool = False) -> str:
    choices = [f"{each.choice}{f' (typing {quoted(each.text)})' if each.text else ''}" for each in witness.moves[1:]]
    if not whole and len(choices) > 3 * _ROUTE_ENDS:
        choices[_ROUTE_ENDS:-_ROUTE_ENDS] = [f"({len(choices) - 2 * _ROUTE_ENDS} more)"]
    route = " > ".join(choices) or "no choice at all"
    rolls = [roll for move in witness.moves for roll in move.rolls]
    if witness.seed is not None:
        return f"{route}, with the seed {witness.seed}" if rolls else route
    needed = [
        f"{roll.low}{f' to {roll.high}' * (roll.high > roll.low)} of {roll.bound} at {roll.node}" for roll in rolls
    ]
    return f"{route}, if the dice give {', '.join(needed) if whole else listed(needed)}"


def route_data(witness: Witness) -> Json:
    data: dict[str, Json] = {"seed": witness.seed, "choices": witness.choices}
    if typed := [{"move": move.number, "text": move.text} for move in witness.moves if move.text]:
        data["typed"] = typed
    rolls = [
        {"move": move.number, "node": roll.node, "bound": roll.bound, "low": roll.low, "high": roll.high}
        for move in witness.moves
        for roll in move.rolls
    ]
    return data if witness.seed is not None else data | {"rolls": rolls}


class ProofReport:
    """A proof's faults and undecided questions. `locate` adds the source position to a finding."""

    def __init__(self, proof: Proof, locate: Callable[[Finding], Finding]) -> None:
        self.proof = proof
        self.outline = proof.outline
        self.witnesses = {str(subject): witness for subject, witness in proof.reached.items() if subject != SOFT_LOCK}
        """Every witness, by the name that an author asks for it by."""
        self.witnesses |= {f"trap:{number}": trap.witness for number, trap in enumerate(proof.traps, 1)}
        self._locate = locate
        redundant = self.outline.redundant(set(proof.unreachable_names("node")))
        self._subjects = [each for each in proof.trails if not (each.kind == "node" and each.name in redundant)]
        self._gates_of = {each: proof.unreachable[each] for each in self._subjects if each in proof.unreachable}
        self.faults = [*self._traps(), *self._guard_trips(), *self._failed_assertions(), *self._unreachable()]
        self.undecided = list(self._undecided())

    def data(self) -> dict[str, Json]:
        proof = self.proof
        return {
            **{
                f"unreachable{kind.title()}s": sorted(each.name for each in self._gates_of if each.kind == kind)
                for kind in _CONTENT_KINDS
            },
            "softLock": proof.soft_lock,
            "undecided": sorted(map(str, proof.undecided)),
            "endings": sum(subject.kind == "ending" for subject in proof.trails),
            "guardTrips": sorted(subject.name for subject in proof.guard_trips()),
            "assertions": [{"assertion": each, "holds": holds} for _, each, holds in proof.verdicts()],
            "traps": [
                {"kind": trap.kind, "nodes": trap.nodes, "doomedAfter": trap.doomed_after, "values": trap.values}
                | route_data(trap.witness)
                for trap in proof.traps
            ],
            "gates": {
                str(subject): [self._gate_data(gate) for gate in gates]
                for subject, gates in self._gates_of.items()
                if subject.kind not in ("guard", "soft-lock")
            },
        }

    def summary(self) -> str:
        proof, parts = self.proof, []
        for kind in _CONTENT_KINDS:
            if subjects := [subject for subject in self._subjects if subject.kind == kind]:
                parts.append(
                    f"{sum(each in proof.reached for each in subjects)}/{len(subjects)} {_NOUNS.get(kind, kind)}s"
                )
        traps = len(proof.traps)
        lock = "soft-locks not ruled out" if SOFT_LOCK in proof.undecided else "no soft-lock"
        held = sum(holds is True for *_, holds in proof.verdicts())
        claims = f"; {held}/{len(proof.assertions)} assertions hold" if proof.assertions else ""
        return f"{', '.join(parts)} reachable; {f'{traps} trap' + 's' * (traps > 1) if traps else lock}{claims}."

    def _gate_data(self, gate: Gate) -> Json:
        located = self._finding("gate", gate.trail, "")
        data = {"reason": gate.reason, "node": gate.node, "choice": gate.choice, "field": gate.field, "best": gate.best}
        data |= {"path": located.path, "file": located.file, "line": located.line, "column": located.column}
        return {key: value for key, value in data.items() if value is not None}

    def _finding(self, code: str, trail: Trail, message: str) -> Finding:
        return self._locate(Finding(code, path_of(trail), message, "error", trail))

    def _name(self, subject: Subject) -> str:
        if subject.kind == "soft-lock":
            return "whether play can get stuck"
        if subject.kind == "assertion":
            text = self.proof.assertions[int(subject.name) - 1].text
            return f"the assertion {quoted(text)}" if text else f"assertion {subject.name}"
        label = self.outline.labels.get(subject)
        if subject.kind == "choice" and label:
            return f"the choice {quoted(label)} ({subject.name})"
        return f"the {_NOUNS.get(subject.kind, subject.kind)} {quoted(subject.name)}"

    def _causes(self, gates: Sequence[Gate]) -> tuple[Finding, ...]:
        def cause(gate: Gate) -> Finding:
            owner = "it" if gate.node is None else f"the way on from {quoted(gate.node)}"
            if gate.choice is not None:
                owner = self._name(Subject("choice", f"{gate.node}/{gate.choice}"))
            return self._finding("gate", gate.trail, f"{owner} {gate.reason}.")

        return tuple(map(cause, gates))

    def _traps(self) -> Iterator[Issue]:
        for number, trap in enumerate(self.proof.traps, 1):
            scenes = listed([quoted(node) for node in trap.nodes])
            how = (
                f"no choice can be taken at {scenes}" if trap.kind == "dead-end" else f"it goes round {scenes} for ever"
            )
            finding = self._finding("soft_lock", trap.trail, f"play can get stuck: {how}.")
            nodes = tuple(Subject("node", node) for node in trap.nodes)
            yield Issue(finding, nodes, (), tuple(_trap_notes(trap)), f"trap:{number}")

    def _guard_trips(self) -> Iterator[Issue]:
        for subject, witness in self.proof.guard_trips().items():
            assert witness.last.refusal is not None
            code, cause, trail = witness.last.refusal
            finding = self._finding(code, trail, f"a move through {quoted(subject.name)} can be refused: {cause}.")
            yield Issue(finding, (Subject("node", subject.name),), (), (f"Route: {route_text(witness)}",), str(subject))

    def _failed_assertions(self) -> Iterator[Issue]:
        for subject, assertion, holds in self.proof.verdicts():
            if holds is False:
                finding = self._finding("assertion_failed", self.proof.trails[subject], f"{self._name(subject)} fails.")
                about = (Subject("node", assertion.node),) if assertion.node else ()
                if (witness := self.proof.reached.get(subject)) is None:
                    yield Issue(finding, about, self._causes(self.proof.unreachable[subject]))
                else:
                    yield Issue(finding, about, (), (f"Route: {route_text(witness)}",), str(subject))

    def _unreachable(self) -> Iterator[Issue]:
        """One issue for each ending, achievement and blocked choice, and one for the scenes behind the same gates."""
        scenes = defaultdict[tuple[Gate, ...], list[Subject]](list)
        told: set[Gate | None] = set()
        for subject, gates in self._gates_of.items():
            if subject.kind == "node" and not self._is_unreachable_ending(subject):
                scenes[gates].append(subject)
            elif subject.kind in ("ending", "achievement") or (subject.kind == "choice" and _is_own(subject, gates)):
                told.update(gates or [None])
                yield self._unreachable_issue([subject], gates)
        for gates, subjects in scenes.items():
            told.update(gates or [None])
            yield self._unreachable_issue(subjects, gates)
        for subject, gates in self._gates_of.items():
            if subject.kind == "choice" and told.isdisjoint(gates or [None]):
                told.update(gates or [None])
                yield self._unreachable_issue([subject], gates)

    def _is_unreachable_ending(self, node: Subject) -> bool:
        ending = self.outline.endings.get(node.name)
        return ending is not None and Subject("ending", ending) in self.proof.unreachable

    def _unreachable_issue(self, subjects: list[Subject], gates: tuple[Gate, ...]) -> Issue:
        first, trail = subjects[0], self.proof.trails[subjects[0]]
        name = self._name(first) if len(subjects) == 1 else f"the scenes {listed([quoted(s.name) for s in subjects])}"
        verb = {"choice": "can never be taken", "achievement": "can never be earned"}.get(
            first.kind, "can't be reached"
        )
        if len(gates) == 1 and gates[0].trail[: len(trail)] == trail and len(subjects) == 1:
            finding = self._finding(
                f"unreachable_{first.kind}", gates[0].trail, f"{name} {verb}: it {gates[0].reason}."
            )
            return Issue(finding, tuple(subjects))
        message = f"{name} {verb}." if gates else f"{name} {verb}: nothing leads there."
        return Issue(self._finding(f"unreachable_{first.kind}", trail, message), tuple(subjects), self._causes(gates))

    def _undecided(self) -> Iterator[Issue]:
        groups = defaultdict[tuple[str, str], list[Subject]](list)
        for subject, reason in self.proof.undecided.items():
            groups[subject.kind, reason].append(subject)
        for (kind, reason), subjects in groups.items():
            names = listed([quoted(subject.name) for subject in subjects])
            what = self._name(subjects[0]) if len(subjects) == 1 else f"the {_PLURALS.get(kind, kind + 's')} {names}"
            message = f"not proven: {what}; {_LIMITS[reason]}."
            yield Issue(self._finding("not_proven", self.proof.trails[subjects[0]], message), tuple(subjects))


def _is_own(choice: Subject, gates: Sequence[Gate]) -> bool:
    """Whether play comes to a choice, and it is the choice itself that is shut."""
    return any(f"{gate.node}/{gate.choice}" == choice.name for gate in gates)


def _trap_notes(trap: Trap) -> Iterator[str]:
    yield f"Route: {route_text(trap.witness)}"
    if trap.doomed_after:
        yield f"No ending is left after choice {trap.doomed_after}, {trap.witness.choices[trap.doomed_after - 1]}."
    else:
        yield "No ending is left once the opening is over."
    if trap.values:
        yield f"By then: {listed([f'{field_name(name)} = {quoted(value)}' for name, value in trap.values.items()])}"
