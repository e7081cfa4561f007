"""One version of an author's sources: its check, and the questions that an editor or the panel asks about it."""

import gc
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from functools import cache, cached_property
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from fateline.authoring.unsaved import unsaved
from fateline.cli.build_cache import source_files
from fateline.cli.checking import GameVariant, games_to_check
from fateline.cli.content import read_content, registry_of, translation_files
from fateline.content.kinds import default_kind, load_part
from fateline.core.canonical import Json
from fateline.core.findings import Finding, quoted
from fateline.desk.examination import Arrival, Examination, NoAnswer, Place, Remark, Values
from fateline.kinds.story.prover.arriving import Guide
from fateline.kinds.story.prover.graph.lookout import GraphLookouts
from fateline.kinds.story.prover.issues import Issue
from fateline.kinds.story.prover.lookouts import ANYWHERE, NO_GAME, values_of
from fateline.kinds.story.prover.program.lookout import ProgramLookouts
from fateline.kinds.story.prover.proving import Proving
from fateline.kinds.story.prover.reporting import ProofReport
from fateline.kinds.story.prover.routes import shortened
from fateline.kinds.story.rules.program.runtime import ProgramRules
from fateline.kinds.story.rules.runtime import StoryRules

_FIRST_NEWS, _LATER = 2.2, 3
"""A long check tells what it has found after this many seconds, and again each time that its time has trebled."""


def warm_up() -> None:
    kind = default_kind()
    for part in (kind.yaml, *kind.languages.values()):
        load_part(part, None)
    gc.freeze()


class Sitting:
    """`examine` runs on one thread, and each sort of question on another."""

    def __init__(self, content: Sequence[str], texts: Mapping[str, str]) -> None:
        self._content, self._texts = content, texts
        self._games: Future[list[_Game]] = Future()

    @classmethod
    def of_nothing(cls) -> Self:
        sitting = cls((), {})
        sitting._games.set_exception(NoAnswer("The story has not been checked yet."))
        return sitting

    @property
    def was_cut_short(self) -> bool:
        """A proof that met a limit may have left its thread running."""
        return not self._games.exception() and any(each.was_cut_short for each in self._games.result())

    def examine(self, so_far: Callable[[list[Examination]], None]) -> list[Examination]:
        began, done = time.monotonic(), list[Examination]()
        due = _FIRST_NEWS
        try:
            with unsaved(self._texts):
                built = read_content(self._content)
            games = [_Game(each, translation_files(built)) for each in games_to_check(built, registry_of(built), ())]
        except BaseException:
            self._games.set_exception(NoAnswer("The story does not build. Mend its faults first."))
            raise
        self._games.set_result(games)

        def tell(game: _Game) -> None:
            nonlocal due
            if time.monotonic() > began + due:
                so_far([*done, game.so_far()])
                due = _LATER * (time.monotonic() - began)

        for game in games:
            done.append(game.examine(tell))
        return done

    def arrive(self, target: Place | str, game: str | None) -> Arrival:
        if isinstance(target, str):
            story = self._story(game, None)
            return story.guide.along(target, lambda: story.told)
        story = self._story(game, target)
        return story.guide.to_line(story.spelt(target))

    def values(self, place: Place, name: str) -> Values:
        story = self._story(None, place)
        return story.values(story.spelt(place), name)

    def chart(self, game: str) -> Json:
        from fateline.kinds.story.map.charting import chart_data

        story = self._story(game, None)
        return chart_data(story.game.campaign, story.report.result(), story.game.locate)

    def _story(self, game: str | None, place: Place | None) -> "_Game":
        stories = [
            each for each in self._games.result() if each.game.is_story and game in (None, each.game.campaign.id)
        ]
        if not stories:
            raise NoAnswer("Only a story is proven, and this is not one.")
        for story in stories:
            if place is None or os.path.realpath(place.file) in story.files:
                return story
        raise NoAnswer("That file is not part of the story.")


