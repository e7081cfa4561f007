"""Requests generated from the OpenAPI document, well formed and not. FATELINE_FUZZ sets how many for each route."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from fateline.host.folder import HostFolder
from fateline.table.protocol.routes import ROUTES
from tests.server.local import running
from tests.server.process import Server
from tests.server.test_permissions import company, request_for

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
    is_final = route.name in ("logout", "close_table", "end_seat", "erase_me", "delete_game")
    found = company(local) if is_final else shared_company
    caller = found.guests["ai" if route.name == "take_seat" else "owner"]
    found.scene_seq = found.guests["owner"].snapshot(found.table)["sceneSeq"]
    operation, rightful = schema[route.path][route.method], request_for(route, found)
    names = {name: value for name, value in found.names.items() if f"{{{name}}}" in route.path}

    body = {} if rightful["json"] is None else {"body": rightful["json"], "media_type": "application/json"}
    check(operation.Case(path_parameters=names, query=rightful["params"], **body), caller)
    fuzz(operation, caller, {name: value for name, value in names.items() if name in ("table", "session")})


def test_nor_does_one_to_the_game_host(postgres, tmp_path, monkeypatch):
    """No destination is approved and no model is named, so no run can reach past this server."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    with Server(tmp_path, "telling-the-bees", database=postgres.new_database()) as server:
        owner = server.guest(token=HostFolder.of(server.database).owner_token())
        document = owner.get("/openapi.json")
        schema, playable = schemathesis.openapi.from_dict(document), {"mind": "random", "game": "telling-the-bees"}
        run = owner.post("/games/runs", requestId="first", maxTurns=2, **playable)["runId"]
        paths = document["paths"].keys() - {route.path for route in ROUTES}
        assert "/v1/games/runs" in paths
        for path in sorted(paths):
            for method in document["paths"][path]:
                fuzz(schema[path][method], owner, {})
                if "{run}" in path:
                    check(schema[path][method].Case(path_parameters={"run": run}), owner)
                    fuzz(schema[path][method], owner, {"run": run})
        fuzz(schema["/v1/games/runs"]["post"], owner, {}, playable | {"destination": "native", "maxTurns": 2})
        assert (server.stop(), "Traceback" in server.output) == (0, False), server.output


def fuzz(operation, caller, names, fields=None):
    """`names` and `fields` are real ones, since made-up ids would stop every request at the door."""

    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(operation.as_strategy() | operation.as_strategy(GenerationMode.NEGATIVE))
    def generated(case):
        case.path_parameters = {**case.path_parameters, **names}
        if fields and isinstance(case.body, dict):
            case.body = case.body | fields
        check(case, caller)

    generated()


def check(case, caller):
    reply = case.call(base_url=caller.url, headers={"Authorization": f"Bearer {caller.token}", "Origin": caller.url})
    case.validate_response(reply, checks=[not_a_server_error, response_schema_conformance])
