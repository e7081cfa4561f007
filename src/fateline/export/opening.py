"""A new player's first screen, worked out in advance so that it can be read while Python starts."""

import msgspec

from fateline.core.canonical import Json
from fateline.core.ids import CountingIds
from fateline.core.results import wire_bytes
from fateline.export.browser.answering import Call, answer
from fateline.export.browser.editions import Edition, Editions
from fateline.export.browser.records import Forgiving
from fateline.export.browser.store import BrowserStore
from fateline.export.browser.table import Table

_ROUTES = ("shelf", "open_table", "bootstrap", "story")
_SEEDS = 16


class _OneGameId(CountingIds):
    def new_game_id(self) -> str:
        return "opening"


async def openings(edition: Edition) -> dict[str, dict[str, Json]]:
    """For each locale, and "" for none, a new player's replies by route. If the seed has a say, only the shelf's.

    The page compares the opening with the real one before it plays a move, in case these seeds missed a difference.
    """
    editions, ids = await Editions.open(_empty(), edition), _OneGameId()

    async def replies(locale: str) -> dict[str, Json]:
        table, call = Table(BrowserStore(_empty()), editions, ids), Call(query={"locale": locale or None})
        answers = {name: await answer(table, name, call) for name in _ROUTES}
        return {
            name: msgspec.json.decode(wire_bytes(each.body)) for name, each in answers.items() if each.status == 200
        }

    found = {locale: await replies(locale) for locale in ("", *editions.locales(editions.offered))}
    for _ in range(_SEEDS):
        if await replies("") != found[""]:
            return {locale: {"shelf": each["shelf"]} for locale, each in found.items()}
    return found


def _empty() -> Forgiving:
    return Forgiving(None, lambda _: None)