class _Game:
    def __init__(self, game: GameVariant, po_files: Sequence[Path]) -> None:
        self.game, self._po_files = game, po_files
        self.files = {os.path.realpath(each): each for each in source_files(game.built)}
        self.report: Future[ProofReport] = Future()
        self.told: ProofReport | None = None
        self.was_cut_short = False
        self.values = cache(self._values)
        self._proving = Proving(game.campaign, quote=game.quote) if game.is_story else None

    def spelt(self, place: Place) -> Place:
        """With its file named as the build has it."""
        return Place(self.files[os.path.realpath(place.file)], place.line)

    @cached_property
    def guide(self) -> Guide:
        assert self._proving is not None
        return Guide(self.game.campaign, self._proving, self.report, self.game.locate)

    def examine(self, tell: Callable[[Self], None]) -> Examination:
        if self._proving is None:
            return self._examination(None)
        try:
            proof = self._proving.run(lambda done, total: tell(self))
            self.was_cut_short = proof.stopped_by is not None
            self.report.set_result(ProofReport(self.game.campaign, proof, self.game.locate, self.game.quote))
        except BaseException as error:
            self.report.set_exception(error)
            raise
        return self._examination(self.report.result())

    def so_far(self) -> Examination:
        assert self._proving is not None
        whole = self._examination(
            ProofReport(self.game.campaign, self._proving.so_far(), self.game.locate, self.game.quote)
        )
        remarks = tuple(each for each in whole.remarks if each.grade != "undecided")
        return replace(whole, status="faults" if whole.status == "faults" else "not_proven", remarks=remarks)

    def _examination(self, report: ProofReport | None) -> Examination:
        campaign, self.told = self.game.campaign, report
        beside = self.game.findings_beside(report, self._po_files)
        remarks = [Remark("fault" if each.severity == "error" else "warning", _absolute(each)) for each in beside]
        remarks[:0] = self._remarks(report) if report else ()
        remarks.sort(key=lambda each: ("failure", "fault", "warning", "undecided").index(each.grade))
        grades = {each.grade for each in remarks}
        return Examination(
            campaign.id,
            campaign.version,
            "faults" if grades & {"failure", "fault"} else "not_proven" if "undecided" in grades else "passed",
            report.summary() if report else "Only stories are proven.",
            tuple(remarks),
            tuple(map(_absolute, self._lost(report))) if report else (),
        )

    def _lost(self, report: ProofReport) -> list[Finding]:
        left_out = self.game.built.source_map.left_out
        dead = (Finding("unreachable_text", "", "", "warning", (), *each[:3]) for each in left_out)
        return [*report.lost_lines(), *report.lost_choices(), *dead]

    def _at_its_words(self, report: ProofReport, issue: Issue) -> Finding:
        """A finding about a few words is made at the start of their line."""
        finding = issue.finding
        subjects = issue.subjects if finding.code == "unreachable_text" else ()
        for line in (line for each in subjects for line in report.outline.lines.get(each, ())):
            found = self.game.locate(Finding("", "", "", "warning", line.trail))
            if (found.file, found.line) == (finding.file, finding.line) and quoted(
                shortened(line.text)
            ) in finding.message:
                return replace(finding, column=found.column)
        return finding

    def _remarks(self, report: ProofReport) -> Iterator[Remark]:
        folder = f"{Path(self.game.built.file or '').parent}{os.sep}"
        losses = report.faults[len(report.failures) :]
        graded = {
            "failure": report.failures,
            "fault": losses,
            "warning": report.warnings,
            "undecided": report.undecided,
        }
        for grade, issues in graded.items():
            for each in issues:
                finding = _absolute(self._at_its_words(report, each))
                finding = replace(finding, message=finding.message.replace(folder, ""))
                notes = tuple(note.removeprefix(folder) for note in each.notes)
                yield Remark(grade, finding, tuple(map(_absolute, each.causes)), notes, each.witness)  # type: ignore[arg-type]

    @cached_property
    def _lookouts(self) -> ProgramLookouts | GraphLookouts:
        campaign, rules = self.game.campaign, self.game.campaign.rules
        if isinstance(rules, ProgramRules):
            return ProgramLookouts(campaign, rules.linked, self.game.locate)
        assert isinstance(rules, StoryRules)
        return GraphLookouts(campaign, rules.story, self.game.locate)

    def _values(self, place: Place, name: str) -> Values:
        route = self.guide.known_route(place)
        found = {when: values_of(each, route) for when, each in self._lookouts.at(place, name).items()}
        if NO_GAME in found.values():
            return NO_GAME
        if ANYWHERE in found:
            return replace(found[ANYWHERE], is_of_the_line=False)
        lines = (f"{when}: {each.text}" if when else each.text for when, each in found.items())
        return Values("\n".join(lines), all(each.is_exact for each in found.values()))


def _absolute(finding: Finding) -> Finding:
    return finding if finding.file is None else replace(finding, file=str(Path(finding.file).absolute()))
