"""The panel's routes and frames. They are private to Fateline's own client and language server."""

from typing import Literal

from fateline.core.canonical import Json
from fateline.core.findings import Finding
from fateline.desk.examination import Examination, Place
from fateline.desk.inspection import Section, Variable
from fateline.table.protocol.routes import Route
from fateline.table.protocol.values import Wire

KEY_HEADER = "Fateline-Author"
PREFIX = "/v1/desk"
SOCKET = f"{PREFIX}/realtime"
Check = Literal["running", "done", "failed"]


class WatchedGame(Wire, frozen=True):
    campaign_id: str
    kind_id: str
    title: str
    files: list[str]
    """Its sources, the main one first."""
    sections: list[Section] | None
    """None if its kind has no inspector, so that the panel has only its faults and warnings."""
    examination: Examination | None


class Fault(Wire, frozen=True):
    finding: Finding
    text: str | None
    """The line that it is on, as that is now."""


class Status(Wire, frozen=True, tag="status"):
    build: int
    """Counts the good builds. Whatever was fetched under another number is out of date."""
    faults: list[Fault]
    notes: list[str]
    games: list[WatchedGame]
    check: Check
    why_failed: str
    folder: str
    """That which holds every source, for showing files by short names."""


class Destination(Wire, frozen=True, tag="go"):
    """Where an editor asks to play from: a line, or the name of a witness."""

    target: Place | str
    campaign_id: str | None
    """None if the story has never built."""


class Hello(Wire, frozen=True):
    """A socket's first frame. It sends another whenever its page is looked at."""

    key: str


class Journey(Wire, frozen=True):
    target: Place | str


class Arrived(Wire, frozen=True):
    session_id: str
    scene_seq: int
    labels: tuple[str, ...]
    note: str
    is_kept: bool
    """Whether the game that it replaced is among the saves."""


class Inspection(Wire, frozen=True):
    session_id: str
    action_count: int
    section: Section
    variables: list[Variable]
    is_current: bool
    """Whether the game is on the latest build."""


class PassageQuery(Wire, frozen=True):
    turn: int
    """Its action count."""
    passage: int | None = None
    """Its position among the turn's passages, after which comes the scene's text. None for the choice that was made."""
    paragraph: str = ""


class ChoiceQuery(Wire, frozen=True):
    action_id: str


class Places(Wire, frozen=True):
    places: list[Place]
    """Every line that it is made of, the first first."""


class FileQuery(Wire, frozen=True):
    file: str


class SourceFile(Wire, frozen=True):
    file: str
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
    Route("choice", "POST", f"{_TABLE}/choice", "spectator", Places, ChoiceQuery, rate_limit="previews"),
    Route("source", "POST", f"{PREFIX}/source", "guest", SourceFile, FileQuery, rate_limit="previews"),
    Route("chart", "GET", f"{PREFIX}/chart", "guest", Chart, query=GameQuery),
    Route("arrive", "POST", f"{_TABLE}/arrive", "owner", Arrived, Journey),
)
