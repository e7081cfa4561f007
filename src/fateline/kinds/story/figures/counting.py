"""A story's figures, and how they are put to its author."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

import msgspec

from fateline.core.campaign import Campaign
from fateline.core.canonical import Trail
from fateline.core.findings import Finding
from fateline.kinds.story.figures.extremes import Extreme, extremes
from fateline.kinds.story.figures.graph_reader import GraphReader
from fateline.kinds.story.figures.program_reader import ProgramReader
from fateline.kinds.story.figures.reader import Reader
from fateline.kinds.story.figures.sampling import Sample, sample
from fateline.kinds.story.figures.words import WORDS_PER_MINUTE, minutes
from fateline.kinds.story.figures.written import Writing, writings
from fateline.kinds.story.prover.causes import Quote
from fateline.kinds.story.prover.results import Proof
from fateline.kinds.story.rules.program.runtime import ProgramRules
from fateline.kinds.story.rules.runtime import StoryRules

_SEARCH_WORK, _SAMPLE_WORK, _SAMPLE_WORK_PER_PART = 3_000_000, 600_000, 500
_TOP = "(top)"


class Length(msgspec.Struct, frozen=True):
    """`text` says the same to an author, and `note` how sure it is."""

    words: int | None
    minutes: float | None
    certainty: Literal["exact", "found", "unbounded", "sampled"]
    text: str
    note: str


class Part(msgspec.Struct, frozen=True):
    name: str
    words: int


class Figures(msgspec.Struct, frozen=True, rename="camel"):
    words: int
    minutes: float
    text: str
    words_per_minute: int
    knots: list[Part]
    files: list[Part]
    shortest: Length
    typical: Length
    longest: Length
    games: int


class Count(NamedTuple):
    figures: Figures
    writings: list[Writing]
    sample: Sample


def counted(
    campaign: Campaign,
    locate: Callable[[Finding], Finding],
    quote: Quote,
    effort: int = 1,
    games: int | None = None,
    proof: Proof | None = None,
) -> Count:
    """Each unit of `effort` is a second or two of search. A proof lends it the routes to the endings."""
    written, reader = writings(campaign, quote), _reader_of(campaign, quote)
    knots, files = Counter[str](), Counter[str]()
    for each in written:
        knots[each.knot or _TOP] += each.words
        files[file_of(each.trail, locate) or campaign.id] += 0 if each.is_copy else each.words
    work = effort * max(_SAMPLE_WORK, _SAMPLE_WORK_PER_PART * reader.size)
    played = sample(reader, games, work)
    endings = (
        [each for each in proof.trails if each.kind == "ending" and each not in proof.unreachable] if proof else []
    )
    shortest = longest = Extreme(None, "exact")
    if proof is None or endings:
        known = (proof.reached[each] for each in endings if proof and each in proof.reached)
        shortest, longest = extremes(reader, effort * _SEARCH_WORK, known)
    figures = Figures(
        files.total(),
        minutes(files.total()),
        _reading(files.total()),
        WORDS_PER_MINUTE,
        [Part(*each) for each in knots.items()],
        [Part(*each) for each in files.items()],
        _extreme(shortest, played.lengths, min),
        _typical(played),
        _extreme(longest, played.lengths, max),
        played.games,
    )
    return Count(figures, written, played)


def file_of(trail: Trail, locate: Callable[[Finding], Finding]) -> str | None:
    return locate(Finding("", "", "", "warning", trail)).file


def described(figures: Figures, knots: str) -> Iterator[str]:
    """`knots` is what the story calls them."""
    yield f"{figures.text}."
    for name, length in (("Shortest", figures.shortest), ("Typical", figures.typical), ("Longest", figures.longest)):
        yield f"  {name:10}{length.text} ({length.note})"
    for title, parts in (("file", figures.files), (knots, figures.knots)):
        yield from ("", f"By {title}:")
        yield from (f"  {each.words:>8,}  {each.name}" for each in parts)


def _reader_of(campaign: Campaign, quote: Quote) -> Reader:
    if isinstance(campaign.rules, ProgramRules):
        return ProgramReader(campaign, campaign.rules, quote)
    assert isinstance(campaign.rules, StoryRules)
    return GraphReader(campaign, campaign.rules)


def _extreme(searched: Extreme, sampled: Sequence[int], best: Callable[[list[int]], int]) -> Length:
    words, certainty = searched
    if certainty == "unbounded":
        return Length(None, None, certainty, "no limit", "a loop can be gone round for ever")
    if certainty == "found" and (lengths := [*sampled, *([] if words is None else [words])]):
        words = best(lengths)
    if words is None:
        text, note = ("none", "no game can end") if certainty == "exact" else ("unknown", "no ending was found")
        return Length(None, None, certainty, text, note)
    if certainty == "exact":
        return Length(words, minutes(words), certainty, _reading(words), "exact")
    side, other = ("at most", "shorter") if best is min else ("at least", "longer")
    note = f"the best that a search found; there may be a {other} one"
    return Length(words, minutes(words), certainty, f"{side} {_reading(words)}", note)


def _typical(played: Sample) -> Length:
    """A game that was given up counts as longer than any that ended. One that got stuck does not count."""
    count, lengths = len(played.lengths) + len(played.unfinished), sorted(played.lengths)
    if (middle := (count - 1) // 2) < len(lengths) and lengths:
        note = f"the median of {count:,} random game{'s' * (count != 1)}"
        return Length(lengths[middle], minutes(lengths[middle]), "sampled", _reading(lengths[middle]), note)
    note = f"{len(lengths):,} of {played.games:,} random games came to an ending"
    return Length(None, None, "sampled", "unknown", note if played.games else "no games were played")


def _reading(words: int) -> str:
    hours, rest = divmod(round(words / WORDS_PER_MINUTE), 60)
    time = f"{hours:,} h {rest} min" if hours else f"{rest} min" if rest else "under 1 min"
    return f"{words:,} word{'s' * (words != 1)}, {time}"
