"""Starting and resolving an incident, for the systems and effects that do."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fateline.kinds.world.rules import limits
from fateline.kinds.world.rules.tables import NONE

if TYPE_CHECKING:
    from fateline.kinds.world.rules.context import Frame


def start_incident(
    frame: Frame,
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
    incidents = frame.world.incidents
    if len(incidents) >= limits.INCIDENTS:
        return NONE
    expires_at = NONE
    lasts = frame.catalog.incidents.entries[definition].duration_ticks
    if lasts and stream:
        ticks = lasts.min if lasts.min == lasts.max else frame.stream(stream).between(lasts.min, lasts.max)
        expires_at = limits.saturate(frame.tick + ticks)
    return incidents.append(
        number=frame.world.take_numbers(),
        definition=definition,
        building=building,
        guest=guest,
        zone=zone,
        cell=cell,
        amount=amount,
        started_at=frame.tick,
        expires_at=expires_at,
        resolved_at=NONE,
    )


def mark_resolved(frame: Frame, row: int) -> None:
    frame.world.incidents.resolved_at[row] = frame.tick
    announce(frame, "incident.resolved", row)


def announce(frame: Frame, event: str, row: int) -> None:
    if frame.events:
        incidents = frame.world.incidents
        definition_id = frame.catalog.incidents.ids[incidents.definition[row]]
        incident_id = f"incident:{incidents.number[row]}"
        frame.events.emit(event, incidentId=incident_id, definitionId=definition_id, tick=frame.tick)
