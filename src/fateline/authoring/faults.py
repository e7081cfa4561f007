"""Gathers the faults of a source, each with its position, so that an author sees them all at once."""

import json
from collections.abc import Collection, Iterable

from fateline.authoring.source import SourcePosition
from fateline.core.findings import ContentError, Finding, Report

MAX_FAULTS = 1_000


class Faults:
    """Like `Report`, but addressed by position in the source rather than by trail in a document."""

    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self._speller = Report()

    def add(self, code: str, position: SourcePosition, message: str) -> None:
        """Record an error. Past `MAX_FAULTS` of them, raise: the source is not worth reading further."""
        file, line, column, path = position
        self.findings.append(Finding(code, path, message, "error", (), file, line, column))
        if len(self.findings) >= MAX_FAULTS:
            enough = Finding("too_many_faults", "", f"stopped after {MAX_FAULTS:,} faults.", "error", (), file)
            raise ContentError([*in_reading_order(self.findings), enough])

    def require(self, code: str, position: SourcePosition, noun: str, name: str, known: Collection[str]) -> None:
        """Unless `name` is known, report `no <noun> "<name>"` with the nearest spelling."""
        if name not in known:
            self.add(code, position, f'no {noun} "{name}".{self.suggest(name, known)}')

    def suggest(self, name: str, known: Iterable[str]) -> str:
        """` Did you mean "…"?`, or nothing."""
        return self._speller.suggest(name, known)

    def closest(self, name: str, known: Iterable[str]) -> str | None:
        """The word that `suggest` would offer."""
        sentence = self.suggest(name, known)
        return json.loads(sentence.removeprefix(" Did you mean ").removesuffix("?")) if sentence else None

    def error(self) -> ContentError:
        """Every fault so far, ready to raise."""
        return ContentError(in_reading_order(self.findings))

    def raise_any(self) -> None:
        if self.findings:
            raise self.error()


def in_reading_order(findings: Iterable[Finding]) -> list[Finding]:
    """Findings by file and line, without the duplicates that a YAML alias causes."""
    unique = {str(finding): finding for finding in findings}
    return sorted(unique.values(), key=lambda finding: (finding.file or "", finding.line or 0, finding.column or 0))
