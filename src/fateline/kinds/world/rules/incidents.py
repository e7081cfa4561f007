"""Starting and resolving incidents, for both systems and effects."""

from fateline.kinds.world.rules import limits
from fateline.kinds.world.rules.context import WorldContext
from fateline.kinds.world.rules.tables import NONE


def start_incident(
    ctx: WorldContext,
    definition: int,
    amount: int,
    stream: str | None,
    *,
    building: int = NONE,
    guest: int = NONE,
    zone: int = NONE,
    cell: int = NONE,
) -> int:
    """Add an incident and return its row, or NONE if the world holds no more. With no stream it never expires."""
    incidents = ctx.world.incidents
    if len(incidents) >= limits.INCIDENTS:
        return NONE
    expires_at = NONE
    lasts = ctx.catalog.incidents.entries[definition].duration_ticks
    if lasts and stream:
        ticks = lasts.min if lasts.min == lasts.max else ctx.stream(stream).between(lasts.min, lasts.max)
        expires_at = limits.saturate(ctx.tick + ticks)
    return incidents.append(
        number=ctx.world.take_numbers(),
        definition=definition,
        building=building,
        guest=guest,
        zone=zone,
        cell=cell,
        amount=amount,
        started_at=ctx.tick,
        expires_at=expires_at,
        resolved_at=NONE,
    )


def mark_resolved(ctx: WorldContext, row: int) -> None:
    ctx.world.incidents.resolved_at[row] = ctx.tick
    emit_incident(ctx, "incident.resolved", row)


def emit_incident(ctx: WorldContext, event: str, row: int) -> None:
    if ctx.events:
        incidents = ctx.world.incidents
        definition_id = ctx.catalog.incidents.ids[incidents.definition[row]]
        incident_id = f"incident:{incidents.number[row]}"
        ctx.events.emit(event, incidentId=incident_id, definitionId=definition_id, tick=ctx.tick)
