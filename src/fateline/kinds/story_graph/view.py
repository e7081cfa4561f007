"""What a reader may see of a story: its visible variables and the choices on offer."""

from fateline.core.decoding import Model
from fateline.core.results import Action, Outcome, Verdict
from fateline.core.text import Texts
from fateline.kinds.story_graph.graph import Option, Place
from fateline.kinds.story_graph.model import Value, Variable
from fateline.kinds.story_graph.state import StoryState

_UNMET = "core.reason.requirement_unmet"


class Stat(Model, frozen=True):
    var: str
    label_key: str
    label: str
    value: Value
    min: int | None = None
    max: int | None = None
    values: tuple[str, ...] | None = None


class Ending(Model, frozen=True):
    ending_id: str
    outcome: Verdict


class StoryView(Model, frozen=True):
    turn: int
    stats: tuple[Stat, ...]
    unlocked_achievements: tuple[str, ...]
    ending: Ending | None = None


class StoryOutcome(Outcome, frozen=True):
    ending_id: str | None


def stat(name: str, variable: Variable, value: Value, texts: Texts) -> Stat:
    key = variable.label_key or name
    return Stat(name, key, texts.get(key), value, variable.min, variable.max, variable.values)


def offered(place: Place, state: StoryState, texts: Texts) -> tuple[Action, ...]:
    """The choices that are shown, each as its open or its locked action."""
    made: tuple[tuple[Action, ...], tuple[tuple[Option, Action, Action], ...]] | None = texts.memo.get(place.id)
    if made is None:
        forms = tuple((option, *_open_and_locked(option, texts)) for option in place.options.values())
        made = texts.memo[place.id] = (tuple(form[1] for form in forms), forms)
    if not place.gated:
        return made[0]
    return tuple(
        [
            opened if option.allowed is None or option.allowed(state) else locked
            for option, opened, locked in made[1]
            if option.shown is None or option.shown(state)
        ]
    )


def _open_and_locked(option: Option, texts: Texts) -> tuple[Action, Action]:
    choice = option.choice
    label, reason_key = texts.get(choice.label_key), choice.requirement_fail_key or _UNMET
    return (
        Action(choice.id, choice.label_key, label, True),
        Action(choice.id, choice.label_key, label, False, reason_key, texts.get(reason_key)),
    )
