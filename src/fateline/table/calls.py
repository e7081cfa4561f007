"""A request as a handler sees it: authenticated, permitted and decoded, whichever transport brought it."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any

from fateline.table.access import require
from fateline.table.dependencies import Dependencies
from fateline.table.live_table import LiveTable
from fateline.table.live_tables import LiveTables
from fateline.table.protocol.problems import refusal
from fateline.table.protocol.routes import Route
from fateline.table.protocol.table import Member, Person
from fateline.table.store.records import Credential, Principal, TableRecord


@dataclass(slots=True)
class Call:
    deps: Dependencies
    live_tables: LiveTables
    route: Route
    params: Mapping[str, str]
    credential: Credential | None = None
    known_table: TableRecord | None = None
    cookie: str | None = None
    """The request's cookie, if that is its credential."""
    is_from_this_site: bool = False
    believed_guest: str | None = None
    """Who the page believes that it is."""
    space_left: int | None = None
    """The bytes that the caller may still store, for a request that adds a session or a save."""
    body: Any = None
    query: Any = None
    new_cookie: str | None = None
    """What a handler wants the cookie set to. The empty text removes it."""

    @property
    def locale(self) -> str | None:
        return getattr(self.query, "locale", None)

    @property
    def principal(self) -> Principal:
        if self.credential is None:
            raise refusal("unauthenticated")
        return self.credential.principal

    @property
    def table(self) -> TableRecord:
        """The table in the path, as it was when the request arrived."""
        if self.known_table is None:
            raise refusal("not_found")
        return self.known_table

    @property
    def author(self) -> Person:
        """The caller, named as at the table: a socket's credential still has the name from before a rename."""
        known = self.table.member(self.principal.id) or self.principal
        return Person(known.id, known.name)

    def member_at(self, table: TableRecord) -> Member:
        member = table.member(self.principal.id)
        if member is None:
            raise refusal("not_found")
        return member

    def check(self, table: TableRecord) -> None:
        """Refuse unless the caller may change the table as it is now."""
        require(self.route.access, self.principal, table, self.params)
        if table.closed:
            raise refusal("table_closed")

    def locked_table(self) -> AbstractAsyncContextManager[LiveTable]:
        return self.live_tables.locked(self.table)


Handler = Callable[[Call], Awaitable[Any]]
