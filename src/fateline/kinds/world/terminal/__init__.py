"""A world's screens: a live map on a terminal, and typed commands behind it or on a pipe."""

import sys

from fateline.kinds.world.terminal.commands import CommandScreen
from fateline.terminal.context import Context, Next


async def run(context: Context) -> Next:
    # Textual draws on standard error.
    if not (context.terminal.interactive and sys.stderr.isatty()) or context.terminal.console.is_dumb_terminal:
        return await CommandScreen(context, has_map=False).run()
    from fateline.kinds.world.terminal.live import LiveMap

    live = LiveMap(context)
    await live.run_async()
    if live.return_code:
        raise SystemExit(live.return_code)
    step = live.return_value or Next.QUIT
    return await CommandScreen(context, has_map=True).run() if step is Next.ASK else step
