"""The screen of a simulation: how things stand, a planner for the week, and the report of the last one."""

from fateline.kinds.simulation.terminal.screen import WeekScreen
from fateline.terminal.context import Context, Next


async def run(context: Context) -> Next:
    return await WeekScreen(context).run()
