"""The screen of a simulation: how things stand, a planner for the week, and the report of the last one."""

from fateline.clients.terminal.context import Context, Next
from fateline.clients.terminal.simulation.screen import WeekScreen


async def run(context: Context) -> Next:
    return await WeekScreen(context).run()
