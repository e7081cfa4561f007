"""One tick: twenty systems, one module each, always in this order."""

from fateline.kinds.world_graph.systems.alerts import update_alerts
from fateline.kinds.world_graph.systems.buildings import restock_buildings
from fateline.kinds.world_graph.systems.cleanliness_wear import settle_building_meters
from fateline.kinds.world_graph.systems.construction import advance_construction
from fateline.kinds.world_graph.systems.failure import judge_failure
from fateline.kinds.world_graph.systems.finance import charge_running_costs
from fateline.kinds.world_graph.systems.guest_intent import choose_intents
from fateline.kinds.world_graph.systems.guest_move import move_guests
from fateline.kinds.world_graph.systems.guest_needs import drift_needs
from fateline.kinds.world_graph.systems.guest_path import bind_paths
from fateline.kinds.world_graph.systems.guest_service import serve_guests
from fateline.kinds.world_graph.systems.guest_spawn import spawn_guest
from fateline.kinds.world_graph.systems.incidents import run_incidents
from fateline.kinds.world_graph.systems.objectives import judge_objectives
from fateline.kinds.world_graph.systems.queues import update_queues
from fateline.kinds.world_graph.systems.scenario import run_scenario
from fateline.kinds.world_graph.systems.staff_work import work_tasks
from fateline.kinds.world_graph.systems.task_assign import assign_tasks
from fateline.kinds.world_graph.systems.task_generate import list_jobs
from fateline.kinds.world_graph.systems.tick_finalize import finalize_tick

SYSTEMS = (
    run_scenario,
    spawn_guest,
    drift_needs,
    serve_guests,
    update_queues,
    choose_intents,
    bind_paths,
    move_guests,
    list_jobs,
    assign_tasks,
    work_tasks,
    advance_construction,
    restock_buildings,
    settle_building_meters,
    charge_running_costs,
    run_incidents,
    judge_objectives,
    judge_failure,
    update_alerts,
    finalize_tick,
)
