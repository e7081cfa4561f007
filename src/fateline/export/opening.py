"""A new player's first screen, worked out in advance so that it can be read while Python starts."""

from contextlib import suppress

import msgspec

from fateline.core.canonical import Json
from fateline.core.ids import CountingIds
from fateline.core.results import wire_bytes
from fateline.export.browser.editions import Edition, Editions
from fateline.export.browser.records import BufferedRecords
from fateline.export.browser.table import SoloTable
from fateline.table.protocol.problems import Refusal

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
        table, answers = SoloTable(_empty(), editions, ids), {}
        for name in _ROUTES:
            with suppress(Refusal):
                reply = await table.answer(name, {}, {"locale": locale or None}, {})
                answers[name] = msgspec.json.decode(wire_bytes(reply))
        return answers

    found = {locale: await replies(locale) for locale in ("", *editions.locales(editions.offered))}
    for _ in range(_SEEDS):
        if await replies("") != found[""]:
            return {locale: {"shelf": each["shelf"]} for locale, each in found.items()}
    return found


def _empty() -> BufferedRecords:
    return BufferedRecords(None, lambda _: None)
