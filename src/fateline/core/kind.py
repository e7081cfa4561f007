"""The interface between the core and a kind of game.

A `Kind` turns one campaign's content into `Rules`, once. The rules then play every game of that campaign.
A kind state is a value: once returned it is never changed, it pickles, and it refers to content by id only.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, TypeVar

import msgspec

from fateline.core.canonical import Json, Trail
from fateline.core.events import Events, Severity
from fateline.core.findings import Report
from fateline.core.layouts import LayoutStep
from fateline.core.loaded_dice import stream_of
from fateline.core.reasons import GameError
from fateline.core.results import Action, Change, Message, Move, Outcome, Params, Verdict
from fateline.core.rng import Rng
from fateline.core.state import EpochEntry, Log
from fateline.core.text import Line, Passage, Texts
from fateline.core.translatable import Translatable

if TYPE_CHECKING:
    from fateline.core.scene import Scene

S = TypeVar("S")

CONTENT: Trail = ("campaign", "content")
MIGRATION: Trail = ("campaign", "migration")


class Context:
    """What the engine gives a kind's rules to resolve one action.

    `seq` is the length of the log before this action. `events` is None when nobody listens, so guard with
    `if ctx.events:` and no event is built. `noted` are the variables that translations choose by, which may change a
    step's lines and nothing else.
    """

    __slots__ = ("_key", "_rng", "events", "noted", "seed", "seq")

    def __init__(
        self, seed: str, seq: int, events: Events | None = None, key: str | None = None, noted: Sequence[str] = ()
    ) -> None:
        self.noted = noted
        self.seed = seed
        self.seq = seq
        self.events = events
        self._key = key
        self._rng: Rng | None = None

    @property
    def rng(self) -> Rng:
        """This resolution's own stream, derived on first use: `action:<seq>`, or `system:start:0` at creation."""
        if self._rng is None:
            self._rng = self.stream(self._key or f"action:{self.seq}")
        return self._rng

    def stream(self, key: str) -> Rng:
        """A fresh handle at the start of the named stream, such as `tick:12:incidents`."""
        if self.events:
            self.events.core("rng.stream.derived", streamId=key)
        return stream_of(self.seed, key)


class Step(msgspec.Struct, Generic[S], frozen=True):
    """An accepted action, or a game's opening. `lines` is the text to show before the new scene."""

    state: S
    ended: bool = False
    changes: Sequence[Change] = ()
    messages: Sequence[Message] = ()
    lines: Sequence[Line] = ()
    label: Line | None = None
    """The action's label, if that was filled in from the state, so that a transcript has it in any language."""


class Rejected(msgspec.Struct, frozen=True):
    """A refused action. The engine turns it into an error and one visible message.

    The key defaults to `<kind id>.reason.<code>` where the kind declares the code, else `core.reason.<code>`.
    `path` names the parameter at fault, if one is.
    """

    code: str
    message_key: str | None = None
    params: Params | None = None
    path: str | None = None


def refuse_undeclared(params: Params, declared: Collection[str]) -> Rejected | None:
    return next((Rejected("unexpected_params", path=name) for name in params if name not in declared), None)


class Past(Protocol):
    """The epochs that a game was played on. Both methods raise `GameError` if one is not available."""

    def first_rules(self) -> "Rules[Any]": ...

    def crossed(self, entry: EpochEntry, state: Any) -> "tuple[Rules[Any], Any]":
        """The rules and the kind's state after an entry of the log."""


class History(msgspec.Struct, frozen=True):
    """How a game that meets an update came to be where it is. Reading `log` may cost a trip to storage."""

    seed: str
    log: Log
    is_logged: bool = True
    """Whether the update will be the log's next entry."""
    stored: Json = None
    """The encoded state, before any migration."""
    versions: tuple[str, ...] = ()
    """The names of the version that it leaves."""
    past: Past | None = None
    outline: Json = None
    """What `Rules.outline` gave, if the game comes from a save without its epoch."""


class AchievementKeys(msgspec.Struct, frozen=True):
    name_key: str
    description_key: str
    hidden: bool = False


