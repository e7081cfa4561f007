"""Who is connected to a table and who is typing, here and on other processes. None of it is stored."""

from collections.abc import Collection, Iterable

from fateline.table.listeners import Listener, frame_text
from fateline.table.parts import Parts
from fateline.table.protocol.frames import Members, PresenceFrame, TypingFrame
from fateline.table.store.signals import Here

_REPEAT_SECONDS, _PRESENCE_SECONDS = 10, 30


class Company:
    def __init__(self, parts: Parts, table_id: str, listeners: Collection[Listener]) -> None:
        self._parts = parts
        self._table_id = table_id
        self._listeners = listeners
        self._typing_until: dict[Listener, float] = {}
        self._elsewhere: dict[str, tuple[Here, float]] = {}
        self._present: tuple[str, ...] = ()
        self._typing: tuple[str, ...] = ()
        self._told_at = 0.0

    def arrived(self, listener: Listener) -> None:
        self._changed(newcomer=listener)

    def left(self, listener: Listener) -> None:
        self._typing_until.pop(listener, None)
        if not self._listeners:
            self._elsewhere.clear()
        self._changed()

    def set_typing(self, listener: Listener, active: bool) -> None:
        if active:
            self._typing_until[listener] = self._parts.timing.monotonic() + self._parts.limits.typing_seconds
        if active or self._typing_until.pop(listener, None) is not None:
            self._changed()

    def spoke(self, member_id: str) -> None:
        self._stop_typing([listener for listener in self._typing_until if listener.member_id == member_id])

    def heard(self, here: Here) -> None:
        self._elsewhere[here.process] = here, self._parts.timing.monotonic()
        if here.asking:
            self.tell()
        self._show()

    def expire(self, now: float) -> None:
        self._stop_typing([listener for listener, until in self._typing_until.items() if until <= now])
        if self._typing or any(now - at >= _PRESENCE_SECONDS for _, at in self._elsewhere.values()):
            self._elsewhere = {key: each for key, each in self._elsewhere.items() if now - each[1] < _PRESENCE_SECONDS}
            self._show()
        if now - self._told_at >= _REPEAT_SECONDS:
            self.tell()

    def tell(self, *, asking: bool = False) -> None:
        self._told_at = self._parts.timing.monotonic()
        if self._parts.store.is_shared:
            here = Here(self._table_id, self._parts.process, _ids(self._listeners), _ids(self._typing_until), asking)
            self._parts.signal(here, key=(self._table_id, asking))

    def _stop_typing(self, listeners: Collection[Listener]) -> None:
        for listener in listeners:
            del self._typing_until[listener]
        if listeners:
            self._changed()

    def _changed(self, newcomer: Listener | None = None) -> None:
        self.tell(asking=newcomer is not None and len(self._listeners) == 1)
        self._show(newcomer)

    def _show(self, newcomer: Listener | None = None) -> None:
        lapsed = self._parts.timing.monotonic() - self._parts.limits.typing_seconds
        others = self._elsewhere.values()
        present = _ids(self._listeners, (each for here, _ in others for each in here.present))
        typing = _ids(self._typing_until, (each for here, at in others if at > lapsed for each in here.typing))
        for frame, ids, before in ((PresenceFrame, present, self._present), (TypingFrame, typing, self._typing)):
            told = [each for each in self._listeners if (ids != () if each is newcomer else ids != before)]
            text = frame_text(frame(Members(ids))) if told else ""
            for listener in told:
                listener.push(text)
        self._present, self._typing = present, typing


def _ids(listeners: Iterable[Listener], others: Iterable[str] = ()) -> tuple[str, ...]:
    return tuple(sorted({*(listener.member_id for listener in listeners), *others}))
