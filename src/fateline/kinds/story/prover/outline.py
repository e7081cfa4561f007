"""A story's parts in its author's words, and the ways between them, for proofs, reports and maps."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from fateline.core.campaign import Campaign
from fateline.core.canonical import Trail
from fateline.core.markup import in_one_line
from fateline.kinds.story.prover.results import Subject, SubjectKind
from fateline.kinds.story.rules.program.model import TOP_NAME

_GLUE_OR_ESCAPE = re.compile(r"<>|\\(.)")

START = Subject("step")
"""Before the opening."""


class Way(NamedTuple):
    """One way that play can come to a subject. Any sort but `on` may be shut.

    `if` and `unless` need a condition to hold or fail, and a `case` needs those before it to fail too. `turn` is one of
    a set of alternatives, `last` is taken only when no choice is left, `return` follows a call, `value` is a divert
    through a variable, and a `claim` is the condition of an achievement or an assertion.
    """

    source: Subject
    target: Subject
    sort: Literal["on", "if", "unless", "choice", "case", "claim", "turn", "last", "return", "value"] = "on"
    trail: Trail = ()
    words: str = ""
    """The condition as well as the document can give it, or else the name of what is called."""
    test: Subject | None = None
    """The subject whose probes are where the condition is tested."""
    number: int | None = None
    """What the condition has to give, where it picks a text by number."""


class Wording(NamedTuple):
    """A line, or a conditional text or alternative within one."""

    trail: Trail
    text: str
    is_echo: bool = False
    """Whether it is the rest of a choice's own line."""


class Outline:
    quoted_hazards: tuple[SubjectKind, ...] = ("range",)
    """The kinds for which the source has the very words at fault."""

    def __init__(self, campaign: Campaign) -> None:
        self.title = campaign.texts.get(campaign.title_key)
        self.trails: dict[Subject, Trail] = {}
        """Every subject, in authored order, with its path in the document."""
        self.labels: dict[Subject, str] = {}
        """The text of each scene and choice, with its placeholders left in."""
        self.endings: dict[str, str] = {}
        """The scenes that are nothing but an ending, each with its id."""
        self.lines: dict[Subject, list[Wording]] = defaultdict(list)
        """The text that is shown exactly when a subject is reached."""
        self.ways_out: dict[Subject, list[Way]] = defaultdict(list)
        self.ways_in: dict[Subject, list[Way]] = defaultdict(list)
        self.optional: set[Subject] = set()
        """What need not be decided, and is no fault if it cannot be reached."""
        self.run_outs: set[Subject] = set()
        """The endings that nobody wrote, to which play comes if a menu's choices run out. They are optional."""
        self.excused: dict[Subject, Trail] = {}
        """What the author says is meant to be out of reach, and where."""

    def link(self, way: Way) -> None:
        self.ways_out[way.source].append(way)
        self.ways_in[way.target].append(way)

    def marks(self) -> Iterator[tuple[Trail, Subject]]:
        """Parts of the document, each with a subject that stands for play coming to it. The aptest come first."""
        yield from ((trail, each) for each, trail in list(self.trails.items()) if each.kind in ("choice", "node"))
        yield from ((line.trail, each) for each, lines in list(self.lines.items()) for line in lines)

    def entrance(self, subject: Subject) -> Subject:
        """For a scene that can be entered in the middle, what stands for its start."""
        return subject

    def redundant(self, unreachable: Collection[str]) -> set[str]:
        """Those of the unreachable scenes that are not worth reporting."""
        return set()

    def openers(self, way: Way) -> list[list[Subject]]:
        """For each thing that a way's condition reads, the subjects that change it."""
        return []

    def wishes(self, way: Way) -> Mapping[Hashable, float]:
        """The changes that would help to open a way, as `WitnessPlayer.changes` names them, each with its sign."""
        return {}

    def texts_of(self, subject: Subject) -> list[str]:
        """All that a reader sees of it."""
        return [self.labels.get(subject, ""), *(each.text for each in self.lines.get(subject, ()))]

    def node_at(self, trail: Trail) -> str | None:
        """The scene that a part of the document lies in."""
        return str(trail[3]) or TOP_NAME if trail[2:3] in (("nodes",), ("procedures",)) and len(trail) > 3 else None

    def scene(self, node: str) -> str:
        """A scene's name, as the author would give it."""
        return node


def plain_words(templates: Iterable[str]) -> str:
    return in_one_line(_GLUE_OR_ESCAPE.sub(r"\1", " ".join(templates)))
