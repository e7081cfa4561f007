"""Who is connected to a table and who is typing, here and on other processes. None of it is stored."""

from collections.abc import Collection, Iterable

from fateline.table.dependencies import Dependencies
from fateline.table.protocol.frames import Members, PresenceFrame, TypingFrame
from fateline.table.store.signals import PresenceReport
from fateline.table.subscribers import Subscriber, frame_text

_REPEAT_SECONDS, _PRESENCE_SECONDS = 10, 30


class Presence:
    def __init__(self, deps: Dependencies, table_id: str, subscribers: Collection[Subscriber]) -> None:
        self._deps = deps
        self._table_id = table_id
        self._subscribers = subscribers
        self._typing_until: dict[Subscriber, float] = {}
        self._peer_reports: dict[str, tuple[PresenceReport, float]] = {}
        self._present: tuple[str, ...] = ()
        self._typing: tuple[str, ...] = ()
        self._reported_at = 0.0

    def arrived(self, subscriber: Subscriber) -> None:
        self._changed(newcomer=subscriber)

    def left(self, subscriber: Subscriber) -> None:
        self._typing_until.pop(subscriber, None)
        if not self._subscribers:
            self._peer_reports.clear()
        self._changed()

    def set_typing(self, subscriber: Subscriber, active: bool) -> None:
        if active:
            self._typing_until[subscriber] = self._deps.timing.monotonic() + self._deps.limits.typing_seconds
        if active or self._typing_until.pop(subscriber, None) is not None:
            self._changed()

    def spoke(self, member_id: str) -> None:
        self._stop_typing([subscriber for subscriber in self._typing_until if subscriber.member_id == member_id])

    def receive_report(self, report: PresenceReport) -> None:
        self._peer_reports[report.process] = report, self._deps.timing.monotonic()
        if report.asking:
            self.report_to_peers()
        self._broadcast()

    def expire(self, now: float) -> None:
        self._stop_typing([subscriber for subscriber, until in self._typing_until.items() if until <= now])
        if self._typing or any(now - at >= _PRESENCE_SECONDS for _, at in self._peer_reports.values()):
            self._peer_reports = {
                key: each for key, each in self._peer_reports.items() if now - each[1] < _PRESENCE_SECONDS
            }
            self._broadcast()
        if now - self._reported_at >= _REPEAT_SECONDS:
            self.report_to_peers()

    def report_to_peers(self, *, asking: bool = False) -> None:
        self._reported_at = self._deps.timing.monotonic()
        if self._deps.store.is_shared:
            report = PresenceReport(
                self._table_id, self._deps.process, _ids(self._subscribers), _ids(self._typing_until), asking
            )
            self._deps.signal(report, key=(self._table_id, asking))

    def _stop_typing(self, subscribers: Collection[Subscriber]) -> None:
        for subscriber in subscribers:
            del self._typing_until[subscriber]
        if subscribers:
            self._changed()

    def _changed(self, newcomer: Subscriber | None = None) -> None:
        self.report_to_peers(asking=newcomer is not None and len(self._subscribers) == 1)
        self._broadcast(newcomer)

    def _broadcast(self, newcomer: Subscriber | None = None) -> None:
        lapsed = self._deps.timing.monotonic() - self._deps.limits.typing_seconds
        others = self._peer_reports.values()
        present = _ids(self._subscribers, (each for report, _ in others for each in report.present))
        typing = _ids(self._typing_until, (each for report, at in others if at > lapsed for each in report.typing))
        for frame, ids, before in ((PresenceFrame, present, self._present), (TypingFrame, typing, self._typing)):
            recipients = [each for each in self._subscribers if (ids != () if each is newcomer else ids != before)]
            text = frame_text(frame(Members(ids))) if recipients else ""
            for subscriber in recipients:
                subscriber.push(text)
        self._present, self._typing = present, typing


def _ids(subscribers: Iterable[Subscriber], others: Iterable[str] = ()) -> tuple[str, ...]:
    return tuple(sorted({*(subscriber.member_id for subscriber in subscribers), *others}))
