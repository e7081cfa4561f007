"""A session's string table: the engine's messages and the text this game has reached, never unread prose."""

from collections.abc import Iterator, Sequence

from fateline.core.canonical import Json
from fateline.core.engine import PureEngine
from fateline.core.reasons import CORE_STRINGS
from fateline.core.results import to_wire
from fateline.core.state import GameState
from fateline.sessions.turns import Turn, texts_of, with_texts


def reached_strings(engine: PureEngine, state: GameState, turns: Sequence[Turn], locale: str | None) -> dict[str, str]:
    campaign = engine.campaign(state)
    latest = texts_of(engine.content, campaign, locale)
    strings: dict[str, str] = {}
    for turn, _, texts in with_texts(turns, engine.content, campaign, locale):
        keys = _keys_in(to_wire((turn.told, turn.said, turn.body, turn.offered)))
        strings |= {key: texts.get(key) for key in keys if key in texts.table}
    earned = [campaign.achievement(each, latest) for each in campaign.rules.unlocked(state.kind_state)]
    shown = _keys_in(to_wire((engine.scene(state), earned)))
    wanted = (*CORE_STRINGS, *campaign.kind.messages(), campaign.title_key, *strings, *shown)
    return strings | {key: latest.get(key) for key in wanted if key in latest.table}


def _keys_in(data: Json, in_arguments: bool = False) -> Iterator[str]:
    """The values of every field called `key` or `…Key`."""
    if isinstance(data, list):
        for item in data:
            yield from _keys_in(item)
    elif isinstance(data, dict):
        for name, item in data.items():
            # A line's argument may be text that a player typed, and typing a key must not fetch its prose.
            if isinstance(item, str) and (name == "key" or name.endswith("Key")) and not in_arguments:
                yield item
            else:
                yield from _keys_in(item, name == "args")
