"""Findings as an editor shows them, and how they follow the text until the next check replaces them."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import msgspec
from lsprotocol import types
from lsprotocol.types import DiagnosticSeverity as Severity

from fateline.authoring.unsaved import unsaved
from fateline.core.findings import Finding, quoted
from fateline.desk.examination import Examination, Remark
from fateline.desk.language import Span
from fateline.lsp.addresses import Addresses, key_of, real
from fateline.lsp.snapshots import Snapshot
from fateline.lsp.texts import Change, Point, Stretch

_SEVERITIES = {
    "failure": Severity.Error,
    "fault": Severity.Warning,
    "warning": Severity.Warning,
    "undecided": Severity.Information,
}
_WORD = re.compile(r"\w[\w.-]*(?<![.-])")
_NEVER_SHOWN = "No player ever sees this."
_NEVER_TAKEN = "No player can ever take this choice."
_QUOTED = 20
_START = Stretch(Point(0, 0), Point(0, 0))
_log = logging.getLogger(__name__)


class Cause(NamedTuple):
    file: str
    stretch: Stretch
    message: str


@dataclass(frozen=True, slots=True)
class Mark:
    file: str
    stretch: Stretch
    severity: Severity
    """A hint is text that is greyed."""
    message: str
    finding: Finding
    causes: tuple[Cause, ...] = ()
    witness: str | None = None
    is_fresh: bool = True
    """Whether it was found in the text as it is now."""
    is_withdrawn: bool = False
    """Whether it stands for a warning of the build that the check has said better, and is there only to hide that."""

    @property
    def identity(self) -> tuple[str, Severity, Stretch]:
        return self.finding.code, self.severity, self.stretch

    def after(self, key: str, change: Change) -> "Mark | None":
        """None if an edit has removed its text, or may have mended what was found."""
        is_here = key_of(self.file) == key
        if not self.is_fresh and not self.causes and (not is_here or change.spares(self.stretch)):
            return self
        causes = [each for each in self.causes if key_of(each.file) == key]
        # Rewording grey text does not bring it back.
        grounds = [self.stretch] if is_here and self.severity != Severity.Hint else []
        if any(map(change.alters, [*grounds, *(each.stretch for each in causes)])):
            return None
        stretch = change.moved(self.stretch) if is_here else self.stretch
        if stretch.start == stretch.end and stretch != self.stretch:
            return None
        moved = (each._replace(stretch=change.moved(each.stretch)) if each in causes else each for each in self.causes)
        return replace(self, stretch=stretch, causes=tuple(moved), is_fresh=False)

    def as_diagnostic(self, addresses: Addresses) -> types.Diagnostic:
        related = [
            types.DiagnosticRelatedInformation(types.Location(addresses.uri_of(file), stretch.as_range()), message)
            for file, stretch, message in self.causes
        ]
        return types.Diagnostic(
            range=self.stretch.as_range(),
            message=self.message,
            severity=self.severity,
            code=self.finding.code,
            source="fateline",
            tags=[types.DiagnosticTag.Unnecessary] if self.severity == Severity.Hint else None,
            related_information=related or None,
        )


def marks_of_build(snapshot: Snapshot, findings: Iterable[Finding], is_good: bool = False) -> list[Mark]:
    """A good build's come with the language's own warnings."""
    with unsaved(snapshot.sources):
        placer = _Placer(snapshot)
        marks = [placer.mark(Remark("failure" if each.severity == "error" else "warning", each)) for each in findings]
        own = snapshot.index.warnings() if is_good else ()
        return marks + [placer.mark(Remark("warning", each), is_as_typed=True) for each in own]


def marks_of_check(snapshot: Snapshot, examinations: Sequence[Examination]) -> list[Mark]:
    with unsaved(snapshot.sources):
        placer = _Placer(snapshot)
        found = (mark for each in examinations for lost in each.lost for mark in placer.greyed(lost))
        greyed = list({(each.file, each.identity): each for each in found}.values())
        on_line = defaultdict[object, list[Mark]](list)
        for mark in greyed:
            on_line[_line_of(mark)].append(mark)
        remarks = (placer.mark(remark) for each in examinations for remark in each.remarks)
        return [*(_narrowed(each, on_line[_line_of(each)]) for each in remarks), *greyed]


def _line_of(mark: Mark) -> object:
    return mark.finding.code, mark.file, mark.stretch.start.line


def _narrowed(remark: Mark, greyed: list[Mark]) -> Mark:
    """A remark on a few words of a long line is put on those."""
    for each in greyed:
        if remark.stretch.touches(each.stretch) and quoted(each.finding.message[:_QUOTED])[:-1] in remark.message:
            return replace(remark, stretch=each.stretch)
    return remark


class _Placer:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._real: dict[str | None, str] = {None: snapshot.main}

    def mark(self, remark: Remark, *, is_as_typed: bool = False) -> Mark:
        finding = remark.finding if is_as_typed else self._as_typed(remark.finding)
        file, stretch = self._where(finding)
        message = "\n".join([_sentence(finding), *remark.notes])
        causes = tuple(Cause(*self._where(self._as_typed(each)), _sentence(each)) for each in remark.causes)
        if not self._snapshot.texts.get(key_of(file)):  # A lock file, say, which no editor has open.
            causes = (Cause(file, stretch, _sentence(finding)), *causes)
            message = str(msgspec.structs.replace(finding, message=message)).removesuffix(f" [{finding.code}]")
            file, stretch = self._snapshot.main, _START
        return Mark(file, stretch, _SEVERITIES[remark.grade], message, finding, causes, remark.witness)

    def greyed(self, lost: Finding) -> list[Mark]:
        finding = self._as_typed(lost)
        spans = self._spans(finding) or [self._plain_span(finding, is_word=False)]
        found = ((span.file, self._snapshot.stretch(span)) for span in spans if finding.line)
        message = _NEVER_TAKEN if lost.code == "unreachable_choice" else _NEVER_SHOWN  # It may be seen, locked.
        return [Mark(file, at, Severity.Hint, message, finding) for file, at in found if at.start != at.end]

    def _as_typed(self, finding: Finding) -> Finding:
        if finding.file not in self._real:
            self._real[finding.file] = real(str(finding.file).replace("\0", ""))
        file, line, column = self._real[finding.file], finding.line, finding.column
        if line and column:
            column = self._snapshot.text(file).typed_column(line, column)
        return msgspec.structs.replace(finding, file=file, column=column)

    def _where(self, finding: Finding) -> tuple[str, Stretch]:
        span = (*self._spans(finding), self._plain_span(finding, is_word=True))[0]
        return span.file, self._snapshot.stretch(span)

    def _spans(self, finding: Finding) -> Sequence[Span]:
        if not finding.line or not self._snapshot.texts.get(key_of(str(finding.file))):
            return ()
        try:
            return self._snapshot.index.spans_of(finding)
        except Exception:  # The author is better off with a rough underline than with none.
            _log.exception("Can't place %s", finding)
            return ()

    def _plain_span(self, finding: Finding, *, is_word: bool) -> Span:
        file, line = str(finding.file), finding.line or 1
        text = self._snapshot.text(file).line(line).rstrip()
        start = (finding.column or 1) - 1
        if start >= len(text):
            start = max(len(text) - 1, 0)
        start += len(text[start:]) - len(text[start:].lstrip())
        word = _WORD.match(text, start) if is_word and finding.column else None
        return Span(file, line, start + 1, line, (word.end() if word else len(text)) + 1)


def _sentence(finding: Finding) -> str:
    return finding.message if finding.line or not finding.path else f"{finding.path}: {finding.message}"
