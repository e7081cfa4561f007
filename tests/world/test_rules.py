"""The rules that no recorded game reaches."""

import pytest

from tests.support import Recorder
from tests.world.support import Park, world

KIOSK = {"K": {"building": "kiosk"}}
POP = {"pop": {"price": 1}}
KIOSKS = {"buildings": {"kiosk": {"sells": "pop", "time": 1}}, "products": POP, "legend": KIOSK}
NOBODY = {"most": 0}


def test_guests_go_where_their_most_urgent_need_is_met():
    park = Park.of(
        "E=====\n.A...B",
        legend={"A": {"building": "bar"}, "B": {"building": "grill"}},
        needs={"thirst": {"start": 900}, "hunger": {"start": 200}},
        buildings={"bar": {"do": "thirst += 10"}, "grill": {"do": "hunger += 10"}},
    ).tick()
    assert (park.guest.intent.building_id, park.guest.intent.product_id) == ("building:2", None)


def test_a_guest_whose_need_runs_out_leaves_the_queue_and_departs_unhappy():
    park = Park.of(
        "E==\n.K.", **KIOSKS | {"buildings": {"kiosk": {"time": 50}}}, needs={"thirst": {"start": 10, "drift": -2}}
    )
    assert park.tick(4).guest.lifecycle == "queued"
    assert park.tick().view.guests == ()
    assert (park.count("guestsDeparted"), park.count("guestsDissatisfied")) == (1, 1)


def test_running_out_of_patience_costs_satisfaction_and_a_sale_adds_some():
    guests = {"guest": {"patience": 2, "satisfaction": 50}}
    slow = Park.of("E==\n.K.", **KIOSKS | {"buildings": {"kiosk": {"time": 50}}}, guests=guests)
    assert (slow.tick(4).guest.satisfaction, Park.of("E==\n.K.", **KIOSKS).tick(3).guest.satisfaction) == (45, 51)


def test_arrivals_take_the_gates_in_turn():
    park = Park.of("E.E\n.E.", arrivals={"every": 1, "most": 4}).tick(4)
    assert [(guest.x, guest.y) for guest in park.view.guests] == [(0, 0), (2, 0), (1, 1), (0, 0)]


def test_a_guest_is_moved_out_from_under_a_building_and_removed_when_walled_in():
    legend = {"I": {"terrain": "grass", "gate": "in"}, "O": {"terrain": "grass", "gate": "out"}}
    park = Park.of(
        "I.I.O", legend=legend, buildings={"wall": {"doors": [[1, 0]]}}, guests={"guest": {"stay": 3}}
    ).tick()
    assert park.build("wall", 0, 0) is None
    assert (park.guest.x, park.guest.y) == (1, 0)
    assert park.build("wall", 3, 0, 180) is None
    assert (park.tick(2).view.guests, park.count("guestsDeparted")) == ((), 1)


def test_a_route_goes_up_then_left_when_the_cost_is_equal():
    park = Park.of("K..\n...\n..G", **KIOSKS | {"legend": KIOSK | {"G": {"terrain": "grass", "gate": "both"}}})
    assert [(park.tick().guest.x, park.guest.y) for _ in range(3)] == [(2, 1), (1, 1), (0, 1)]


def test_a_full_zone_turns_away_those_outside_it():
    park = Park.of("E===\n...K", **KIOSKS, zones={"far": {"x": "2..3", "holds": 1}}, arrivals={"every": 4, "most": 2})
    assert [guest.intent.kind for guest in park.tick(5).view.guests] == ["seek_service", "wait"]


@pytest.mark.parametrize(("aura", "chosen"), [({}, 0), ({"looks": 9}, 2), ({"demand": 9}, 2), ({"noise": -9}, 2)])
def test_surroundings_sway_the_choice(aura, chosen):
    legend = KIOSK | {"T": {"scenery": "tree"}}
    park = Park.of("E====\nK..KT", **KIOSKS | {"legend": legend}, scenery={"tree": {"nearby": {"radius": 1} | aura}})
    assert park.tick().guest.intent.building_id == f"building:{chosen}"


def test_surroundings_slow_the_drain_of_needs_and_add_to_the_risk():
    park = Park.of(
        "E=\nKT",
        **KIOSKS | {"legend": KIOSK | {"T": {"scenery": "tree"}}},
        scenery={"tree": {"nearby": {"drift": 3, "risk": 100}}},
        needs={"rest": {"start": 500, "drift": -5}},
        incidents={"fire": {"where": "building", "chance": 0}},
    ).tick(2)
    assert (park.guest.needs, [each.building_id for each in park.view.incidents]) == ({"rest": 496}, ["building:0"])


