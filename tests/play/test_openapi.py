"""Requests generated from the OpenAPI document, well formed and not. FATELINE_FUZZ sets how many for each route."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from fateline.play.protocol.routes import ROUTES
from tests.play.local import running
from tests.play.test_permissions import company, request_for

EXAMPLES = int(os.environ.get("FATELINE_FUZZ", "4"))


@pytest.fixture(scope="module")
def local(engine, postgres):
    """PostgreSQL refuses more than SQLite does, such as a NUL or a number out of range."""
    with running(engine, postgres.new_database()) as started:
        yield started


@pytest.fixture(scope="module")
def schema(local):
    return schemathesis.openapi.from_dict(local.guest().get("/openapi.json"))


@pytest.fixture(scope="module")
def shared_company(local):
    return company(local)


@pytest.mark.parametrize("route", ROUTES, ids=lambda route: route.name)
def test_no_request_gets_a_500_or_an_undocumented_reply(local, schema, shared_company, route):
    found = company(local) if route.name in ("logout", "close_table", "end_seat") else shared_company
    caller = found.guests["ai" if route.name == "take_seat" else "owner"]
    found.scene_seq = found.guests["owner"].snapshot(found.table)["sceneSeq"]
    operation, rightful = schema[route.path][route.method], request_for(route, found)
    names = {name: value for name, value in found.names.items() if f"{{{name}}}" in route.path}

    def check(case):
        reply = case.call(base_url=local.url, headers={"Authorization": f"Bearer {caller.token}", "Origin": local.url})
        case.validate_response(reply, checks=[not_a_server_error, response_schema_conformance])

    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(operation.as_strategy() | operation.as_strategy(GenerationMode.NEGATIVE))
    def generated(case):
        # Made-up ids would stop every request at the door.
        case.path_parameters = {**case.path_parameters, **{k: v for k, v in names.items() if k in ("table", "session")}}
        check(case)

    body = {} if rightful["json"] is None else {"body": rightful["json"], "media_type": "application/json"}
    check(operation.Case(path_parameters=names, query=rightful["params"], **body))
    generated()
