import json
import logging

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

import fateline
from fateline.observability import JsonLinesSink, LoggingSink, OpenTelemetrySink
from tests.sessions.support import serialized, started
from tests.support import Recorder, engine_of, harbour

pytestmark = pytest.mark.anyio


def watched(sink, **ports):
    return fateline.Sessions(engine_of(harbour()), record_sink=sink, **ports)


async def test_records_are_stamped_by_operation_and_a_preview_leaves_none():
    sessions = watched(records := Recorder(), experiments={"fare": "cheap"})
    session_id = await started(sessions)
    await sessions.submit_action(session_id, "sail")
    await sessions.preview_action(session_id, "wander")
    await sessions.submit_action(session_id, "work")
    stamps = dict.fromkeys((record.operation, record.attempt, record.trace_id) for record in records)
    assert [stamp[:2] for stamp in stamps] == [("create_session", 0), ("submit_action", 1), ("submit_action", 2)]
    assert len({stamp[2] for stamp in stamps}) == 3
    assert all((record.session_id, record.experiments) == (session_id, {"fare": "cheap"}) for record in records)


async def test_a_sink_that_raises_changes_nothing():
    class Broken:
        def write(self, record):
            raise RuntimeError

    games = {
        await serialized(each, await started(each, "wander", "work", "sail"))
        for each in (watched(None), watched(Broken()))
    }
    assert len(games) == 1


async def test_json_lines_are_appended_whole_whatever_a_caller_sends(tmp_path):
    for _ in range(2):
        with JsonLinesSink(tmp_path / "trace.jsonl") as sink:
            sessions = watched(sink)
            await sessions.submit_action(await started(sessions), 'two\nlines"\ud800')
    lines = [json.loads(line) for line in (tmp_path / "trace.jsonl").read_text(encoding="utf-8").splitlines()]
    assert [line["reason"] for line in lines if line["name"].endswith("rejected")] == ["unknown_action"] * 4
    assert {"emittedAt", "traceId", "spanId", "attempt", "sessionId", "gameId", "seq", "ordinal"} < set(lines[0])


async def test_the_logging_sink_logs_at_each_events_severity(caplog):
    with caplog.at_level(logging.INFO, "fateline"):
        await started(watched(LoggingSink()), "work")
    names = [record.fateline["name"] for record in caplog.records]
    assert names == ["core.game.created", "kind.story-graph.achievement.unlocked", "core.action.accepted"]


async def test_spans_join_the_hosts_trace_or_else_their_operations():
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    sessions = watched(OpenTelemetrySink(provider))
    session_id = await started(sessions)
    with provider.get_tracer("host").start_as_current_span("request") as request:
        await sessions.submit_action(session_id, "work")
    spans = {span.name: span for span in exporter.get_finished_spans()}
    created, accepted = spans["core.game.created"], spans["core.action.accepted"]
    assert created.context.trace_id == int(created.attributes["fateline.traceId"], 16)
    assert (accepted.parent.span_id, accepted.attributes["fateline.data.actionId"]) == (request.context.span_id, "work")