class Rules(ABC, Generic[S]):
    """One campaign, compiled. Content that passed validation must never make it raise during play."""

    description_key: str | None = None
    achievements: Mapping[str, AchievementKeys] = {}
    terminal_ids: Collection[str] | None = None
    """The endings that the campaign declares, for catalog progress. None where the kind fixes them."""
    adopts_any_version = False
    """Whether `adopt` may be given a state of another authored version, when that epoch is not available."""
    keeps_history = False
    """Whether a game whose epoch is missing may count as played on this one, if its log leads to its state here."""
    unmigrated_code = "save_requires_migration"
    """Why a save of another authored version is refused, when no migration starts from that version."""
    labels_moves = False
    """Whether each step has a `label` and every action's text is the kind's own, so that no turn need keep its menu."""
    profile: "ProfileData | None" = None
    """Folds a profile in place of the kind's own, where that takes knowing the content."""
    possible_moves: Sequence[Move] = ()
    """Every move that a game can offer: the actions of the default Gymnasium encoding, which alone needs them.

    A move without params stands for the first move on offer with its action id.
    """

    @abstractmethod
    def start(self, ctx: Context, profile_data: Json) -> Step[S] | Rejected:
        """A new game. `profile_data` is the kind's part of the player's profile, or None."""

    @abstractmethod
    def advance(self, state: S, action_id: str, params: Params | None, ctx: Context) -> Step[S] | Rejected:
        """Resolve one action of an active game. `params` is flat and belongs to the log: do not change it."""

    @abstractmethod
    def body(self, state: S) -> Line:
        """The text of the current scene."""

    @abstractmethod
    def actions(self, state: S, texts: Texts) -> tuple[Action, ...]:
        """What is on offer; nothing once the game has ended."""

    @abstractmethod
    def project(self, state: S, texts: Texts) -> Any:
        """What a player may know, as `Model`s: immutable or freshly built, each key with its text beside it.

        A field at its default is left off the wire, so give none to a field that a generic screen should always show.
        """

    @abstractmethod
    def outcome(self, state: S) -> Outcome: ...

    @abstractmethod
    def verdict(self, state: S) -> Verdict | None:
        """How the game went; None while it goes on."""

    @abstractmethod
    def unlocked(self, state: S) -> Sequence[str]:
        """The achievements earned in this game, in the order they were. The sequence only grows."""

    @abstractmethod
    def encode(self, state: S) -> Json:
        """The state as anything msgspec can write as JSON, without floats. The engine only reads the result."""

    @abstractmethod
    def decode(self, data: Json) -> S:
        """The state that plain JSON data holds. Raises `GameError("invalid_state", why)` if it can't be run."""

    @property
    def translatable(self) -> Translatable:
        return Translatable()

    def render(self, line: Line, texts: Texts) -> Passage:
        return Passage(line.key, texts.render(line.key, line.args), line.tags)

    def migrate(self, data: Json, from_version: str) -> Json | None:
        """Convert an encoded state of another version; None if no migration applies to that version.

        `data` is a private copy. Raises `GameError("migration_failed", why)`.
        """
        return None

    def adopt(self, data: Json, previous: "Rules[Any] | None", history: History) -> Json:
        """Fit an encoded, already migrated state to this content. `previous` are its old rules, if available.

        `data` is a private copy. Raises `core.epochs.Pinned` to keep the game where it is. The log keeps the result, so
        a replay does not call this, and it may judge differently in a later release.
        """
        raise GameError("content_not_adoptable")

    def whereabouts(self, state: S) -> Hashable:
        """Where a game stands, as far as that can free one that is pinned."""
        return None

    def prepare(self, previous: "Rules[Any]") -> None:
        """Called as this epoch replaces one that is being played, for work that all their adoptions would share."""
        return

    def outline(self, state: S) -> Json:
        """What a save keeps of this content, for `adopt` to judge it by where this epoch is not available."""
        return None

    def carry(self, data: Json, previous: "Rules[Any]") -> Json | None:
        """The mechanical part of an adoption, which the log leaves out and a replay repeats. It must never change.

        `data` is a private copy. With None, or a `GameError`, the log holds all of the difference.
        """
        return None

    def current_achievement_id(self, achievement_id: str) -> str:
        """The id, after any renames, of an achievement that a profile earned on an earlier epoch."""
        return achievement_id

    def brief(self, scene_text: str) -> str:
        """What a list of games shows of a scene's text."""
        return scene_text

    def current_terminal_id(self, terminal_id: str) -> str:
        """The id, after any renames, of an ending that a profile reached on an earlier epoch."""
        return terminal_id

    def profile_data(self, state: S) -> Json:
        """The profile data that this game started with, so that a replay can start with it too."""
        return None

    def declared_params(self, action_id: str) -> Collection[str]:
        """The params that can affect this action."""
        return ()

    def refuse_new_params(self, action_id: str, params: Params) -> Rejected | None:
        """Why a new move may not have params that `advance` accepts, as it must for the logs that hold them."""
        return None

    def elapsed(self, state: S) -> int:
        """The steps of work behind a state, beyond one for each move. Checkpoints are spaced by both together."""
        return 0

    def is_long(self, state: S, action_id: str, params: Mapping[str, object] | None) -> bool:
        """Whether this action is slow enough to run outside the event loop. The params are not checked yet."""
        return False


