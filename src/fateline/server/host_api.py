"""What a layer above, such as the game host, may add to the service."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field

from starlette.types import ASGIApp

from fateline.table.calls import Handler
from fateline.table.dependencies import Traces as Traces
from fateline.table.protocol.routes import Route


@dataclass(frozen=True)
class HostApi:
    routes: Mapping[Route, Handler] = field(default_factory=dict)
    authorize: Callable[[str], Awaitable[bool]] | None = None
    """Whether a bearer token is the operator's. It guards every route with the access `host`, and every mount."""
    mounts: Mapping[str, ASGIApp] = field(default_factory=dict)
    """Each gets the requests for its path and all below it, with the path unchanged."""
    traces: Traces | None = None
