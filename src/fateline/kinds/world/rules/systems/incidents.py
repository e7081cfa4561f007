"""System 16: incidents run out or are resolved by their condition, and new ones are rolled."""

from collections.abc import Iterator

from fateline.kinds.world.rules.compiled import Roll
from fateline.kinds.world.rules.context import Frame
from fateline.kinds.world.rules.effects import Cause
from fateline.kinds.world.rules.incidents import announce, mark_resolved, start_incident
from fateline.kinds.world.rules.tables import NONE, rows_where

_SYSTEM, _STREAM = 16, "incidents"
_CERTAIN = 10_000

# A definition, and the zone and building that it is linked to.
_Spot = tuple[int, int, int]


def run_incidents(frame: Frame) -> Frame:
    _resolve_finished(frame)
    for spot in list(_roll_all(frame)):
        _raise(frame, *spot)
    return frame


def _resolve_finished(frame: Frame) -> None:
    incidents = frame.world.incidents
    finished = (incidents.expires_at != NONE) & (incidents.expires_at <= frame.tick)
    for definition, holds in frame.script.resolves_when.items():
        if holds(frame):
            finished |= incidents.definition == definition
    for row in rows_where(finished & incidents.unresolved()).tolist():
        if incidents.resolved_at[row] == NONE:
            mark_resolved(frame, row)
            cause = Cause(_SYSTEM, _STREAM, "incident_resolved", incident=row)
            frame.script.on_resolve[incidents.definition.item(row)].apply(frame, cause)


def _roll_all(frame: Frame) -> Iterator[_Spot]:
    possible: dict[str, list[Roll]] = {}
    for roll in frame.script.rolls:
        if roll.trigger(frame):
            possible.setdefault(roll.scope, []).append(roll)
    if not possible:
        return
    busy = _busy_spots(frame)
    if "world" in possible:
        yield from _roll(frame, possible["world"], busy, [(NONE, NONE, 0)])
    if "zone" in possible:
        zones = range(len(frame.catalog.ground.zones))
        yield from _roll(frame, possible["zone"], busy, [(zone, NONE, 0) for zone in zones])
    if "building" in possible:
        risks = zip(frame.layout.placements, frame.layout.nearby["incident_risk"].tolist(), strict=True)
        yield from _roll(frame, possible["building"], busy, [(NONE, lot.number, risk) for lot, risk in risks])


def _busy_spots(frame: Frame) -> set[_Spot]:
    """Where an incident is still going on or cooling down."""
    incidents = frame.world.incidents
    cooling = frame.tick < incidents.started_at + frame.catalog.cooldowns[incidents.definition]
    rows = rows_where(frame.script.is_rolled[incidents.definition] & (incidents.unresolved() | cooling))
    columns = (incidents.definition, incidents.zone, incidents.building)
    return set(zip(*(column[rows].tolist() for column in columns), strict=True))


def _roll(frame: Frame, rolls: list[Roll], busy: set[_Spot], places: list[tuple[int, int, int]]) -> Iterator[_Spot]:
    """At each place (a zone, a building and its added risk), every candidate draws and one that passed is picked."""
    rng = frame.stream(_STREAM)
    for zone, building, risk in places:
        passed = []
        for roll in rolls:
            if (roll.definition, zone, building) not in busy and rng.below(_CERTAIN) < roll.chance + risk:
                passed.append(roll)
        if passed:
            yield passed[rng.weighted([roll.weight for roll in passed])].definition, zone, building


def _raise(frame: Frame, definition: int, zone: int, building: int) -> None:
    cell = NONE
    if building != NONE:
        box = frame.layout.boxes[building]
        cell = box.y * frame.catalog.ground.width + box.x
    row = start_incident(frame, definition, 1, _STREAM, zone=zone, building=building, cell=cell)
    if row != NONE:
        frame.count("incidentsRaised")
        announce(frame, "incident.raised", row)
        frame.script.on_start[definition].apply(frame, Cause(_SYSTEM, _STREAM, "incident_raised", incident=row))
