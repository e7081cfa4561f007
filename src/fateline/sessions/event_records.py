"""Event records: engine events with a time, a trace id and the session that they belong to."""

import secrets
from collections.abc import Mapping
from typing import Any, Protocol

import msgspec

from fateline.core.events import Event
from fateline.sessions.ports import Clock


class Record(Event, frozen=True, kw_only=True):
    """All records of one operation share a `trace_id` and a `span_id`, in W3C Trace Context's form."""

    emitted_at: str
    trace_id: str
    span_id: str
    attempt: int
    operation: str
    session_id: str | None = None
    experiments: dict[str, str] | None = None


class RecordSink(Protocol):
    """The port that receives records. Whatever it raises is ignored."""

    def write(self, record: Record) -> None: ...


class RecordEmitter:
    """Turns the events of one operation into records, and writes them to a sink."""

    def __init__(
        self,
        sink: RecordSink,
        clock: Clock,
        experiments: Mapping[str, str] | None,
        operation: str,
        session_id: str | None,
        attempt: int,
    ) -> None:
        self._sink = sink
        self._clock = clock
        self._experiments = experiments
        self._common_fields: dict[str, Any] = {"operation": operation, "session_id": session_id, "attempt": attempt}
        self._common_fields |= {"trace_id": secrets.token_hex(16), "span_id": secrets.token_hex(8)}

    def emit(self, event: Event) -> None:
        experiments = dict(self._experiments) if self._experiments else None
        fields = msgspec.structs.asdict(event) | self._common_fields
        self._sink.write(Record(**fields, emitted_at=self._clock.now(), experiments=experiments))
