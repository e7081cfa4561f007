"""A table as its members see it: the snapshot, and the entries of its log."""

from typing import Any, Literal

from msgspec import UNSET, UnsetType

from fateline.core.results import Achievement, Action, Message, Status
from fateline.core.text import Passage
from fateline.table.protocol.values import Role, Wire


class View(Wire, frozen=True):
    game_id: str
    status: Status
    kind_view: Any


class Scene(Wire, frozen=True):
    game_id: str
    status: Status
    body: Passage
    actions: tuple[Action, ...]
    view: View


class Person(Wire, frozen=True):
    id: str
    name: str


class Member(Person, frozen=True):
    """`runs` are an AI's live seats."""

    role: Role
    runs: tuple[str, ...]


class Settings(Wire, frozen=True):
    allow_preview: bool
    debug_for_players: bool


class Clock(Wire, frozen=True):
    """The table's shared clock. The page that holds `clockId` posts `speed` ticks a second; 0 is paused."""

    speed: int
    driver_id: str | None
    clock_id: str | None


PAUSED = Clock(0, None, None)


class Snapshot(Wire, frozen=True):
    """The whole table at one moment. Of two snapshots, the one with the greater `stamp` is the newer.

    `passages` and `messages` are the last turn's, and `achievements` are all that this game has earned.
    `actionCount` counts the entries in the game's log, where an update is one too, and `moveCount` only its moves.
    `files` has the URL of each picture, sound or stylesheet that the snapshot names, unless the game lacks it.
    """

    table_id: str
    stamp: int
    scene_seq: int
    session_id: str
    campaign_id: str
    kind_id: str
    scene: Scene
    passages: tuple[Passage, ...]
    messages: tuple[Message, ...]
    achievements: tuple[Achievement, ...]
    action_count: int
    undo_at: int | None
    sealed: bool
    members: tuple[Member, ...]
    settings: Settings
    clock: Clock
    closed: bool
    move_count: int = 0
    files: dict[str, str] | UnsetType = UNSET


class Event(Wire, frozen=True, tag_field="kind"):
    pass


class Said(Event, frozen=True, tag="chat"):
    body: str
    client_id: str


class Acted(Event, frozen=True, tag="action"):
    """`label` is in the language of the member who acted. `playedOn` is the `sceneSeq` that the move replaced."""

    action_id: str
    label: str
    action_count: int
    played_on: int | None = None


class MemberChanged(Event, frozen=True, tag="member"):
    change: Literal["joined", "left", "removed", "role", "renamed"]
    member: Member


class SessionChanged(Event, frozen=True, tag="session"):
    """`update` keeps the session and moves it to newer content. Every other cause starts another session."""

    cause: Literal["start", "load", "branch", "restart", "rebuild", "update"]
    session_id: str


class SettingsChanged(Event, frozen=True, tag="settings"):
    settings: Settings


class Closed(Event, frozen=True, tag="closed"):
    pass


AnyEvent = Said | Acted | MemberChanged | SessionChanged | SettingsChanged | Closed


class Entry(Wire, frozen=True):
    """A line of a table's log. `seq` runs from 1 without a gap. The server sets `author`, to null for itself."""

    seq: int
    at: str
    author: Person | None
    event: AnyEvent


class WatchNotice(Wire, frozen=True):
    """How a game followed a build under `fateline serve --watch`. It is `faulty` if the game could not."""

    message: str
    faulty: bool
