"""The text beside the map: the status line, the inspector, the objectives and the alerts."""

from collections import Counter
from collections.abc import Iterable, Iterator

from fateline.kinds.world.rules.moves import vacancies
from fateline.kinds.world.rules.view import (
    AlertView,
    BuildingView,
    BuildOption,
    GuestView,
    MeterView,
    ObjectiveView,
    StaffView,
    WorldView,
    money,
)
from fateline.kinds.world.terminal.world_index import Cell, WorldIndex
from fateline.terminal.terminal import Span, counted

Row = tuple[Span, ...]

ALERT_STYLES = {"critical": "bold red", "warning": "yellow", "info": "cyan"}
_CHECKBOXES = {"active": ("[ ] ", ""), "met": ("[x] ", "green"), "failed": ("[-] ", "red")}
_LEAVING = {"stay_complete": "going home", "critical_need": "leaving unhappy", "unreachable": "leaving: nothing to do"}
_WORK = {"service": "serving", "clean": "cleaning", "restock": "restocking", "build": "building"}


def status(view: WorldView) -> Row:
    clock, cash = view.scenario, view.finances.cash_cents
    days = "" if clock.time_limit_ticks is None else f" of {-(-clock.time_limit_ticks // clock.ticks_per_day)}"
    day, tick = divmod(max(0, view.tick - bool(view.ending)), clock.ticks_per_day)
    minutes = tick * 24 * 60 // clock.ticks_per_day
    today = view.finances.revenue_today_cents - view.finances.expenses_today_cents
    return (
        f"Day {day + 1}{days} {minutes // 60:02}:{minutes % 60:02}  Cash ",
        (money(cash), "bold red" if cash < 0 else "bold"),
        (f" ({'+' * (today >= 0)}{money(today)} today)", "green" if today >= 0 else "yellow"),
        f"  Guests {len(view.guests)}",
    )


def objective(each: ObjectiveView) -> Row:
    mark, style = _CHECKBOXES[each.state]
    shown = money if each.unit == "cents" else str
    figures = (
        f" {shown(each.value)}/{shown(each.target)}" if each.state != "met" and (each.value or each.target) else ""
    )
    return (mark + each.text.name, style), (figures, "dim")


def alert_groups(view: WorldView) -> list[list[AlertView]]:
    """Alerts that say the same thing, critical ones first and then the newest."""
    groups: dict[str, list[AlertView]] = {}
    for alert in reversed(view.alerts):
        groups.setdefault(alert.title_key, []).append(alert)
    return sorted(groups.values(), key=lambda group: group[0].severity != "critical")


def alert(group: list[AlertView]) -> Row:
    return (group[0].title, ALERT_STYLES[group[0].severity]), (f" x{len(group)}" if len(group) > 1 else "", "dim")


def warnings(world: WorldIndex) -> Iterator[Row]:
    """What stops buildings from working, which the engine raises no alert for."""
    view = world.view
    for role_id, count in Counter(role_id for _, role_id in vacancies(view)).items():
        yield ((f"{world.roles[role_id].text.name} wanted at {counted(count, 'building')}", "yellow"),)
    if empty := sum(0 in building.inventory.values() for building in view.buildings):
        yield ((f"{counted(empty, 'building')} sold out", "yellow"),)
    builders = {role.definition_id for role in view.staff_options if "build" in role.supported_task_kinds}
    if view.construction_sites and not any(member.role_id in builders for member in view.staff):
        yield (("Nobody to build the site", "yellow"),)


