"""What a database holds, by kind of thing and by guest."""

from sqlalchemy import Connection, LargeBinary, Table, func, select

from fateline.server.storage.guests import SqlGuests
from fateline.server.storage.pruning import IS_GUEST, is_reachable
from fateline.storage.logs import size_of
from fateline.storage.tables import archive, files, host, play, sessions
from fateline.table.protocol.values import Wire
from fateline.table.timing import iso
from fateline.table.tokens import COOKIE_SECONDS

_KINDS = {
    "content versions": (archive.epochs, archive.drafts),
    "pictures and other files": (files.files, files.file_pieces, files.game_files),
    "translations": (archive.translations,),
    "sessions": (sessions.sessions, sessions.logs, play.superseded),
    "turns": (sessions.turns,),
    "saves": (sessions.saves,),
    "profiles": (sessions.profiles,),
    "guests and AI players": (play.principals, play.credentials, play.recovery_keys),
    "tables": (play.tables, play.members, play.charges, play.seats, play.invites),
    "table entries": (play.entries,),
    "AI runs": (host.runs,),
    "AI turns": (host.ai_turns, host.ai_entries),
}
"""Each is counted by the rows of its first table."""


class Held(Wire, frozen=True):
    kind: str
    count: int
    bytes: int


class GuestUsage(Wire, frozen=True):
    """`lastVisit` is null for a guest without a cookie, such as a program."""

    id: str
    name: str
    games: int
    tables: int
    saves: int
    bytes: int
    last_visit: str | None
    reachable: bool


class Census(Wire, frozen=True):
    """`bytes` is the whole database's size. The guests who use the most come first."""

    bytes: int
    kinds: tuple[Held, ...]
    guests: tuple[GuestUsage, ...]


def census(connection: Connection, now: float) -> Census:
    kinds = []
    for kind, tables in _KINDS.items():
        counts, sizes = zip(*(_measure(connection, table) for table in tables), strict=True)
        kinds.append(Held(kind, counts[0], sum(sizes)))
    guests = sorted(_guests(connection, now), key=lambda guest: (-guest.bytes, guest.id))
    return Census(database_bytes(connection), tuple(kinds), tuple(guests))


def database_bytes(connection: Connection) -> int:
    if connection.dialect.name == "postgresql":
        return int(connection.scalar(select(func.pg_database_size(func.current_database()))))
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return int(connection.exec_driver_sql(query).scalar_one())


def _measure(connection: Connection, table: Table) -> tuple[int, int]:
    sized = (each for each in table.c if isinstance(each.type, LargeBinary) or each.type.python_type is str)
    count, *sizes = connection.execute(select(func.count(), *(func.sum(size_of(connection, c)) for c in sized))).one()
    return count, sum(int(size or 0) for size in sizes)


def _guests(connection: Connection, now: float) -> list[GuestUsage]:
    people, cookies = play.principals.c, play.credentials.c
    expiry = select(func.max(cookies.expires_at)).where(cookies.principal_id == people.principal_id).scalar_subquery()
    query = select(people.principal_id, people.name, expiry, is_reachable(people.principal_id, now)).where(IS_GUEST)
    found = []
    for guest_id, name, expires_at, reachable in connection.execute(query).all():
        if usage := SqlGuests(connection).usage(guest_id):
            visit = expires_at and iso(expires_at - COOKIE_SECONDS)
            counts = usage.games, usage.tables, usage.saves, usage.bytes
            found.append(GuestUsage(guest_id, name, *counts, visit, bool(reachable)))
    return found
