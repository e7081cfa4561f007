"""System 16: incidents run out or are resolved by their condition, and new ones are rolled."""

from collections.abc import Iterator

from fateline.kinds.world.rules.compiled import Roll
from fateline.kinds.world.rules.effects import Cause
from fateline.kinds.world.rules.incidents import emit_incident, mark_resolved, start_incident
from fateline.kinds.world.rules.tables import NONE, rows_where
from fateline.kinds.world.rules.tick import TickContext

_SYSTEM, _STREAM = 16, "incidents"
_CERTAIN = 10_000

# A definition, and the zone and building that it is linked to.
_Key = tuple[int, int, int]


def run_incidents(ctx: TickContext) -> None:
    _resolve_finished(ctx)
    for key in list(_roll_all(ctx)):
        _raise(ctx, *key)


def _resolve_finished(ctx: TickContext) -> None:
    incidents = ctx.world.incidents
    finished = (incidents.expires_at != NONE) & (incidents.expires_at <= ctx.tick)
    for definition, holds in ctx.compiled.resolves_when.items():
        if holds(ctx):
            finished |= incidents.definition == definition
    for row in rows_where(finished & incidents.unresolved()).tolist():
        if incidents.resolved_at[row] == NONE:
            mark_resolved(ctx, row)
            cause = Cause(_SYSTEM, _STREAM, "incident_resolved", incident=row)
            ctx.compiled.on_resolve[incidents.definition.item(row)].apply(ctx, cause)


def _roll_all(ctx: TickContext) -> Iterator[_Key]:
    possible: dict[str, list[Roll]] = {}
    for roll in ctx.compiled.rolls:
        if roll.trigger(ctx):
            possible.setdefault(roll.scope, []).append(roll)
    if not possible:
        return
    busy = _busy_keys(ctx)
    if "world" in possible:
        yield from _roll(ctx, possible["world"], busy, [(NONE, NONE, 0)])
    if "zone" in possible:
        zones = range(len(ctx.catalog.tiles.zones))
        yield from _roll(ctx, possible["zone"], busy, [(zone, NONE, 0) for zone in zones])
    if "building" in possible:
        risks = zip(ctx.layout.placements, ctx.layout.nearby["incident_risk"].tolist(), strict=True)
        yield from _roll(ctx, possible["building"], busy, [(NONE, placed.number, risk) for placed, risk in risks])


def _busy_keys(ctx: TickContext) -> set[_Key]:
    """Where an incident is still going on or cooling down."""
    incidents = ctx.world.incidents
    cooling = ctx.tick < incidents.started_at + ctx.catalog.cooldowns[incidents.definition]
    rows = rows_where(ctx.compiled.is_rolled[incidents.definition] & (incidents.unresolved() | cooling))
    columns = (incidents.definition, incidents.zone, incidents.building)
    return set(zip(*(column[rows].tolist() for column in columns), strict=True))


def _roll(ctx: TickContext, rolls: list[Roll], busy: set[_Key], places: list[tuple[int, int, int]]) -> Iterator[_Key]:
    """At each place (a zone, a building and its added risk), every candidate draws and one that passed is picked."""
    rng = ctx.stream(_STREAM)
    for zone, building, risk in places:
        passed = []
        for roll in rolls:
            if (roll.definition, zone, building) not in busy and rng.below(_CERTAIN) < roll.chance + risk:
                passed.append(roll)
        if passed:
            yield passed[rng.weighted([roll.weight for roll in passed])].definition, zone, building


def _raise(ctx: TickContext, definition: int, zone: int, building: int) -> None:
    cell = NONE
    if building != NONE:
        box = ctx.layout.boxes[building]
        cell = box.y * ctx.catalog.tiles.width + box.x
    row = start_incident(ctx, definition, 1, _STREAM, zone=zone, building=building, cell=cell)
    if row != NONE:
        ctx.count("incidentsRaised")
        emit_incident(ctx, "incident.raised", row)
        ctx.compiled.on_start[definition].apply(ctx, Cause(_SYSTEM, _STREAM, "incident_raised", incident=row))