def crowd(view: WorldView) -> Iterator[Span]:
    """How many are queueing, and how each need stands on average."""
    yield f" Queueing {view.queued_guests}"
    for need in view.catalog.needs:
        if levels := [guest.needs[need.id] for guest in view.guests if need.id in guest.needs]:
            percent = _percent(need, sum(levels) // len(levels))
            yield from (f"  {need.text.name} ", (f"{percent}%", _grade(percent)))


def _percent(meter: MeterView, value: int) -> int:
    return (value - meter.minimum) * 100 // max(1, meter.maximum - meter.minimum)


def _grade(percent: int) -> str:
    return "red" if percent < 25 else "yellow" if percent < 50 else "green"


def _bar(name: str, percent: int, *, graded: bool = True) -> Row:
    filled = min(10, max(0, (percent + 5) // 10))
    style = _grade(percent) if graded else ""
    return f"{name[:11]:<12}", ("#" * filled, style), ("." * (10 - filled), "dim"), f" {percent}%"


def costs(option: BuildOption, world: WorldIndex) -> str:
    size = f"{option.footprint.width}x{option.footprint.height}"
    staff = "".join(f", {need.count} {world.roles[need.role_id].text.name}" for need in option.staff_requirements)
    upkeep = money(option.operating_cost_cents_per_day)
    return f"{money(option.construction_cost_cents)} + {upkeep} a day, {size}{staff}"


def member(each: StaffView, world: WorldIndex) -> str:
    post = world.buildings.get(each.building_id or "")
    where = f" at {world.name_of(post)} ({post.x}, {post.y})" if post else ""
    zone = f" in {world.zones[each.zone_id].text.name}" if each.zone_id else ""
    doing = "idle" if each.task is None else _WORK[each.task.type] if each.status == "working" else "on the way"
    return f"{world.roles[each.role_id].text.name}{where}{zone}: {doing}"


def inspector(world: WorldIndex, cell: Cell, guest_index: int = 0) -> Iterator[Row]:
    """Everything in a cell. `guest_index` picks which of its guests is described in full."""
    catalog, structure = world.view.catalog, world.structures.get(cell)
    zones = [zone.text.name for zone in world.zones.values() if any((at.x, at.y) == cell for at in zone.cells)]
    yield ((", ".join([f"({cell[0]}, {cell[1]}) {world.terrain_at(cell).text.name}", *zones]), "dim"),)
    if isinstance(structure, BuildingView):
        yield from _building(structure, world)
    elif structure:
        work = max(1, world.options[structure.definition_id].construction_work, structure.work_remaining)
        yield (world.name_of(structure), "bold"), " (site)"
        yield _bar("Built", 100 - 100 * structure.work_remaining // work, graded=False)
    elif cell in world.scenery:
        piece = next(each for each in catalog.scenery if each.id == world.scenery[cell].definition_id)
        yield (piece.text.name, "bold"), (f" {piece.text.description}", "dim")
    names = {each.id: each.text.name for each in catalog.incidents}
    for name, count in Counter(names[each.definition_id] for each in world.incidents.get(cell, ())).items():
        yield ((name + f" x{count}" * (count > 1), "yellow"),)
    yield from (((member(each, world), "cyan"),) for each in world.staff.get(cell, ())[:3])
    if guests := world.guests.get(cell):
        more = f" {guest_index % len(guests) + 1} of {len(guests)} (i: next)" if len(guests) > 1 else ""
        yield from _guest(guests[guest_index % len(guests)], more, world)


def _building(building: BuildingView, world: WorldIndex) -> Iterator[Row]:
    option = world.options[building.definition_id]
    yield (option.text.name, "bold"), (f" {building.status}", "green" if building.status == "open" else "red")
    if option.operation == "service":
        yield (f"Queue       {building.queue_length}",)
    yield _bar("Clean", building.cleanliness)
    yield _bar("Repair", building.wear)
    for product_id, cents in building.prices_cents.items():
        units = building.inventory[product_id]
        left = "" if units is None else f", {units} left"
        yield f"{world.products[product_id].text.name} {money(cents)}", (left, "" if units else "red")
    for need in option.staff_requirements:
        posted = sum((m.building_id, m.role_id) == (building.id, need.role_id) for m in world.view.staff)
        yield ((f"{world.roles[need.role_id].text.name} {posted}/{need.count}", "red" * (posted < need.count)),)


def _guest(guest: GuestView, more: str, world: WorldIndex) -> Iterator[Row]:
    catalog, intent = world.view.catalog, guest.intent
    kind = next(each for each in catalog.guest_archetypes if each.id == guest.archetype_id)
    yield (kind.text.name, "bold"), (more, "dim")
    if target := world.buildings.get(intent.building_id or ""):
        product = world.products.get(intent.product_id or "")
        verb = f"queueing ({guest.patience_remaining_ticks} patience)" if guest.lifecycle == "queued" else "heading"
        doing = f"{verb} for {product.text.name if product else world.name_of(target)}"
    else:
        doing = _LEAVING.get(intent.reason or "", "waiting for something to do")
    yield (f"Has {money(guest.cash_cents)}; {doing}",)
    yield from (_bar(n.text.name, _percent(n, guest.needs[n.id])) for n in catalog.needs if n.id in guest.needs)
    others: Iterable[tuple[tuple[MeterView, ...], dict[str, int]]] = (
        (catalog.guest_conditions, guest.conditions),
        (catalog.opinions, guest.opinions),
    )
    figures = [f"{m.text.name} {values[m.id]}" for meters, values in others for m in meters if m.id in values]
    yield ((", ".join([f"Satisfaction {guest.satisfaction}", *figures]), "dim"),)


def verdict(view: WorldView) -> tuple[str, str]:
    """The title and the sentence for a game that is over."""
    failure = view.ending.failure if view.ending else None
    if failure is None:
        return (
            "You have won",
            f"Every objective was met, on day {max(0, view.tick - 1) // view.scenario.ticks_per_day + 1}.",
        )
    return f"You have lost: {failure.text.name}", failure.text.description
