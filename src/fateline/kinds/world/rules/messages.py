"""The kind's reason codes, built-in strings and event names."""

from collections.abc import Mapping

from fateline.core.events import Severity

REASONS: Mapping[str, str] = {
    # Rejections
    "unexpected_params": "That action takes no such detail.",
    "unknown_entity": "There is no such thing here.",
    "insufficient_funds": "You can't afford that.",
    "building_locked": "That building has not been unlocked.",
    "building_limit_reached": "You may not have any more of those.",
    "staff_limit_reached": "You may not hire any more of those.",
    "building_not_open": "That needs an open building.",
    "price_out_of_range": "That price is outside what may be charged.",
    "ticks_not_positive": "Time moves forward by at least one tick.",
    "tick_limit_reached": "That is more ticks than one move may take.",
    "placement_out_of_bounds": "That does not fit on the map.",
    "placement_overlaps": "Something is already there.",
    "placement_terrain_unsuitable": "That can't stand on this ground, or face this way.",
    "placement_unreachable": "Guests could not reach its entrance.",
    # Audit rows
    "building_placed": "A building went up.",
    "construction_started": "Work began on a building.",
    "building_completed": "A building was finished.",
    "building_demolished": "A building was pulled down.",
    "building_opened": "A building opened.",
    "building_closed": "A building closed.",
    "building_broken": "A building broke down.",
    "building_repaired": "A building was repaired.",
    "staff_hired": "Someone was hired.",
    "staff_fired": "Someone was let go.",
    "staff_assigned": "Someone was given a new post.",
    "price_set": "A price changed.",
    "alert_dismissed": "An alert was dismissed.",
    "scenario_effect": "The scenario took a turn.",
    "guest_served": "Guests were served.",
    "running_costs": "Wages and upkeep were paid.",
    "incident_raised": "Something happened.",
    "incident_resolved": "An incident is over.",
    "objective_progressed": "An objective's figure moved.",
    "objective_met": "An objective was met.",
    "failure_triggered": "A way to lose came true.",
    "scenario_resolved": "The scenario is over.",
    "ticks_advanced": "Time passed.",
    # Findings
    "invalid_world_graph_content": "Part of the world has the wrong shape.",
    "invalid_array": "A list is missing or empty.",
    "invalid_definition": "A catalogue entry is not an object.",
    "invalid_definition_text": "An entry lacks the key of its name or description.",
    "invalid_id": "An id is empty or has a dot in it.",
    "duplicate_id": "An id appears twice.",
    "invalid_integer": "A number is outside its range.",
    "unsafe_integer": "A number is not a whole one that JSON carries exactly.",
    "unknown_reference": "An id names nothing.",
    "position_out_of_bounds": "A position is off the map.",
    "missing_spawn": "A map has nowhere for guests to arrive.",
    "missing_exit": "A map has nowhere for guests to leave.",
    "spawn_not_traversable": "Guests would arrive on ground that can't be walked.",
    "exit_not_traversable": "An exit is on ground that can't be walked.",
    "invalid_edge_cost": "A step would cost less than 1.",
    "invalid_footprint": "A footprint has no area.",
    "invalid_building_geometry": "Something has no entrance or no way to face.",
    "invalid_cost": "A cost is negative.",
    "invalid_inventory": "Stock is negative or over its capacity.",
    "invalid_work_rate": "A rate of work is below 1.",
    "invalid_initial_wear": "A building would start out broken.",
    "invalid_condition": "A condition is not well formed.",
    "condition_depth_exceeded": "A condition is nested too deeply.",
    "invalid_effect": "An effect is not well formed.",
    "invalid_counter_increment": "A counter can only go up, by a whole number.",
    "undeferrable_building_meter_effect": "An effect changes wear too late in the tick for a building to break.",
    "invalid_time_limit_pair": "A time limit needs both its ticks and its failure.",
    "invalid_migration": "A migration step is not valid.",
    "limit_exceeded": "The world is larger than the engine's limits.",
    "disconnected_map": "Guests can't get from where they arrive to an exit.",
    "inert_scenario": "A scenario has nothing to win.",
}

STRINGS: Mapping[str, str] = {
    f"world-graph.{key}": text
    for key, text in {
        "scene.summary": (
            "Tick {tick} • cash {cash} • guests {guests} • buildings {buildings} • objectives {objectives}"
        ),
        "action.build": "Build",
        "action.demolish": "Demolish",
        "action.hire_staff": "Hire",
        "action.fire_staff": "Fire",
        "action.assign_staff": "Post staff",
        "action.set_price": "Set a price",
        "action.open_building": "Open",
        "action.close_building": "Close",
        "action.dismiss_alert": "Dismiss an alert",
        "action.advance_ticks": "Let time pass",
        "alert.building-broken.title": "Breakdown",
        "alert.building-broken.message": "A building has worn out, and serves nobody until it is repaired.",
        "alert.scenario-resolved.title": "The end",
        "alert.scenario-resolved.message": "The scenario is over.",
    }.items()
}

_BY_SEVERITY: Mapping[Severity, str] = {
    "info": """building.placed construction.completed staff.hired incident.raised incident.resolved objective.met
        failure.triggered scenario.resolved achievement.unlocked""",
    "debug": """batch.started batch.ended building.demolished building.status.changed staff.fired
        scenario.effect.applied guest.path.failed guest.departed finance.charged objective.progressed
        failure.progressed alert.raised""",
    "trace": """guest.spawned guest.meter.changed guest.intent.selected guest.path.committed guest.moved guest.served
        queue.joined queue.abandoned service.started task.candidate.generated staff.assigned staff.task.assigned
        staff.task.completed staff.task.cancelled staff.moved construction.progressed building.meter.changed
        alert.dismissed alert.cleared tick.finalized""",
}
EVENTS: Mapping[str, Severity] = {name: severity for severity, names in _BY_SEVERITY.items() for name in names.split()}
