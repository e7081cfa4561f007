"""What the game host adds to the server."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field

from starlette.types import ASGIApp

from fateline.table.calls import Handler
from fateline.table.dependencies import Traces
from fateline.table.protocol.problems import refusal
from fateline.table.protocol.routes import Route


@dataclass(frozen=True)
class HostApi:
    routes: Mapping[Route, Handler] = field(default_factory=dict)
    authorize: Callable[[str], Awaitable[bool]] | None = None
    """Whether a bearer token is the operator's. It guards every route with the access `host`, and every mount."""
    mounts: Mapping[str, ASGIApp] = field(default_factory=dict)
    """Each application gets the requests for its path and all below it, with the path unchanged."""
    traces: Traces | None = None

    async def require_operator(self, token: str | None) -> None:
        if not (token and self.authorize and await self.authorize(token)):
            raise refusal("unauthenticated")
