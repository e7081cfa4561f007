"""Builds and checks each game that has a file open, whenever its text changes."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from fateline.authoring.files.stamps import stamp_of
from fateline.core.findings import ContentError
from fateline.desk.examination import Examination, Examiner, NoAnswer
from fateline.lsp.addresses import key_of
from fateline.lsp.builder import Build, Builder
from fateline.lsp.client import Client
from fateline.lsp.finder import Finder
from fateline.lsp.marks import Mark, marks_of_build, marks_of_check
from fateline.lsp.publishing import Publisher, marks_in
from fateline.lsp.results import Results, State
from fateline.lsp.snapshots import Snapshot
from fateline.lsp.texts import Change, Text
from fateline.lsp.workspace import Workspace

_RESCAN_SECONDS = 1.0
_PAUSE_SECONDS = 0.25
"""A check starts this long after the build, so that it does not start between two keys."""
_BROKEN_SECONDS = 2.0
"""How long earlier findings outlast a build that fails, as most do in the middle of a word."""
_AT_ONCE = 2
_MOST_EXAMINERS = 3
_VERDICTS = {"passed": "No faults.", "faults": "Faults.", "not_proven": "Not proven."}
_log = logging.getLogger(__name__)


class Checks:
    def __init__(self, workspace: Workspace, client: Client, new_examiner: Callable[[], Examiner]) -> None:
        self.results: dict[str, Results] = {}
        """By the key of the main file."""
        self._workspace, self._client, self._new_examiner = workspace, client, new_examiner
        self._publisher = Publisher(workspace, client, self.results)
        self._builder = Builder()
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._examiners: dict[str, Examiner] = {}
        """The one that was used longest ago is first."""
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._changed = asyncio.Event()
        self._next_rescan, self._is_unpublished = 0.0, False

    async def run(self) -> None:
        """Until it is cancelled, whereupon every worker ends."""
        try:
            await self._builder.start()
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_RESCAN_SECONDS):
                        await self._changed.wait()
                self._changed.clear()
                try:
                    await self._catch_up()
                except Exception:
                    _log.exception("Can't tell what has changed")
        finally:
            for task in self._tasks.values():
                task.cancel()
            await asyncio.gather(*self._tasks.values(), return_exceptions=True)
            await asyncio.gather(self._builder.close(), *(each.close() for each in self._examiners.values()))

    def edited(self, text: Text, change: Change) -> None:
        for key, results in self.results.items():
            if key_of(text.path) in results.texts:
                self._tasks[key].cancel()
                results.follow(text, change)
        self._publisher.edited(text.path)
        self._changed.set()

    def look_again(self) -> None:
        """A file has been opened, closed or saved."""
        self._next_rescan, self._is_unpublished = 0.0, True
        self._changed.set()

    def fresh_marks(self, key: str) -> list[tuple[Snapshot, Mark]]:
        """What is shown in a file, and was found in the text as it is now."""
        games = [each for each in self.results.values() if key in each.texts]
        return [(game.snapshot, mark) for game, mark in marks_in(key, games) if mark.is_fresh]

    async def build(self, snapshot: Snapshot) -> Build:
        results = self.results.get(snapshot.key)
        if results is not None and results.snapshot is snapshot and results.build is not None:
            return results.build
        return await self._builder.build(snapshot.main, snapshot.sources)

    async def examiner_of(self, snapshot: Snapshot) -> Examiner:
        """The one that has been given this very text, once one has. Raises `NoAnswer`."""
        while True:
            results = self.results.get(snapshot.key)
            if results is not None and results.snapshot is snapshot and results.is_current:
                if results.is_examined and snapshot.key in self._examiners:
                    return self._used(snapshot.key)
                if results.is_examined:
                    self._start(snapshot)
                elif results.state != "checking":
                    raise NoAnswer(results.summary)
            await asyncio.sleep(0.02)

    async def _catch_up(self) -> None:
        is_due = time.monotonic() >= self._next_rescan
        if is_due:
            self._next_rescan = time.monotonic() + _RESCAN_SECONDS
        looked_at = {key: each.build.looked_at for key, each in self.results.items() if is_due and each.build}

        def survey(finder: Finder) -> tuple[list[Snapshot], set[str]]:
            if is_due:
                finder.rescan()
            outdated = {
                key for key, stamps in looked_at.items() if any(stamp_of(f) != was for f, was in stamps.items())
            }
            return finder.open_snapshots(), outdated

        snapshots, outdated = await self._workspace.ask(survey)
        if self._changed.is_set():
            return
        for snapshot in snapshots:
            known = self.results.get(snapshot.key)
            if not known or not known.is_current or known.snapshot is not snapshot or snapshot.key in outdated:
                self._start(snapshot)
        for key in self.results.keys() - {each.key for each in snapshots}:
            self._tasks.pop(key).cancel()
            self._publisher.announce(self.results.pop(key), "closed")
            self._is_unpublished = True
        if self._is_unpublished:
            self._is_unpublished = False
            self._publisher.publish()
        for key in [each for each in self._examiners if each not in self.results][1:]:
            if key in self._examiners:  # Another game may have taken it meanwhile.
                await self._examiners.pop(key).close()

    def _start(self, snapshot: Snapshot) -> None:
        if (results := self.results.get(snapshot.key)) is None:
            results = self.results[snapshot.key] = Results(snapshot)
        else:
            self._tasks[snapshot.key].cancel()
            if results.restart(snapshot):
                self._client.refresh_colours()
        self._tasks[snapshot.key] = asyncio.create_task(self._work(results))

    async def _work(self, results: Results) -> None:
        snapshot = results.snapshot
        try:
            build = await self._build(results)
            if build.errors:
                await asyncio.sleep(_BROKEN_SECONDS)
                results.drop_earlier()
                self._publisher.publish()
            elif not build.is_pack:
                await asyncio.sleep(_PAUSE_SECONDS)
                async with self._turns:
                    with self._client.progress(f"Checking {snapshot.name}") as progress:
                        await self._check(results)
                        progress.outcome = results.summary
        except Exception as error:
            _log.exception("Can't check %s", snapshot.main)
            self._conclude(results, [], "not_proven", f"The check stopped: {type(error).__name__}.")

    async def _build(self, results: Results) -> Build:
        snapshot = results.snapshot
        if snapshot.key not in self._examiners and len(self._examiners) < _MOST_EXAMINERS:
            self._used(snapshot.key)  # Its process gets ready during the build.
        indexing = self._workspace.ask(lambda _: _index(snapshot))
        try:
            build = await self._builder.build(snapshot.main, snapshot.sources)
        finally:
            indexing.cancel()
        marks = await self._workspace.ask(lambda _: marks_of_build(snapshot, build.findings, not build.errors))
        results.take_build(build, marks)
        if not build.errors:
            packs = self._workspace.packs
            self._workspace.packs = packs | {snapshot.key} if build.is_pack else packs - {snapshot.key}
        if len(self._workspace.texts.keys() & snapshot.texts.keys()) > 1:
            self._client.refresh_colours()  # A name in one file may have been declared in another.
        if errors := len(build.errors):
            faults = "1 fault" if errors == 1 else f"{errors:,} faults"
            self._report(results, "broken", f"{snapshot.name} does not build: {faults}.")
        elif not build.is_pack:
            self._report(results, "checking", f"Checking {snapshot.name}…")
        else:
            self._conclude(results, [], "passed", f"{snapshot.name} builds.")
        return build

    async def _check(self, results: Results) -> None:
        snapshot = results.snapshot
        early: asyncio.Future[list[Mark]] | None = None

        def marks_of(examinations: Sequence[Examination]) -> "asyncio.Future[list[Mark]]":
            return self._workspace.ask(lambda _: marks_of_check(snapshot, examinations))

        def show_early(marks: "asyncio.Future[list[Mark]]") -> None:
            if marks is early and not marks.cancelled() and results.is_current and results.snapshot is snapshot:
                results.add_early(marks.result())
                self._publisher.publish()

        def so_far(examinations: list[Examination]) -> None:
            nonlocal early
            early = marks_of(examinations)
            early.add_done_callback(show_early)

        results.is_examined = True
        try:
            examinations = await self._used(snapshot.key).examine([snapshot.main], snapshot.sources, so_far)
        except ContentError as error:
            faults = error.findings
            marks = await self._workspace.ask(lambda _: marks_of_build(snapshot, faults))
            self._conclude(results, marks, "broken", f"{snapshot.name} can't be loaded.")
        except NoAnswer as error:
            self._conclude(results, [], "not_proven", str(error))
        else:
            marks = await marks_of(examinations)
            states = {each.status for each in examinations}
            state: State = "faults" if "faults" in states else "not_proven" if "not_proven" in states else "passed"
            summary = " ".join([_VERDICTS[state], *(each.summary for each in examinations)])
            results.checked = results.news_in(marks) + results.withdrawn_by(marks)
            self._report(results, state, summary)
        finally:
            early = None

    def _conclude(self, results: Results, marks: list[Mark], state: State, summary: str) -> None:
        results.checked = results.news_in(marks)
        self._report(results, state, summary)

    def _report(self, results: Results, state: State, summary: str) -> None:
        results.state, results.summary = state, summary
        self._publisher.publish()
        self._publisher.announce(results)

    def _used(self, key: str) -> Examiner:
        """Each examiner is a process, so a game at rest may give up its own. It keeps its findings."""
        spare = [each for each in self._examiners if each not in self.results]
        if len(self._examiners) >= _MOST_EXAMINERS:
            spare += [each for each in self._examiners if each in self.results and not self._is_busy(each)]
        had = key if key in self._examiners else next(iter(spare), None)
        self._examiners[key] = self._new_examiner() if had is None else self._examiners.pop(had)
        return self._examiners[key]

    def _is_busy(self, key: str) -> bool:
        return self.results[key].state == "checking" and self.results[key].is_examined


def _index(snapshot: Snapshot) -> None:
    """Ahead of need. Whoever needs an index that can't be made reports that."""
    with suppress(Exception):
        _ = snapshot.index
