"""The values that a variable can have on a line.

A lookout makes a copy of the story that tests the variable there. So a value is listed only if play showed it, and is
called impossible only if the prover ruled its test out.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from fateline.core.canonical import MAX_INTEGER
from fateline.core.findings import quoted
from fateline.desk.examination import Values
from fateline.kinds.story.prover.budget import DEFAULT_MEGABYTES, Budget, LimitReached, Limits, Meter
from fateline.kinds.story.prover.exploring import Explorer
from fateline.kinds.story.prover.models import Model
from fateline.kinds.story.prover.proving import rule_out
from fateline.kinds.story.prover.results import Subject, Witness
from fateline.kinds.story.rules.program.values import Item, Items, Target, spelt

NO_GAME = Values("none, since no game comes here", True)
ANYWHERE = "anywhere"
"""What a lookout is of, for a line that play does not run."""

_STEPS, _PLAY, _STEPS_PER_SUBJECT = 400_000, 5_000, 10
"""For all the work; for the play that comes first; and what each round's copy of the story counts as."""
LISTED, _MARGIN, _NUMBERS_ASKED = 12, 6, 60


class Question(NamedTuple):
    """Whether the value can be, be below, be above, be none of, have or lack the operand. `any` has none."""

    test: Literal["any", "==", "<", ">", "none of", "?", "!?"]
    operand: Any = None


class Scope(NamedTuple):
    """All that the variable may hold, by a quick look: these `values`, or else whatever of its `kind` is in bounds."""

    kind: type | None
    """None if it holds several, or one that cannot be asked about."""
    values: Sequence[object] | None = None
    low: int = -MAX_INTEGER
    high: int = MAX_INTEGER
    items: Sequence[Item] = ()


class Lookout(ABC):
    def __init__(self) -> None:
        self.seen: dict[tuple[type, object], object] = {}

    @abstractmethod
    def scope(self) -> Scope: ...

    @abstractmethod
    def asking(self, questions: Sequence[Question], meter: Meter) -> tuple[Model, list[list[Subject]]]:
        """A story that calls `see` in play, and for each question the subjects that stand for a yes."""

    def see(self, value: object) -> None:
        self.seen.setdefault(_key(value), value)


def values_of(lookout: Lookout, route: Witness | None = None) -> Values:
    """`route` is one that is known to come to the line."""
    meter, scope = Meter(), lookout.scope()
    model, _ = lookout.asking([], meter)
    if route is not None:
        model.player.retrace(route)
    with suppress(LimitReached):
        Explorer(model.player, model.outline).play((), Budget(_PLAY, DEFAULT_MEGABYTES, meter))
    impossible: set[Question] = set()
    while (steps := _STEPS - meter.spent) > 0:
        if not (questions := [each for each in _questions(scope, lookout) if each not in impossible]):
            break
        known = len(lookout.seen), len(impossible)
        model, subjects = lookout.asking(questions, meter)
        meter.spent += len(model.outline.trails) * _STEPS_PER_SUBJECT + _PLAY
        shut = rule_out(model, meter, [each for own in subjects for each in own], Limits(steps=int(steps)))
        for question, own in zip(questions, subjects, strict=True):
            if shut.issuperset(own):
                impossible.add(question)
            elif question.test == "==" and scope.kind is not None and any(each in model.player.found for each in own):
                lookout.see(question.operand)
        if known == (len(lookout.seen), len(impossible)):
            break
    left = [each for each in _questions(scope, lookout) if each not in impossible]
    return _described(scope, list(lookout.seen.values()), left, impossible)


def _key(value: object) -> tuple[type, object]:
    if isinstance(value, Items):
        return Items, frozenset(value.items)
    return (str, str(value)) if isinstance(value, str) else (type(value), value)


def _questions(scope: Scope, lookout: Lookout) -> list[Question]:
    """Those that what has been seen does not answer."""
    seen: list[Any] = list(lookout.seen.copy().values())
    unseen = [each for each in scope.values or () if _key(each) not in lookout.seen]
    if scope.kind is None:
        return [Question("any")] * (not seen and scope.values != ())
    if scope.values is not None:
        return [Question("==", each) for each in unseen]
    if not seen:
        return [Question("any")]
    if scope.kind is int:
        return list(_number_questions(scope, set(seen)))
    if scope.kind is Items and len(seen) > LISTED:
        held = [set(each.items) for each in seen]
        never, always = set(scope.items).difference(*held), set(scope.items).intersection(*held)
        return [Question("?" if each in never else "!?", each) for each in scope.items if each in never | always]
    return [Question("none of", tuple(seen))] * (len(seen) <= _NUMBERS_ASKED)


