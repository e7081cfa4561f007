"""A world's view as text: objectives, accounts, buildings, staff and the map."""

from collections import Counter
from collections.abc import Iterator
from string import ascii_lowercase, ascii_uppercase

import numpy as np

from fateline.agents.support import listed
from fateline.kinds.world.rules.moves import VisibleMap, vacancies
from fateline.kinds.world.rules.tilemap import Box
from fateline.kinds.world.rules.view import BuildingView, WorldView, money

_WIDEST_MAP = 64


def lines(view: WorldView) -> Iterator[str]:
    scenario, finances = view.scenario, view.finances
    limit = "" if scenario.time_limit_ticks is None else f" of {scenario.time_limit_ticks}"
    yield f"{scenario.text.name}. {scenario.text.description}"
    yield f"Tick {view.tick}{limit}; a day has {scenario.ticks_per_day}"
    if view.ending:
        yield f"The end: {view.ending.failure.text.name if view.ending.failure else 'every objective was met'}"
    for each in view.objectives:
        shown = money if each.unit == "cents" else str
        figures = f"{shown(each.value)} of {shown(each.target)}"
        yield f"Objective ({each.state}, {figures}): {each.text.name}. {each.text.description}"
    today = f"took {money(finances.revenue_today_cents)} and spent {money(finances.expenses_today_cents)} today"
    yield f"Cash {money(finances.cash_cents)}; {today}"
    yield from listed("Guests", _guest_summary(view))
    yield from listed("Alerts", _with_counts(Counter(each.title for each in view.alerts)))
    incidents = {each.id: each.text.name for each in view.catalog.incidents}
    yield from listed("Incidents", _with_counts(Counter(incidents[each.definition_id] for each in view.incidents)))
    yield from listed("In force", (each.text.name for each in view.policies))
    yield from _buildings_and_staff(view)
    yield from _map(view)


def _with_counts(counts: Counter[str]) -> list[str]:
    return [name + f" x{count}" * (count > 1) for name, count in counts.items()]


def _guest_summary(view: WorldView) -> Iterator[str]:
    yield f"{len(view.guests)} here, {view.queued_guests} queueing"
    if view.guests:
        yield f"satisfaction {sum(guest.satisfaction for guest in view.guests) // len(view.guests)}"
    for need in view.catalog.needs:
        if levels := [guest.needs[need.id] for guest in view.guests if need.id in guest.needs]:
            yield f"{need.text.name} {sum(levels) // len(levels)} of {need.maximum}"


def _buildings_and_staff(view: WorldView) -> Iterator[str]:
    names = {option.definition_id: option.text.name for option in view.build_options}
    roles = {option.definition_id: option.text.name for option in view.staff_options}
    products = {each.id: each.text.name for each in view.catalog.products}
    for option in view.build_options:
        costs = f"{money(option.construction_cost_cents)} and {money(option.operating_cost_cents_per_day)} a day"
        staff = "".join(f", needs {need.count} {roles[need.role_id]}" for need in option.staff_requirements)
        yield f"To build: {option.text.name}, {costs}{staff}{_blockers(option.blocked_by)}. {option.text.description}"
    for role in view.staff_options:
        costs = f"{money(role.hire_cost_cents)} and {money(role.wage_cents_per_day)} a day"
        yield f"To hire: {role.text.name}, {costs}{_blockers(role.blocked_by)}. {role.text.description}"
    yield from listed("Staff", _with_counts(Counter(f"{roles[each.role_id]} ({each.status})" for each in view.staff)))
    yield from listed("Vacancies", (f"{roles[role_id]} at {building.id}" for building, role_id in vacancies(view)))
    sites = view.construction_sites
    yield from listed(
        "Being built", (f"{names[each.definition_id]}, {each.work_remaining} work left" for each in sites)
    )
    for each in view.buildings:
        state = f"{each.status}, queue {each.queue_length}, clean {each.cleanliness}, repair {each.wear}"
        yield f"{names[each.definition_id]} ({each.id}) at {each.x}, {each.y}: {state}{_prices(each, products)}"


def _blockers(codes: tuple[str, ...]) -> str:
    return f" ({', '.join(codes).replace('_', ' ')})" if codes else ""


def _prices(building: BuildingView, names: dict[str, str]) -> str:
    return "".join(
        f", {names[product]} {money(cents)}"
        + ("" if (left := building.inventory[product]) is None else f" ({left} left)")
        for product, cents in building.prices_cents.items()
    )


def _map(view: WorldView) -> Iterator[str]:
    """Ground in small letters and buildings in capitals. A large map is sampled."""
    ground = [ascii_lowercase[number % 26] for number in range(len(view.catalog.terrain))]
    letters = {option.definition_id: ascii_uppercase[number % 26] for number, option in enumerate(view.build_options)}
    cells = np.array(ground)[VisibleMap(view).terrain]
    for lot in (*view.buildings, *view.construction_sites):
        cells[Box(lot.x, lot.y, lot.width, lot.height).area()] = letters[lot.definition_id]
    for gate in view.map.spawn_points:
        cells[gate.y, gate.x] = "@"
    stride = -(-max(cells.shape) // _WIDEST_MAP)
    key = [f"{letter} {each.text.name}" for letter, each in zip(ground, view.catalog.terrain, strict=True)]
    key += [f"{letters[option.definition_id]} {option.text.name}" for option in view.build_options]
    scale = f", {stride} cells to a letter" * (stride > 1)
    yield from listed(f"Map, from 0, 0 at the top left{scale}", [*key, "@ gate"])
    yield from ("".join(row) for row in cells[::stride, ::stride].tolist())
