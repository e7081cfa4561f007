"""Saving, loading and going back in long games. Run from the checkout: python -m benchmarks.long_games [--help]

Prints JSON, and exits with 1 if a target is missed. A story and the 500-guest resort (one tick a move, if ../shared is
here) are each played twice on SQLite, to move 1,000 and to move 100,000. Each operation is then timed on the two turn
about, in CPU time, while they play on through a whole span between checkpoints. "Cold" is with nothing cached, as after
a restart. A figure is the median at the early and at the late move, in milliseconds, and their ratio.
"""

import argparse
import asyncio
import json
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from sqlalchemy import func, select

from fateline import Sessions
from fateline.sessions.checkpoints import SPACING
from fateline.storage import SqlStore
from fateline.storage.tables.sessions import turns
from tests.support import ROOT, engine_of, harbour

RESORT = ROOT.parent / "shared" / "bench" / "resort-500.json"
EARLY, MOST_RATIO = 1000, 2


def games():
    yield "story", harbour(), ("wander", None)
    if RESORT.exists():
        yield "resort", json.loads(RESORT.read_text(encoding="utf-8")), ("advance_ticks", {"ticks": 1})


async def played(sessions, campaign_id, move, count):
    session_id = (await sessions.create_session(campaign_id, "long", profile_id="ann")).session_id
    for _ in range(count):
        assert (await sessions.submit_action(session_id, *move)).ok
    return session_id


async def measure(store, document, move, late):
    engine = engine_of(document)
    warm, cold = (Sessions(engine, persistence=store, cache_limit=limit) for limit in (1000, 0))
    ids = [await played(warm, document["campaign"]["id"], move, count) for count in (EARLY, late)]
    seconds = defaultdict(lambda: ([], []))

    async def timed(name, side, call):
        began = time.process_time()
        result = await call
        seconds[name][side].append(time.process_time() - began)
        return result

    for _ in range(SPACING):
        for side, session_id in enumerate(ids):
            undo_at = (await warm.submit_action(session_id, *move)).undo_at
            await timed("stepBack", side, warm.branch_session(session_id, undo_at))
            await timed("stepBackCold", side, cold.branch_session(session_id, undo_at))
            await timed(
                "halfwayBack", side, warm.branch_session(session_id, undo_at - EARLY * (late // EARLY) ** side // 2)
            )
            save = await timed("save", side, warm.save_game(session_id))
            await timed("load", side, cold.load_game(save.save_id))
    stored = await store.database.read(lambda connection: connection.scalar(select(func.count()).select_from(turns)))
    figures = {"turnsCopied": stored - (EARLY + late + 2 * (SPACING + 1))}
    for name, sides in seconds.items():
        early, later = (1000 * statistics.median(side) for side in sides)
        figures[name] = [round(early, 1), round(later, 1), round(later / early, 2)]
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=100_000)
    parser.add_argument("--folder", help="where the SQLite files go: on a RAM disk, playing the games takes less time")
    options, figures = parser.parse_args(), {}
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        for name, document, move in games():
            with SqlStore(Path(folder, f"{name}.db")) as store:
                figures[name] = asyncio.run(measure(store, document, move, options.moves))
    missed = [
        f"{game} {name}"
        for game, each in figures.items()
        for name, figure in each.items()
        if (figure if name == "turnsCopied" else figure[2] > MOST_RATIO)
    ]
    print(json.dumps(figures | {"missed": missed}))
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
