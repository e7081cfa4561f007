"""The report of `fateline diff`, as text."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from fateline.authoring.diffing.differ import Differ, differ_of
from fateline.authoring.diffing.report import (
    AdoptionCounts,
    ContentChange,
    EpochComparison,
    FileLocation,
    GameDiff,
    LikelyRename,
    PinCause,
    ResumePoint,
)
from fateline.core.campaign import Content
from fateline.core.findings import quoted

_MAX_CHANGES, _MAX_PLACES = 60, 8


def format_diffs(diffs: Sequence[GameDiff], new: Content) -> str:
    return "\n\n".join("\n".join(_game(diff, new)) for diff in diffs)


def _game(diff: GameDiff, new: Content) -> Iterator[str]:
    for comparison in diff.comparisons:
        yield from _comparison(diff.campaign_id, comparison, new)
    for title, counts in (("Sessions", diff.sessions), ("Saves", diff.saves)):
        if counts is not None:
            yield from _counts(f"{title} in the database", counts)


def _comparison(name: str, each: EpochComparison, new: Content) -> Iterator[str]:
    target = new.epoch(name, each.new_version or "")
    advise = (differ_of(target) if target else Differ).rename_advice
    variants = ", ".join(f"{experiment}: {variant}" for experiment, variant in each.assignments.items())
    name += f" ({variants})" if variants else ""
    if each.old_version is None:
        yield f"{name}: new, as version {each.new_version}."
    elif each.new_version is None:
        yield f"{name}: not in the new content. Its games stay on version {each.old_version}."
    elif each.places is None and each.sample is None:
        yield f"{name}: unchanged, at version {each.new_version}."
    else:
        yield f"{name}: {each.old_version} -> {each.new_version}"
        yield "  Changes:" if each.changes else "  Nothing that is played has changed."
        yield from _limited([_change(change) for change in each.changes], _MAX_CHANGES, "    ")
        if each.undeclared_renames:
            yield "  Renames that look undeclared:"
            undeclared = [_rename(rename, advise(rename)) for rename in each.undeclared_renames]
            yield from _limited(undeclared, _MAX_CHANGES, "    ")
        if each.places is not None:
            yield from _resume_points(each.places)
        if each.sample is not None:
            yield from _counts("Positions in sample games", each.sample)


def _change(each: ContentChange) -> str:
    verb = f"was {quoted(each.was)}" if each.was else each.change
    details = f"{', and changed' if each.was else ''}: {'; '.join(each.details)}" if each.details else ""
    return f"{_at(each.at)}{each.noun} {quoted(each.id)} {verb}{details}"


def _rename(each: LikelyRename, advice: str) -> str:
    return f"{_at(each.at)}{each.noun} {quoted(each.new)} looks like the old {quoted(each.old)}. If it is, {advice}."


def _resume_points(resume_points: Sequence[ResumePoint]) -> Iterator[str]:
    counts = Counter(point.verdict for point in resume_points)
    yield (
        f"  Places in the old story: {counts['adopts']} adopt, {counts['pinned']} stay pinned, "
        f"{counts['depends']} depend on the game."
    )
    by_cause: dict[PinCause, list[ResumePoint]] = defaultdict(list)
    for point in resume_points:
        for cause in point.causes:
            by_cause[cause].append(point)
    for cause in sorted(by_cause, key=lambda cause: (not cause.certain, not cause.advice))[:_MAX_CHANGES]:
        yield f"    {'Pinned' if cause.certain else 'Pinned for some'}: {cause.message} [{cause.code}]"
        yield from _limited([f"{_at(point.at)}{point.id}" for point in by_cause[cause]], _MAX_PLACES, "      ")
        if cause.advice:
            yield f"      {_at(cause.at)}{_advised(cause.advice)}"
    if len(by_cause) > _MAX_CHANGES:
        yield f"    and {len(by_cause) - _MAX_CHANGES} more causes, which --json lists"


def _counts(title: str, counts: AdoptionCounts) -> Iterator[str]:
    parts = [f"{counts.adopt} adopt", f"{sum(each.count for each in counts.pinned)} stay pinned"]
    parts += (f"{n} {what}" for n, what in ((counts.current, "on it already"), (counts.ended, "ended")) if n)
    yield f"  {title}: {', '.join(parts)}."
    rows = [f"{each.count} pinned: {each.message} [{each.code}] {_advised(each.advice)}" for each in counts.pinned]
    yield from _limited([row.rstrip() for row in rows], _MAX_CHANGES, "    ")


def _advised(advice: str) -> str:
    return advice and f"To let them adopt, {advice}."


def _limited(lines: Sequence[str], limit: int, indent: str) -> Iterator[str]:
    yield from (indent + line for line in lines[:limit])
    if len(lines) > limit:
        yield f"{indent}and {len(lines) - limit} more, which --json lists"


def _at(location: FileLocation | None) -> str:
    if location is None or location.line is None:
        return ""
    return f"{location.file}:{location.line}:{location.column}: "