def _number_questions(scope: Scope, seen: set[int]) -> Iterator[Question]:
    low, high = min(seen), max(seen)
    if high - low + 1 - len(seen) <= _NUMBERS_ASKED:
        low, high = max(scope.low, low - _MARGIN), min(scope.high, high + _MARGIN)
        yield from (Question("==", each) for each in range(low, high + 1) if each not in seen)
    yield from [Question("<", low)] * (low > scope.low)
    yield from [Question(">", high)] * (high < scope.high)


def _described(scope: Scope, seen: list[Any], left: list[Question], impossible: Collection[Question]) -> Values:
    if not seen:
        return Values("unknown: no game was found that comes here", False) if left else NO_GAME
    if scope.kind is int:
        return _numbers(scope, seen, left)
    if scope.kind is Items and len(seen) > LISTED:
        return _lists(seen, left)
    words = _listed(sorted(map(_spelling, seen)))
    if scope.values is not None:
        keys, shut = set(map(_key, seen)), {_key(each.operand) for each in impossible}
        doubted = sorted(_spelling(each) for each in scope.values if _key(each) not in keys | shut)
        return Values(f"{words}; perhaps also {_listed(doubted)}" if doubted else words, not doubted)
    is_exact = scope.kind is not None and not left and len(seen) <= _NUMBERS_ASKED
    return Values(words if is_exact else f"{words}; perhaps others", is_exact)


def _numbers(scope: Scope, seen: list[int], left: list[Question]) -> Values:
    low, high, runs = min(seen), max(seen), _runs(seen)
    has_gaps = scope.values is None and high - low + 1 - len(seen) > _NUMBERS_ASKED
    doubted = [each.operand for each in left if each.test == "=="]
    is_long = has_gaps or len(runs) > LISTED or any(low < each < high for each in doubted)
    words = f"from {low} to {high}" if is_long else _listed(runs)
    more = []
    for test, bound, word in (("<", scope.low, "less"), (">", scope.high, "more")):
        if any(each.test == test for each in left):
            doubted = [each for each in doubted if (each > low if test == "<" else each < high)]
            way = "down" if test == "<" else "up"
            more.append(word if abs(bound) >= MAX_INTEGER else f"{word}, {way} to {bound}")
    doubted = [each for each in doubted if not low < each < high]
    others = " or ".join([_listed(_runs(doubted)), *more] if doubted else more)
    return Values(f"{words}; perhaps also {others}" if others else words, not others)


def _lists(seen: list[Items], left: list[Question]) -> Values:
    held = [set(each.items) for each in seen]
    doubted = {each.operand for each in left}
    always = set.intersection(*held) - doubted
    groups = {"always has": always, "may have": set.union(*held) - always}
    groups["perhaps also"] = doubted.difference(*held)
    parts = (f"{word} {', '.join(each.name for each in sorted(items))}" for word, items in groups.items() if items)
    return Values("; ".join(parts), not left)


def _runs(numbers: Iterable[int]) -> list[str]:
    runs: list[list[int]] = []
    for each in sorted(numbers):
        if not runs or runs[-1][-1] != each - 1:
            runs.append([])
        runs[-1].append(each)
    return [word for run in runs for word in ([f"{run[0]} to {run[-1]}"] if len(run) > 2 else map(str, run))]


def _listed(words: Sequence[str]) -> str:
    shown = [*words[:LISTED], *[f"{len(words) - LISTED:,} more"] * (len(words) > LISTED)]
    return f"{', '.join(shown[:-1])} or {shown[-1]}" if len(shown) > 1 else shown[0]


def _spelling(value: Any) -> str:
    if isinstance(value, Items):
        return f"({spelt(value)})"
    if isinstance(value, Target):
        return f"-> {value.place}"
    return quoted(str(value)) if isinstance(value, str) else spelt(value) or "no value"
