"""What is known of one game: the last build's findings, and the last check's."""

from dataclasses import replace
from typing import Literal, TypeAlias

from lsprotocol.types import DiagnosticSeverity

from fateline.lsp.addresses import key_of
from fateline.lsp.builder import Build
from fateline.lsp.marks import Mark
from fateline.lsp.snapshots import Snapshot
from fateline.lsp.texts import Change, Text

State: TypeAlias = Literal["broken", "checking", "passed", "faults", "not_proven"]


class Results:
    """Marks stay through an edit and move with the text, so that they do not blink while it is checked again."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.build: Build | None
        self.built: list[Mark] | None = None
        self.checked: list[Mark] | None = None
        self.summary = f"Checking {snapshot.name}…"
        self._begin(snapshot)

    def restart(self, snapshot: Snapshot) -> bool:
        """Whether a file had changed other than by the editor's edits."""
        is_surprise = False
        for key, new in snapshot.texts.items():
            if (old := self.texts.get(key)) and new and old.lines != new.lines:
                self.follow(new, old.change_to(new))
                is_surprise = True
        self.built, self.checked = (
            marks and [replace(each, is_fresh=False) for each in marks if snapshot.texts.get(key_of(each.file))]
            for marks in (self.built, self.checked)
        )
        self._begin(snapshot)
        return is_surprise

    def follow(self, text: Text, change: Change) -> None:
        key = key_of(text.path)
        self.texts[key], self.is_current, self.build = text, False, None
        self.built, self.checked = (
            marks and [moved for each in marks if (moved := each.after(key, change))]
            for marks in (self.built, self.checked)
        )

    def take_build(self, build: Build, marks: list[Mark]) -> None:
        """One that fails gives no warnings, so those of the last stay."""
        warnings = [each for each in self.built or () if build.errors and each.severity != DiagnosticSeverity.Error]
        self.build, self.built = build, marks + warnings

    def drop_earlier(self) -> None:
        self.built, self.checked = [each for each in self.built or () if each.is_fresh], []

    def news_in(self, marks: list[Mark]) -> list[Mark]:
        """A check repeats the build's warnings, which must go as soon as a build no longer gives them."""
        built = {(each.file, each.identity, each.message) for each in self.built or ()}
        return [each for each in marks if (each.file, each.identity, each.message) not in built]

    def withdrawn_by(self, marks: list[Mark]) -> list[Mark]:
        """The build's warnings that a whole check leaves out."""
        codes = {each.code for each in self.build.findings} if self.build else set()
        repeated = {(each.file, each.identity) for each in marks}
        own = (each for each in self.built or () if each.finding.code in codes)
        return [replace(each, is_withdrawn=True) for each in own if (each.file, each.identity) not in repeated]

    def add_early(self, marks: list[Mark]) -> None:
        """What a check that is still running is sure of."""
        found = {(each.file, each.identity) for each in marks}
        self.checked = self.news_in(marks) + [
            each for each in self.checked or () if not each.is_fresh and (each.file, each.identity) not in found
        ]

    def _begin(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.texts = dict(snapshot.texts)
        """Those that the marks' positions are in."""
        self.is_current = True
        """Whether the snapshot has not been edited since."""
        self.build = None
        self.is_examined = False
        """Whether an examiner has been given the snapshot."""
        self.state: State = "checking"
