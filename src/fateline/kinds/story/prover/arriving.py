"""Plays to a place that an author points at, by a route that a player could take."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cached_property

from fateline.core.campaign import Campaign
from fateline.core.canonical import Trail
from fateline.core.findings import Finding, did_you_mean
from fateline.desk.examination import Arrival, NoAnswer, Place
from fateline.kinds.story.prover.budget import Limits, Meter
from fateline.kinds.story.prover.outline import START
from fateline.kinds.story.prover.places import ByLine, Locate
from fateline.kinds.story.prover.proving import Proving, model_of, rule_out
from fateline.kinds.story.prover.reporting import ProofReport
from fateline.kinds.story.prover.results import Subject, Witness
from fateline.kinds.story.prover.routes import Routes
from fateline.kinds.story.prover.witness_files import saved

_SEARCH = Limits(steps=300_000)
_LOOK_EVERY = 0.1


class Guide:
    """It answers as soon as the proof has a route, which in a long story is well before the `report` is done."""

    def __init__(self, campaign: Campaign, proving: Proving, report: "Future[ProofReport]", locate: Locate) -> None:
        self._campaign, self._proving, self._report, self._locate = campaign, proving, report, locate
        self._outline, self._found = proving.model.outline, proving.model.player.found

    def to_line(self, place: Place) -> Arrival:
        """For a choice, play stops where it is on offer. Above the story's first line, it stops after the opening."""
        if not (marks := self._marks.at_or_above(place)):
            return self._arrival(model_of(self._campaign, Meter()).player.start("check-0").witness)
        offers = [each for each, is_offer in marks if is_offer]
        return self._to(offers or [each for each, _ in marks], stops_before=bool(offers))

    def known_route(self, place: Place) -> Witness | None:
        """One that passes a line, if the proof has found any yet."""
        return next(filter(None, (self._found.get(each) for each, _ in self._marks.at_or_above(place))), None)

    def along(self, name: str, told: Callable[[], ProofReport | None] = lambda: None) -> Arrival:
        """`told` gives the report that the author has seen, if that is not the final one."""
        for subject in list(self._outline.trails):
            if str(subject) == name and subject.kind in ("node", "choice", "text", "ending"):
                return self._to([self._outline.entrance(subject), subject], stops_before=subject.kind == "choice")
        witnesses = (told() or self._report.result()).witnesses
        if name not in witnesses:
            raise NoAnswer(f"There is no route called {name}.{did_you_mean(name, witnesses)}")
        return self._arrival(witnesses[name])

    @cached_property
    def _marks(self) -> ByLine[tuple[Subject, bool]]:
        """With whether each is a choice's own line, and not what follows from it."""
        trails = self._outline.trails
        marks = ((at, (each, each.kind == "choice" and at == trails[each])) for at, each in self._outline.marks())
        return ByLine(marks, self._locate)

    def _to(self, subjects: list[Subject], stops_before: bool = False) -> Arrival:
        while subjects[0] not in self._found and not wait([self._report], _LOOK_EVERY).done:
            pass
        for subject in subjects:
            if witness := self._found.get(subject):
                return self._arrival(witness, stops_before)
        proof = self._report.result().proof
        # A stretch with no text, such as one assignment, is no question of the proof.
        if unasked := [each for each in subjects if each not in proof.unreachable and each not in proof.undecided]:
            model = model_of(self._campaign, meter := Meter())
            ruled_out = rule_out(model, meter, unasked, _SEARCH)
            for subject in (each for each in unasked if each in model.player.found):
                return self._arrival(model.player.found[subject])
            subjects = [each for each in subjects if each not in ruled_out] or subjects[:1]
            is_shut = ruled_out.issuperset(subjects)
        else:
            is_shut = all(each in proof.unreachable for each in subjects)
        why = "No game comes there" if is_shut else "The check found no route there"
        why += next((f": it {gate.reason}." for each in subjects for gate in proof.unreachable.get(each, ())), ".")
        if (nearest := self._nearest(subjects) or self._above(subjects[0])) is None:
            raise NoAnswer("Nothing leads there.")
        return self._arrival(self._found[nearest], note=f"{why} This is as near as play gets.")

    def _nearest(self, subjects: list[Subject]) -> Subject | None:
        waiting, seen = deque(subjects), {START, *subjects}
        while waiting:
            for way in self._outline.ways_in.get(waiting.popleft(), ()):
                if way.source in self._found:
                    return way.source
                waiting += [way.source] * (way.source not in seen)
                seen.add(way.source)
        return None

    def _above(self, subject: Subject) -> Subject | None:
        """What play comes to last among the lines before it in its knot, as when it stands after a divert."""

        def line_of(trail: Trail) -> int:
            return self._locate(Finding("", "", "", "warning", trail)).line or 0

        own, trails = self._outline.trails.get(subject, ()), self._outline.trails
        lines = {each: line_of(at) for each, at in trails.items() if at[:4] == own[:4] and each in self._found}
        return max((each for each in lines if lines[each] < line_of(own)), key=lines.__getitem__, default=None)

    def _arrival(self, witness: Witness, stops_before: bool = False, note: str = "") -> Arrival:
        if stops_before and witness.last.earlier is not None:
            witness = Witness(witness.seed, witness.last.earlier)
        if (save := saved(self._campaign, witness)) is None:
            raise NoAnswer("That happens in the opening, so there is no game to open.")
        labels = Routes(self._campaign).labels(witness)
        if witness.last.refusal is not None:
            note = f'The next move, "{labels.pop()}", is the one that fails.'
        return Arrival(self._campaign.id, save, tuple(labels), note)