class ProfileData(Protocol):
    """A kind's own part of a profile, carried from game to game."""

    version: int

    def upgrade(self, data: Json, from_version: int) -> Json | None:
        """Data of another version as this one; None if it cannot be read."""

    def fold(self, data: Json, campaign_id: str, changes: Sequence[Change]) -> Json:
        """The data after these changes. `data` (None at first) is not changed. Folding twice equals folding once."""

    def merged(self, data: Json, other: Json) -> Json:
        """The progress of two profiles that turn out to be one player's."""

    def is_touched_by(self, changes: Sequence[Change]) -> bool:
        """Whether `fold` could change anything, so that most moves need not read the profile."""


class CampaignSource(msgspec.Struct, frozen=True):
    """What a kind compiles. `content` sits at the trail `CONTENT`, and `migration` at `MIGRATION`."""

    id: str
    version: str
    format_version: int
    content: Json
    migration: Json
    strings: Mapping[str, str]
    """Every key that resolves: the campaign's own, the kind's and the core's."""


class ForeignFormat(msgspec.Struct, frozen=True):
    """Another tool's sort of file. Any one of the last three fields is enough to know it by."""

    advice: str
    """What the file is, and what to give Fateline instead."""
    suffixes: tuple[str, ...] = ()
    opening: str | None = None
    """A regular expression for the start of its text."""
    key: str | None = None
    """A key at the root of its JSON."""


