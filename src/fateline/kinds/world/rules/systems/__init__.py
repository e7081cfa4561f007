"""One tick: twenty systems, always in this order. They are numbered from 1."""

from fateline.kinds.world.rules.systems import (
    alerts,
    buildings,
    finalize,
    guests,
    incidents,
    queues,
    scenario,
    service,
    staff,
)

SYSTEMS = (
    scenario.run_scenario,
    guests.spawn_guest,
    guests.drift_needs,
    service.serve_guests,
    queues.update_queues,
    guests.choose_intents,
    guests.assign_paths,
    guests.move_guests,
    staff.list_jobs,
    staff.assign_tasks,
    staff.work_tasks,
    buildings.advance_construction,
    buildings.restock_buildings,
    buildings.apply_building_meters,
    buildings.charge_running_costs,
    incidents.run_incidents,
    scenario.evaluate_objectives,
    scenario.evaluate_failures,
    alerts.update_alerts,
    finalize.finalize_tick,
)
