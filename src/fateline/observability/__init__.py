"""Sinks for the records of `Sessions(record_sink=...)`. Each also serves as an `Engine(emitter=...)`."""

from fateline.observability.sinks import JsonLinesSink, LoggingSink, OpenTelemetrySink

__all__ = ["JsonLinesSink", "LoggingSink", "OpenTelemetrySink"]
