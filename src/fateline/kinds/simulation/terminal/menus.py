"""The view's options as a menu: grouped by type, numbered, and found from a few typed words."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from fateline.terminal.lines import plain_label
from fateline.terminal.terminal import number_in


class MenuLine(NamedTuple):
    """One line of the menu. It stands for one option, or for several to pick among."""

    number: int
    label: str
    options: Sequence[Any]
    blocked: Sequence[Any]

    @property
    def only(self) -> Any | None:
        alone = len(self.options) == 1 and not self.blocked and self.options[0].max_amount_cents is None
        return self.options[0] if alone else None


class Menu:
    """A line keeps its number all week, whatever comes and goes around it, so numbers can be typed ahead."""

    def __init__(self) -> None:
        self._turn: tuple[int, bool] | None = None
        self._numbers: dict[object, int] = {}

    def lines(self, view: Any) -> list[MenuLine]:
        turn = (view.plan.week, is_deciding(view))
        if turn != self._turn:
            self._turn, self._numbers = turn, {}
        groups: dict[object, list[Any]] = {}
        for option in view.options:
            groups.setdefault((option.target_id, option.choice_id) if turn[1] else option.action_type, []).append(
                option
            )
        lines = []
        for key, options in groups.items():
            blocked = [each for each in view.blocked if each.action_type == key]
            line = MenuLine(self._numbers.setdefault(key, len(self._numbers) + 1), "", options, blocked)
            label = line.only.label if line.only else view.labels["actionTypes"][key]
            lines.append(line._replace(label=label))
        return sorted(lines, key=lambda line: line.number)

    def matching(self, typed: str, view: Any) -> Sequence[Any]:
        """The options, blocked ones included, that a number or some words could stand for."""
        lines = self.lines(view)
        if (index := number_in(typed, len(self._numbers))) is not None:
            return next(([*each.options, *each.blocked] for each in lines if each.number == index + 1), [])
        everything, names = [*view.options, *view.blocked], view.labels["actionTypes"]
        words = plain_label(typed)
        exact = [
            each for each in everything if words in (plain_label(each.label), plain_label(names[each.action_type]))
        ]
        return (
            exact or named(words, everything) or [e for e in everything if _starts_words(words, names[e.action_type])]
        )


def is_deciding(view: Any) -> bool:
    """Whether an event must be answered before anything else is planned."""
    return any(option.choice_id is not None for option in view.options)


def named(typed: str, options: Iterable[Any]) -> list[Any]:
    return [option for option in options if _starts_words(plain_label(typed), option.label)]


def _starts_words(words: str, label: str) -> bool:
    """Whether each word begins a word of the label, in order."""
    rest = iter(plain_label(label).split())
    return bool(words) and all(any(each.startswith(word) for each in rest) for word in words.split())
