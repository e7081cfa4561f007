"""The benchmark resorts' workload, and the published figures that it must reproduce."""

import json
import re

import fateline

# For each size: the cleaners and porters hired at tick 200.
CREWS = {50: (2, 1), 500: (12, 4), 5000: (48, 16)}
_COUNTERS = (
    "guestsEntered",
    "guestsDeparted",
    "servicesCompleted",
    "litterCreated",
    "litterCleaned",
    "incidentsRaised",
)


def published_rows(bench, size):
    """By tick, the figures in that resort's table."""
    page = (bench / "world-graph.md").read_text(encoding="utf-8")
    table = page.split(f"\n`resort-{size}`\n\n")[1].split("\n\n")[0]
    rows = [[int(number) for number in re.findall(r"\d+", line)] for line in table.splitlines()[2:]]
    return {row[0]: row[1:] for row in rows}


class Resort:
    def __init__(self, bench, size):
        path = bench / f"resort-{size}.json"
        campaign = json.loads(path.read_text(encoding="utf-8"))["campaign"]
        self.size, self.tick = size, 0
        self.engine = fateline.Engine(fateline.load_registry([path]))
        self.state = self.engine.create_game(campaign["id"], seed="bench").state
        for index, placed in enumerate(campaign["content"]["scenarios"][0]["buildingPlacements"]):
            if placed["definitionId"] in ("drinks-stall", "snack-bar"):
                self.submit("hire_staff", definitionId="vendor")
                self.submit("assign_staff", staffId=self.view().staff[-1].id, buildingId=f"building:{2 * index}")

    def submit(self, action_id, **params):
        result = self.engine.submit_action(self.state, action_id, params)
        assert result.ok, result.error
        self.state = result.state

    def view(self):
        return self.engine.view(self.state).kind_view

    def advance_to(self, tick):
        while self.tick < tick:
            if self.tick == 200:
                cleaners, porters = CREWS[self.size]
                for role in ["cleaner"] * cleaners + ["porter"] * porters:
                    self.submit("hire_staff", definitionId=role)
            ticks = min(tick - self.tick, 100 - self.tick % 100)
            self.submit("advance_ticks", ticks=ticks)
            self.tick += ticks

    def figures(self):
        view, stored = self.view(), json.loads(self.engine.serialize(self.state))["kindState"]
        cells = sum(guest.y * view.map.width + guest.x for guest in view.guests)
        counters = [stored["counters"][name] for name in _COUNTERS]
        return [len(view.guests), view.queued_guests, *counters, view.finances.cash_cents, stored["nextNumber"], cells]
