"""The panel's routes and frames. They are private to Fateline's own client and language server."""

from typing import Literal

from fateline.core.canonical import Json
from fateline.desk.examination import Examination, Place, Remark
from fateline.desk.inspection import Section, Variable
from fateline.table.protocol.routes import Route
from fateline.table.protocol.values import Wire

KEY_HEADER = "Fateline-Author"
PREFIX = "/v1/desk"
SOCKET = f"{PREFIX}/realtime"


class WatchedGame(Wire, frozen=True):
    campaign_id: str
    kind_id: str
    title: str
    file: str | None
    sections: list[Section] | None
    """None if its kind has no inspector, so that the panel has only its faults and warnings."""
    examination: Examination | None


class Status(Wire, frozen=True, tag="status"):
    build: int
    """Counts the good builds. Whatever was fetched under another number is out of date."""
    faults: list[Remark]
    notes: list[str]
    games: list[WatchedGame]
    check: Literal["running", "done", "failed"]
    why_failed: str
    folder: str
    """That which holds every source, for showing files by short names."""


class Destination(Wire, frozen=True, tag="go"):
    """A line, or the name of a witness. With no `campaign_id`, it is in the game that has that line."""

    target: Place | str
    campaign_id: str | None = None


class Hello(Wire, frozen=True):
    """A socket's first frame. It sends another whenever its page is looked at."""

    key: str


class Journey(Wire, frozen=True):
    target: Place | str
    campaign_id: str | None = None
    table_id: str | None = None
    """The table to play it at, if the caller owns that and it plays that game. Otherwise one is opened."""


class Arrived(Wire, frozen=True):
    table_id: str
    session_id: str
    action_count: int
    labels: tuple[str, ...]
    note: str


class Inspection(Wire, frozen=True):
    session_id: str
    action_count: int
    section: Section
    variables: list[Variable]
    choices: dict[str, Place]
    is_current: bool
    """Whether the game is on the latest build."""


class PassageQuery(Wire, frozen=True):
    turn: int
    """Its action count."""
    passage: int | None = None
    """Its position among the turn's passages, after which comes the scene's text. None for the choice that was made."""
    paragraph: str = ""


class Places(Wire, frozen=True):
    places: list[Place]


class FileQuery(Wire, frozen=True):
    file: str


class SourceFile(Wire, frozen=True):
    lines: list[str]


class GameQuery(Wire, frozen=True):
    campaign_id: str


class Chart(Wire, frozen=True):
    chart: Json


class Show(Wire, frozen=True):
    story: str
    target: Place | str


class Shown(Wire, frozen=True):
    url: str | None


class Ticket(Wire, frozen=True):
    ticket: str


class Admission(Wire, frozen=True):
    key: str
    destination: Destination


_TABLE = f"{PREFIX}/tables/{{table}}"
SHOW = Route("show", "POST", f"{PREFIX}/show", "anyone", Shown, Show)
REDEEM = Route("redeem", "POST", f"{PREFIX}/redeem", "anyone", Admission, Ticket)
"""The one route that takes no key."""
ROUTES = (
    SHOW,
    REDEEM,
    Route("inspect", "GET", f"{_TABLE}/inspection", "spectator", Inspection),
    Route("passage", "POST", f"{_TABLE}/passage", "spectator", Places, PassageQuery, rate_limit="previews"),
    Route("source", "POST", f"{PREFIX}/source", "guest", SourceFile, FileQuery, rate_limit="previews"),
    Route("chart", "GET", f"{PREFIX}/chart", "guest", Chart, query=GameQuery),
    Route("arrive", "POST", f"{PREFIX}/arrive", "guest", Arrived, Journey),
)
