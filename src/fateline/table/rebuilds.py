"""Under `--watch`, a table follows its author's edits: at once if a page shows it, and otherwise when one next does."""

from fateline.table.dependencies import Dependencies, Followed
from fateline.table.live_table import LiveTable
from fateline.table.protocol.frames import WatchFrame
from fateline.table.protocol.problems import refusal
from fateline.table.protocol.table import SessionChanged, WatchNotice
from fateline.table.store.records import TableRecord
from fateline.table.subscribers import frame_text

_STUCK = WatchNotice("Rebuilt, but this game could not follow. The server's terminal says why.", faulty=True)


async def catch_up(deps: Dependencies, live: LiveTable, otherwise: WatchNotice | None = None) -> None:
    """Replay the table's game if it was played on an earlier build, and tell its pages, or the next one to come.

    Given a notice for a game that needs no replay, the table is read again all the same, for its translations.
    """
    known = live.record

    def check(table: TableRecord) -> None:
        if table.closed or table.scene_seq != known.scene_seq:
            raise refusal("stale_scene")

    if deps.follow is not None and not known.closed:
        try:
            followed = await deps.follow(known.session_id, known.owner.id)
            if followed is None and otherwise is not None:
                followed = Followed(known.session_id, otherwise.message)
            if followed is not None:
                handle = await deps.sessions.resume_session(followed.session_id)
                is_same = followed.session_id == known.session_id
                event = SessionChanged("update" if is_same else "rebuild", followed.session_id)
                live.clear_cache()
                await live.switch(event, handle, None, check)
                live.untold = WatchNotice(followed.message, faulty=False)
        except Exception as error:
            deps.report(error)
            live.untold = _STUCK
    live.untold = live.untold or otherwise
    tell_pages(live)


def tell_pages(live: LiveTable) -> None:
    if live.untold and live.subscribers:
        live.push(frame_text(WatchFrame(live.untold)))
        live.untold = None
