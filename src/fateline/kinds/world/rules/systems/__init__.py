"""One tick: twenty systems, one module each, always in this order."""

from fateline.kinds.world.rules.systems.alerts import update_alerts
from fateline.kinds.world.rules.systems.buildings import restock_buildings
from fateline.kinds.world.rules.systems.cleanliness_wear import apply_building_meters
from fateline.kinds.world.rules.systems.construction import advance_construction
from fateline.kinds.world.rules.systems.failure import evaluate_failures
from fateline.kinds.world.rules.systems.finance import charge_running_costs
from fateline.kinds.world.rules.systems.guest_intent import choose_intents
from fateline.kinds.world.rules.systems.guest_move import move_guests
from fateline.kinds.world.rules.systems.guest_needs import drift_needs
from fateline.kinds.world.rules.systems.guest_path import assign_paths
from fateline.kinds.world.rules.systems.guest_service import serve_guests
from fateline.kinds.world.rules.systems.guest_spawn import spawn_guest
from fateline.kinds.world.rules.systems.incidents import run_incidents
from fateline.kinds.world.rules.systems.objectives import evaluate_objectives
from fateline.kinds.world.rules.systems.queues import update_queues
from fateline.kinds.world.rules.systems.scenario import run_scenario
from fateline.kinds.world.rules.systems.staff_work import work_tasks
from fateline.kinds.world.rules.systems.task_assign import assign_tasks
from fateline.kinds.world.rules.systems.task_generate import list_jobs
from fateline.kinds.world.rules.systems.tick_finalize import finalize_tick

SYSTEMS = (
    run_scenario,
    spawn_guest,
    drift_needs,
    serve_guests,
    update_queues,
    choose_intents,
    assign_paths,
    move_guests,
    list_jobs,
    assign_tasks,
    work_tasks,
    advance_construction,
    restock_buildings,
    apply_building_meters,
    charge_running_costs,
    run_incidents,
    evaluate_objectives,
    evaluate_failures,
    update_alerts,
    finalize_tick,
)
