"""A sensible manager for any world. It sees only the view, and knows nothing of the world's hidden rules."""

import random
from collections import Counter
from collections.abc import Iterator

from fateline.agents.observation import Observation
from fateline.core.results import Move
from fateline.kinds.world.rules.content import Pos, TaskType
from fateline.kinds.world.rules.moves import VisibleMap, sample_sites, vacancies
from fateline.kinds.world.rules.view import BuildOption, WorldView

_WAITS_PER_DAY = 6
_RESERVE_DAYS = 1
_LONG_QUEUE = 5
_INCIDENTS_PER_CLEANER = 6
_GUESTS_PER_SERVICE = 8
_GUESTS_PER_FREE_SERVICE = 200


def wait(view: WorldView, waits_per_day: int = _WAITS_PER_DAY) -> Move:
    ticks = min(max(1, view.scenario.ticks_per_day // waits_per_day), view.scenario.max_ticks_per_action)
    return Move("advance_ticks", {"ticks": ticks})


class Manager:
    """Staffs what is built, keeps it clean and stocked, builds one of everything, and then builds where queues are."""

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self._has_no_site: set[str] = set()
        self._hired_at: dict[TaskType, int] = {}

    def __call__(self, observation: Observation) -> Iterator[Move]:
        view: WorldView = observation.view
        yield from self._fill_posts(view)
        yield from (Move("open_building", {"buildingId": b.id}) for b in view.buildings if b.status == "closed")
        yield from self._hire_crews(view)
        yield from self._build(view)
        yield wait(view)

    def _fill_posts(self, view: WorldView) -> Iterator[Move]:
        for building, role_id in vacancies(view):
            spare = [each for each in view.staff if each.role_id == role_id and each.building_id is None]
            if spare:
                yield Move("assign_staff", {"staffId": spare[0].id, "buildingId": building.id})
            yield Move("hire_staff", {"definitionId": role_id})

    def _hire_crews(self, view: WorldView) -> Iterator[Move]:
        placed = [each for each in view.incidents if each.position or each.building_id]
        serious = sum(each.severity in ("major", "critical") for each in placed)
        empty = sum(units == 0 for building in view.buildings for units in building.inventory.values())
        backlog: dict[TaskType, float] = {
            "build": (len(view.construction_sites) + serious) / 3,
            "clean": len(placed) / _INCIDENTS_PER_CLEANER,
            "restock": empty,
        }
        for task, work in backlog.items():
            roles = {
                option.definition_id: option for option in view.staff_options if task in option.supported_task_kinds
            }
            crew = [each for each in view.staff if each.role_id in roles and each.building_id is None]
            is_short = work > len(crew) or (task == "restock" and work > 0)
            may_hire_again = view.tick >= self._hired_at.get(task, -1) + view.scenario.ticks_per_day // 3 or not crew
            if is_short and may_hire_again and all(each.task for each in crew):
                for option in roles.values():
                    if option.can_hire and (not crew or option.hire_cost_cents <= _spare_cash(view)):
                        self._hired_at[task] = view.tick
                        yield Move("hire_staff", {"definitionId": option.definition_id})

    def _build(self, view: WorldView) -> Iterator[Move]:
        for option in () if _is_saving_up(view) else self._wanted(view):
            if option.construction_cost_cents > _spare_cash(view):
                return
            doors = [door for building in view.buildings for door in building.entrances] or view.map.spawn_points
            near: Pos = self._rng.choice(doors)
            for x, y, rotation in sample_sites(VisibleMap(view).sites(option, near)):
                yield Move("build", {"definitionId": option.definition_id, "x": x, "y": y, "rotation": rotation})
            self._has_no_site.add(option.definition_id)

    def _wanted(self, view: WorldView) -> list[BuildOption]:
        """Most wanted first."""
        built = Counter(each.definition_id for each in (*view.buildings, *view.construction_sites))
        queued = Counter[str]()
        for building in view.buildings:
            queued[building.definition_id] += building.queue_length
        options = [
            option
            for option in view.build_options
            if option.definition_id not in self._has_no_site and set(option.blocked_by) <= {"insufficient_funds"}
        ]
        options.sort(key=lambda option: option.construction_cost_cents)
        services = [option for option in options if option.operation == "service"]
        untried = [option for option in services if not built[option.definition_id]]
        busy = [
            option
            for option in services
            if 0 < _LONG_QUEUE * (count := built[option.definition_id]) <= queued[option.definition_id]
            if option.product_ids or count * _GUESTS_PER_FREE_SERVICE < len(view.guests)
        ]
        busy.sort(key=lambda option: -queued[option.definition_id] / built[option.definition_id] ** 2)
        if built.total() * _GUESTS_PER_SERVICE > len(view.guests):
            busy = []
        extras = [option for option in options if option.operation != "service" and not built[option.definition_id]]
        affordable = [option for option in untried if option.construction_cost_cents <= _spare_cash(view)]
        return affordable + busy[:1] + (untried or extras)


def _is_saving_up(view: WorldView) -> bool:
    """Whether only money is still wanted, and it is too late for another building to pay for itself."""
    limit = view.scenario.time_limit_ticks
    wanted = {objective.unit for objective in view.objectives if objective.state == "active"}
    return wanted == {"cents"} and limit is not None and 2 * view.tick >= limit


def _spare_cash(view: WorldView) -> int:
    wages = {option.definition_id: option.wage_cents_per_day for option in view.staff_options}
    upkeep = {option.definition_id: option.operating_cost_cents_per_day for option in view.build_options}
    daily = sum(wages[each.role_id] for each in view.staff) + sum(upkeep[each.definition_id] for each in view.buildings)
    return view.finances.cash_cents - _RESERVE_DAYS * daily