class Kind(ABC):
    """The one description of a kind of game. Every command imports it, so it imports its rules only on first use.

    The parts are what the shared packages are handed. Each is `"module:name"`, which `content.kinds.load_part` imports
    when it is needed, or None for the generic default. The web screen is the folder `web` in the kind's package.
    """

    id: ClassVar[str]
    """What documents, saves and clients know it by."""
    name: ClassVar[str]
    """What an author writes after `kind:` and `--kind`."""
    label: ClassVar[str]
    """What lists of games call it."""
    genre: ClassVar[str] = ""
    """Its games in a few words, in the plural, for the MCP server to introduce them."""
    move_help: ClassVar[str] = ""
    """Tells an MCP client which actions and params to send, where the scene alone does not."""
    instructions: ClassVar[str] = ""
    """How to play and win, as a paragraph of Markdown, for the language models that the game host runs."""
    version: ClassVar[str]
    """The version of the state's layout."""
    layouts: ClassVar[Sequence[LayoutStep]] = ()
    """The steps from its earlier versions, oldest first."""
    formats: ClassVar[Collection[int]] = (2,)
    """The `formatVersion`s of portable documents that it reads."""
    reasons: ClassVar[Mapping[str, str]] = {}
    """The message for each of its own codes: rejections, audit reasons and findings."""
    strings: ClassVar[Mapping[str, str]] = {}
    """Any other text that the kind supplies, by full key."""
    events: ClassVar[Mapping[str, Severity]] = {}
    """The events it emits, named without the `kind.<id>.` in front."""
    clock_action: ClassVar[str | None] = None
    """The action that a table's clock submits, with the parameter `ticks`. None if only players move."""
    safe_previews: ClassVar[Collection[str]] = ()
    """The actions that draw nothing at random, which may be previewed even at a table that forbids previews."""
    independent_actions: ClassVar[Collection[str]] = ()
    """The actions whose params say all that they mean, so that at a table they do not make one another stale."""
    libraries: ClassVar[Sequence[str]] = ()
    """The packages that its rules need beyond the core's, for an export to ship."""

    yaml: ClassVar[str | None] = None
    """An `authoring.yaml_format.YamlFormat`. Without one, its games are written as portable documents."""
    languages: ClassVar[Mapping[str, str]] = {}
    """For each other source language, by file suffix, a function from a path to an `authoring.source.BuiltDocument`."""
    included_files: ClassVar[Mapping[str, str]] = {}
    """By file suffix, a function from a source's path to the real paths of its parts, which are not games."""
    editors: ClassVar[Mapping[str, str]] = {}
    """By file suffix, a `desk.language.Language`. Without one, an editor gets no help with its sources."""
    foreign_formats: ClassVar[Sequence[ForeignFormat]] = ()
    """Files that an author may mistake for its sources. They are refused with advice."""
    modules: ClassVar[str | None] = None
    """A `content.modules.Modules`. Without one, its games include no others."""
    differ: ClassVar[str | None] = None
    """A subclass of `authoring.diffing.differ.Differ`. Without one, `diff` tries an update on sample games."""
    extractor: ClassVar[str | None] = None
    """A subclass of `authoring.translating.extraction.Extractor`. Without one, translators get each text by its key."""
    inspector: ClassVar[str | None] = None
    """Makes a `desk.inspection.Inspector`. Without one, the author's panel has only build faults and warnings."""
    retracer: ClassVar[str | None] = None
    """A `replay.retracing.Retracer`. Without one, `--watch` replays the moves that an edited game still accepts."""
    agents: ClassVar[str | None] = None
    """An `agents.support.AgentSupport`. Without one, automatic players choose among `moves`, and read the raw view."""
    terminal: ClassVar[str | None] = None
    """A `terminal.app.Screen`. Without one, the terminal lists its actions, and prints its view on request."""

    @property
    def package(self) -> str:
        """`fateline.kinds.<folder>`, wherever in that folder the class is defined."""
        return ".".join(type(self).__module__.split(".")[:3])

    @property
    @abstractmethod
    def view(self) -> str:
        """The type that `Rules.project` returns, as `"module:name"`. A view that arrives as JSON is decoded into it."""

    @property
    def profile(self) -> ProfileData | None:
        return None

    @abstractmethod
    def compile(self, source: CampaignSource, report: Report) -> Rules[Any] | None:
        """Report every Tier 1 and Tier 2 finding, and return the rules unless there was an error."""

    @abstractmethod
    def moves(self, scene: "Scene") -> Sequence[Move]:
        """Concrete moves worth trying, from the projection alone. While a game is active, one is accepted."""

    def validate_source(self, document: Mapping[str, Json], rules: Rules[Any], report: Report) -> None:
        """Report faults in the parts of a compiled document that only an author's tools read."""
        return

    def move_detail(self, action_id: str, before: "Scene", after: "Scene") -> str | None:
        """What a table's log adds to the label of an accepted move, where the label alone says too little."""
        return None

    def files_in(self, view: Any) -> Collection[str]:
        """The names of the files that a projection lets a player have."""
        return ()

    def messages(self) -> dict[str, str]:
        """Everything the kind adds to a string table."""
        return {f"{self.id}.reason.{code}": text for code, text in self.reasons.items()} | dict(self.strings)
