"""Sinks for the records of `Sessions(record_sink=...)`. Each also serves as an `Engine(emitter=...)`."""

from fateline.core.events import Emitter, Event
from fateline.observability.sinks import JsonLinesSink, LoggingSink, OpenTelemetrySink
from fateline.sessions.event_records import Record, RecordSink

__all__ = ["Emitter", "Event", "JsonLinesSink", "LoggingSink", "OpenTelemetrySink", "Record", "RecordSink"]