def test_a_bin_takes_litter_until_it_is_full_and_is_emptied_each_day():
    park = Park.of(
        "E=\nKB",
        day=10,
        legend=KIOSK | {"B": {"building": "bin"}},
        buildings={"kiosk": {"sells": "pop", "time": 1}, "bin": {"bin": {"takes": "cups", "holds": 3}}},
        products={"pop": {"litter": "cups"}},
        incidents={"cups": {}},
    )
    assert (park.tick(10).count("servicesCompleted"), park.count("litterCreated")) == (4, 1)
    assert (park.tick(6).count("servicesCompleted"), park.count("litterCreated")) == (7, 1)


def messy(**sections):
    return Park.of(
        "E======\n.......",
        arrivals=NOBODY,
        zones={"near": {"x": 2, "reach": 0}, "far": {"x": 6, "reach": 0}},
        incidents={"mess": {"fixed_by": "clean"}},
        staff={"sweeper": {"does": {"clean": 1}}},
        schedule={"do": "start(mess, far, 4); start(mess, near, 4)"},
        **sections,
    )


def test_staff_take_the_nearest_job_that_nobody_holds():
    park = messy()
    for _ in range(3):
        park.hire("sweeper")
    assert [each.task and each.task.target_id for each in park.tick().view.staff] == ["incident:4", "incident:3", None]


def test_staff_posted_to_a_zone_keep_to_it():
    park = messy()
    park.hire("sweeper", zoneId="far")
    assert [each.zone_id for each in park.tick(30).view.incidents] == ["near"]


@pytest.mark.parametrize(("sheds", "cleaned"), [(0, 1), (1, 2), (2, 2)])
def test_support_buildings_add_one_and_do_not_stack(sheds, cleaned):
    park = messy(buildings={"shed": {"helps": "clean"}})
    assert [park.build("shed", 4 + n, 1, 180) for n in range(sheds)] == [None] * sheds
    park.hire("sweeper")
    assert park.tick(3).count("litterCleaned") == cleaned


def test_a_building_serves_only_while_its_staff_are_at_work():
    park = Park.of("E==\n.K.", **KIOSKS | {"buildings": {"kiosk": {"staff": {"clerk": 1}}}}, staff={"clerk": {}})
    clerk = park.hire("clerk")
    assert park.tick(20).count("servicesCompleted") == 0
    assert (
        served := park.do("assign_staff", staffId=clerk, buildingId="building:0").tick(20).count("servicesCompleted")
    )
    assert park.do("fire_staff", staffId=clerk).tick(20).count("servicesCompleted") == served


def test_a_worn_out_building_breaks_alerts_once_and_is_closed_when_mended():
    schedule = [{"do": "buildings.wear -= 100"}, {"tick": 5, "do": "buildings.wear += 1"}]
    park = Park.of("E==\n.K.", **KIOSKS, schedule=schedule).tick()
    [alert] = park.view.alerts
    assert (alert.type, alert.severity, alert.entity_id) == ("building_broken", "critical", "building:0")
    assert park.attempt("open_building", buildingId="building:0") == "requirement_unmet"
    assert park.do("dismiss_alert", alertId=alert.id).tick(3).view.alerts == ()
    assert park.tick(2).view.buildings[0].status == "closed"
    assert [change.reason for change in park.result.changes] == ["building_repaired", "ticks_advanced"]


def test_a_policy_is_enacted_only_when_available_and_costs_even_into_debt():
    park = Park.of(
        cash=1,
        policies={"levy": {"if": "tick >= 2", "cost": 5, "repeal_cost": 2, "do": "served += 1"}},
        schedule=[{"tick": tick, "do": do} for tick, do in enumerate(["enact(levy)"] * 4 + ["repeal(levy)"])],
    )
    assert [park.tick().view.finances.cash_cents for _ in range(6)] == [100, 100, -400, -400, -600, -600]
    assert park.count("servicesCompleted") == 2


def test_deltas_in_one_list_are_totalled_and_clamped_once():
    park = Park.of(
        needs={"fun": {"start": 900, "drift": 0}}, schedule={"tick": 1, "do": "guests.fun += 500; guests.fun -= 450"}
    )
    assert park.tick(2).guest.needs == {"fun": 950}


def test_a_batch_reports_each_figure_once():
    park = Park.of("E==\n.K.", **KIOSKS | {"buildings": {"kiosk": {"sells": "pop", "time": 1, "upkeep": 12}}}).tick(11)
    assert [(c.path, c.previous, c.value, c.reason) for c in park.result.changes] == [
        ("finances.revenueTotalCents", 0, 500, "guest_served"),
        ("finances.expensesTotalCents", 0, 110, "running_costs"),
        ("tick", 0, 11, "ticks_advanced"),
    ]


