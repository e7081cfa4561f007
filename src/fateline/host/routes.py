"""The host's HTTP routes. The server checks the owner's token before calling any of them."""

from collections.abc import Awaitable, Callable
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from fateline.extensions import Caller, RouteRequest
from fateline.host.election import HostElection
from fateline.host.game_host import GameHost
from fateline.host.records import (
    ExtensionCatalog,
    NewRun,
    Run,
    Runs,
    RunsQuery,
    StartedRun,
    StoppedRun,
    Turns,
    TurnsQuery,
)
from fateline.host.refusals import translated
from fateline.host.traces import StoredTraces
from fateline.server.host_api import HostApi
from fateline.server.requests import read_body
from fateline.table.calls import Call, Handler
from fateline.table.inputs import page_size
from fateline.table.protocol import problems
from fateline.table.protocol.replies import Done
from fateline.table.protocol.requests import Nothing
from fateline.table.protocol.routes import Route
from fateline.table.protocol.values import Limits

_RUNS, _EXTENSIONS = "/v1/games/runs", "/v1/games/extensions"
_RUN = f"{_RUNS}/{{run}}"
_DEFAULT_PAGE, _LONGEST_PAGE = 50, 200

Answer = Callable[[GameHost, Call], Awaitable[Any]]


def hosted(election: HostElection) -> HostApi:
    traces = StoredTraces(election.deps.database)

    async def list_turns(host: GameHost, call: Call) -> Turns:
        run = await host.run(call.params["run"])
        found = await traces.of_run(run.run_id, call.query.after, _DEFAULT_PAGE + 1)
        return Turns(tuple(found[:_DEFAULT_PAGE]), len(found) > _DEFAULT_PAGE)

    answers: dict[Route, Answer] = {
        Route("start_run", "POST", _RUNS, "host", StartedRun, NewRun): lambda host, call: host.start(call.body),
        Route("list_runs", "GET", _RUNS, "host", Runs, query=RunsQuery): _list_runs,
        Route("get_run", "GET", _RUN, "host", Run): _on_run(GameHost.run),
        Route("list_run_turns", "GET", f"{_RUN}/turns", "host", Turns, query=TurnsQuery): list_turns,
        Route("stop_run", "POST", f"{_RUN}/stop", "host", StoppedRun, Nothing): _on_run(GameHost.stop),
        Route("recover_run", "POST", f"{_RUN}/recover", "host", Run, Nothing): _on_run(GameHost.recover),
        Route("list_extensions", "GET", _EXTENSIONS, "host", ExtensionCatalog): lambda host, _: host.catalog(),
        Route("remove_extension", "DELETE", f"{_EXTENSIONS}/{{extension}}", "host", Done): _remove,
    }

    def handler(answer: Answer) -> Handler:
        async def handle(call: Call) -> Any:
            with translated(election.redactor):
                return await answer(election.host, call)

        return handle

    async def authorize(token: str) -> bool:
        return election.deps.folder.is_owner(token)

    async def tools(scope: Scope, receive: Receive, send: Send) -> None:
        host = election.host
        if scope["method"] != "POST":  # No notifications are sent, so there is no stream to GET.
            raise problems.refusal("method_not_allowed")
        from fateline.host.tool_server import serve_tools

        await serve_tools(host, scope, receive, send)

    async def extension_route(scope: Scope, receive: Receive, send: Send) -> None:
        with translated(election.redactor):
            response = await _extension_response(election.host, Request(scope, receive))
        await response(scope, receive, send)

    routes = {route: handler(answer) for route, answer in answers.items()}
    return HostApi(routes, authorize, {"/v1/games/mcp": tools, "/v1/games/ext": extension_route}, traces)


async def _list_runs(host: GameHost, call: Call) -> Runs:
    limit = page_size(call.query.limit, _DEFAULT_PAGE, _LONGEST_PAGE)
    found = await host.leases.runs(call.query.before, limit + 1, held=call.query.held)
    return Runs(tuple(found[:limit]), len(found) > limit)


def _on_run(method: Callable[[GameHost, str], Awaitable[Run]]) -> Answer:
    return lambda host, call: method(host, call.params["run"])


async def _remove(host: GameHost, call: Call) -> Done:
    await host.remove(call.params["extension"])
    return Done()


async def _extension_response(host: GameHost, request: Request) -> Response:
    path, method = request.scope["path"], request.scope["method"]
    loaded = await host.extensions.once_loaded(path.removeprefix("/v1/games/ext/").partition("/")[0])
    if loaded is None or path not in loaded.entry.projection.paths:
        raise problems.refusal("not_found")
    query, body = dict(request.query_params), await read_body(request, Any, Limits().body_bytes)
    status, answer = await loaded.serve(RouteRequest(method, path, query, body, Caller(is_owner=True)))
    headers = {"cache-control": "no-store"}
    if status in (204, 205):
        return Response(None, status, headers)
    return JSONResponse(host.redactor.data(answer), status, headers)
