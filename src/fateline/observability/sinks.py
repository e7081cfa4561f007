"""Where events can go: a file, the `logging` module, or OpenTelemetry."""

import logging
import os
from abc import ABC, abstractmethod
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self

from fateline.core.canonical import Scalar
from fateline.core.events import Event
from fateline.core.results import to_wire, wire_bytes
from fateline.sessions.event_records import Record

if TYPE_CHECKING:
    from opentelemetry.trace import TracerProvider

_LEVELS = {"trace": 5, "debug": logging.DEBUG, "info": logging.INFO, "warn": logging.WARNING, "error": logging.ERROR}


class _Sink(ABC):
    @abstractmethod
    def write(self, record: Event) -> None: ...

    def emit(self, event: Event) -> None:
        self.write(event)


class JsonLinesSink(_Sink):
    """Appends one JSON object a line to a file."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        # Unbuffered, so that each line is one write: it survives a crash and never mixes with another process's.
        self._file = Path(path).open("ab", buffering=0)  # noqa: SIM115

    def write(self, record: Event) -> None:
        self._file.write(wire_bytes(record) + b"\n")

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class LoggingSink(_Sink):
    """Logs each record at its own severity (`trace` is level 5), with its fields in the log record's `fateline`."""

    def __init__(self, logger: logging.Logger | None = None) -> None:
        self._logger = logger or logging.getLogger("fateline")

    def write(self, record: Event) -> None:
        level = _LEVELS[record.severity]
        if self._logger.isEnabledFor(level):
            self._logger.log(
                level, "%s %s", record.name, wire_bytes(record).decode(), extra={"fateline": to_wire(record)}
            )


class OpenTelemetrySink(_Sink):
    """Makes each record a span. Needs the `otel` extra.

    The spans are children of the host's current span, or else of the operation's own trace.
    """

    def __init__(self, tracer_provider: "TracerProvider | None" = None) -> None:
        from opentelemetry import trace

        self._tracer = trace.get_tracer("fateline", tracer_provider=tracer_provider)

    def write(self, record: Event) -> None:
        from opentelemetry import trace

        parent, time = None, None
        if isinstance(record, Record):
            time = round(datetime.fromisoformat(record.emitted_at).timestamp() * 1e6) * 1000
            if not trace.get_current_span().get_span_context().is_valid:
                sampled = trace.TraceFlags(trace.TraceFlags.SAMPLED)
                own = trace.SpanContext(int(record.trace_id, 16), int(record.span_id, 16), False, sampled)
                parent = trace.set_span_in_context(trace.NonRecordingSpan(own))
        span = self._tracer.start_span(record.name, parent, attributes=_attributes(record), start_time=time)
        if record.severity == "error":
            span.set_status(trace.StatusCode.ERROR, record.reason)
        span.end(time)


def _attributes(record: Event) -> dict[str, Scalar]:
    attributes: dict[str, Scalar] = {}
    for name, value in to_wire(record).items():
        if isinstance(value, dict):
            attributes |= {f"fateline.{name}.{key}": item for key, item in value.items()}
        else:
            attributes[f"fateline.{name}"] = value
    return attributes