@pytest.mark.parametrize(
    ("tie", "verdict", "failure"), [("objectives_win", "win", None), ("failure_wins", "loss", "late")]
)
def test_a_batch_stops_at_the_verdict_and_precedence_settles_a_tie(tie, verdict, failure):
    heard, when = Recorder(), {"when": "tick >= 3", "for": 2}
    park = Park(world(objectives={"last": when}, failures={"late": when}, tie=tie), emitter=heard).tick(50)
    outcome = park.engine.outcome(park.state)
    assert (park.view.tick, park.engine.verdict(park.state)) == (5, verdict)
    assert (outcome.objectives_met, outcome.failure_id) == (("last",), failure)
    assert heard.named("batch.ended")[0].data == {"requestedTicks": 50, "processedTicks": 5, "finalTick": 5}
    assert (park.engine.scene(park.state).actions, park.attempt("advance_ticks", ticks=1)) == ((), "session_ended")


def test_a_game_can_start_won_without_the_reward():
    park = Park.of(cash=5, objectives={"rich": {"when": "cash >= 5", "do": "cash += 1"}})
    assert (park.state.status, park.view.finances.cash_cents) == ("ended", 500)


def test_a_metric_with_no_value_fails_every_comparison():
    park = Park.of(arrivals=NOBODY, needs={"fun": {}}, objectives={"odd": {"when": "average(fun) != 5"}})
    assert park.tick().state.status == "active"


@pytest.mark.parametrize(
    ("rule", "allowed"),
    [
        ({"on": "sand"}, [3, 4]),
        ({"beside": "water"}, [4]),
        ({"inside": "west"}, [0, 1]),
        ({"outside": "west"}, [2, 3, 4]),
        ({"near": {"zones": "west", "least": 1, "most": 2}}, [2, 3]),
    ],
)
def test_placement_rules(rule, allowed):
    document = world("E=====\n...,,~", zones={"west": {"x": "0..1"}}, buildings={"hut": rule})
    found = {x: Park(document).build("hut", x, 1, 180) for x in range(6)}
    assert found == {x: None if x in allowed else "placement_terrain_unsuitable" for x in range(6)}


def test_verbs_say_why_they_are_not_available():
    park = Park.of(cash=1, locked="hut", buildings={"hut": {"cost": 2}}, staff={"hand": {"cost": 2}})
    reasons = {
        each.id: each.reason_key and each.reason_key.split(".")[-1] for each in park.engine.scene(park.state).actions
    }
    assert reasons == {
        **dict.fromkeys(("demolish", "fire_staff", "assign_staff", "open_building"), "unknown_entity"),
        **dict.fromkeys(("close_building", "dismiss_alert"), "unknown_entity"),
        "build": "building_locked",
        "hire_staff": "insufficient_funds",
        "set_price": "building_not_open",
        "advance_ticks": None,
    }
    assert park.view.build_options[0].blocked_by == ("building_locked", "insufficient_funds")
    assert park.build("hut", 1, 1) == "building_locked"
    summary = "Tick 0 • cash 1.00 • guests 0 • buildings 0 • objectives never:0/0"
    assert park.engine.scene(park.state).body.text == summary


@pytest.mark.parametrize("ticks", [True, 1.5, "1"])
def test_a_param_of_the_wrong_type_is_an_unknown_action(ticks):
    assert Park.of().attempt("advance_ticks", ticks=ticks) == "unknown_action"


def test_each_facing_is_how_the_building_stands_once_built():
    hall = {"size": "3x2", "doors": [[0, 2], [-1, 0]]}
    facings = Park.of(buildings={"hall": hall}).view.build_options[0].facings
    assert [facing.rotation for facing in facings] == [0, 90, 180, 270]
    for facing in facings:
        park = Park.of("E=====" + "\n......" * 6, buildings={"hall": hall})
        assert park.build("hall", 1, 2, facing.rotation) is None
        built = park.view.buildings[0]
        assert (built.width, built.height) == (facing.width, facing.height)
        assert [(door.x - 1, door.y - 2) for door in built.entrances] == [(door.x, door.y) for door in facing.entrances]


def test_the_catalogue_gives_each_incident_its_kind():
    incidents = Park.of(incidents={"blaze": {"kind": "fire"}, "memo": {}}).view.catalog.incidents
    assert [(each.id, each.kind) for each in incidents] == [("blaze", "fire"), ("memo", "scripted")]
