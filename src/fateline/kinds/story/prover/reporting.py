"""A proof as a report: its faults, the most harmful first, its summary, and the same as data."""

from collections.abc import Callable

from fateline.core.campaign import Campaign
from fateline.core.canonical import Json
from fateline.core.findings import Finding
from fateline.kinds.story.prover.causes import Quote
from fateline.kinds.story.prover.issues import Issues
from fateline.kinds.story.prover.outline import Wording
from fateline.kinds.story.prover.results import CONTENT_KINDS, HAZARDS, SOFT_LOCK, Gate, Proof, Subject
from fateline.kinds.story.prover.routes import Routes, route_data

_COUNTED = {"ending": "endings", "node": "scenes", "choice": "choices", "text": "lines", "achievement": "achievements"}


class ProofReport:
    """`locate` adds the source position to a finding."""

    def __init__(
        self, campaign: Campaign, proof: Proof, locate: Callable[[Finding], Finding], quote: Quote = lambda trail: None
    ) -> None:
        self.proof, self.outline, self.routes = proof, proof.outline, Routes(campaign)
        self.quote = quote
        names = {each: str(each) for each in proof.reached if each.kind not in ("soft-lock", "step")}
        for refusal in proof.guard_trips():
            if (plain := str(Subject("guard", refusal.node))) not in names.values():
                names[refusal] = plain
        self.witnesses = {name: proof.reached[subject] for subject, name in names.items()}
        """Every witness, by the name that an author asks for it by."""
        self.witnesses |= {f"trap:{number}": trap.witness for number, trap in enumerate(proof.traps, 1)}
        redundant = self.outline.redundant(set(proof.unreachable_names("node")))
        told = {each for cause in proof.causes for each in cause.subjects}
        self._subjects = [
            each
            for each in proof.trails
            if each.kind in CONTENT_KINDS
            and (each in proof.reached or each in proof.undecided or each in proof.unreachable)
            and (each in proof.reached or each in told or each not in self.outline.optional)
            and each not in self.outline.run_outs
            and not (each in proof.excused or (each.kind == "node" and each.name in redundant))
        ]
        twinned = self._shown_by_a_twin(locate)
        self._subjects = [each for each in self._subjects if each not in twinned]
        self._lost = {each: proof.unreachable[each] for each in self._subjects if each in proof.unreachable}
        self._issues = issues = Issues(proof, self.routes, locate, quote)
        self.failures = list(issues.failures(names))
        """The faults with which a story should not ship."""
        self.faults = [*self.failures, *issues.losses(self._lost.__contains__)]
        self.warnings = [*issues.run_outs(), *issues.needless_excuses()]
        self.undecided = list(issues.doubts())

    def lost_lines(self) -> list[Finding]:
        """Each line, conditional text and alternative that can never be shown, with its words as the message."""
        lines = (line for each in self._lost for line in self.outline.lines.get(each, ()) if not line.is_echo)
        return [self._issues.finding("unreachable_text", line.trail, line.text) for line in lines]

    def lost_choices(self) -> list[Finding]:
        lost = (each for each in self._lost if each.kind == "choice")
        return [self._issues.finding("unreachable_choice", self.proof.trails[e], self.outline.labels[e]) for e in lost]

    def data(self) -> dict[str, Json]:
        proof = self.proof
        assertions = {each: proof.unreachable[each] for each, *_ in proof.verdicts() if each in proof.unreachable}
        return {
            **{
                f"unreachable{kind.title()}s": sorted(each.name for each in self._lost if each.kind == kind)
                for kind in ("ending", "node", "choice", "achievement")
            },
            "unreachableText": [_place(each) | {"text": each.message} for each in self.lost_lines()],
            "softLock": proof.soft_lock,
            "endless": proof.is_endless,
            "undecided": sorted(map(str, proof.undecided)),
            "endings": sum(subject.kind == "ending" for subject in self._subjects),
            "guardTrips": sorted({subject.node for subject in proof.guard_trips()}),
            "assertions": [{"assertion": each, "holds": holds} for _, each, holds in proof.verdicts()],
            "traps": [
                {"kind": trap.kind, "nodes": trap.nodes, "doomedAfter": trap.doomed_after, "values": trap.values}
                | route_data(trap.witness)
                | {"labels": self.routes.labels(trap.witness)}
                for trap in proof.traps
            ],
            "gates": {
                str(each): list(map(self._gate_data, gates)) for each, gates in (self._lost | assertions).items()
            },
        }

    def summary(self) -> str:
        proof, parts = self.proof, []
        for kind, noun in _COUNTED.items():
            subjects = [each for each in self._subjects if each.kind == kind or kind == "text"]
            sizes = {each: self._size(each) if kind == "text" else 1 for each in subjects}
            if total := sum(sizes.values()):
                parts.append(f"{sum(size for each, size in sizes.items() if each in proof.reached):,}/{total:,} {noun}")
        traps = len(proof.traps)
        lock = "soft-locks not ruled out" if SOFT_LOCK in proof.undecided else "no soft-lock"
        lock = f"{traps} trap{'s' * (traps > 1)}" if traps else lock
        failing = sum(each.kind in HAZARDS for each in proof.reached)
        held = sum(holds is True for *_, holds in proof.verdicts())
        return (
            "; ".join(
                [
                    *[f"{', '.join(parts)} reachable"] * bool(parts),
                    *["endless"] * proof.is_endless,
                    lock,
                    *[f"{failing} line{'s' * (failing > 1)} that can fail"] * bool(failing),
                    *[f"{held}/{len(proof.assertions)} assertions hold"] * bool(proof.assertions),
                    *["what a host enters was not played"] * proof.has_host,
                ]
            )
            + "."
        )

    def _shown_by_a_twin(self, locate: Callable[[Finding], Finding]) -> set[Subject]:
        """Lost, though the same source is shown elsewhere: in both a choice and its echo, or by an alias in YAML."""
        lines, lost = self.outline.lines, self.proof.unreachable

        def source_of(line: Wording) -> object:
            found = locate(Finding("", "", "", "warning", line.trail))
            return (found.file, found.line, found.column, line.text) if found.column else None

        texts = [each for each in self._subjects if each.kind == "text" and each in lost and lines.get(each)]
        words = {line.text for each in texts for line in lines[each]}
        others = (line for each, own in lines.items() if each not in lost for line in own if line.text in words)
        shown = set(filter(None, map(source_of, others)))
        return {each for each in texts if shown and all(source_of(line) in shown for line in lines[each])}

    def _size(self, subject: Subject) -> int:
        return sum(not each.is_echo for each in self.outline.lines.get(subject, ()))

    def _gate_data(self, gate: Gate) -> Json:
        data = {"reason": gate.reason, "node": gate.node, "choice": gate.choice, "field": gate.field, "best": gate.best}
        given = {key: value for key, value in data.items() if value is not None}
        return given | _place(self._issues.finding("gate", gate.trail, ""))


def _place(located: Finding) -> dict[str, Json]:
    data = {"path": located.path, "file": located.file, "line": located.line, "column": located.column}
    return {key: value for key, value in data.items() if value is not None}
