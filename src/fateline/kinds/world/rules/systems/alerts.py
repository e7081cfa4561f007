"""System 19: unlock achievements, and keep one alert for each active incident, broken building and ending."""

import numpy as np

from fateline.kinds.world.rules.audit import shown
from fateline.kinds.world.rules.state import ALERT_TYPES, BROKEN, BUILDING_BROKEN, INCIDENT_ACTIVE, SCENARIO_RESOLVED
from fateline.kinds.world.rules.tables import NONE, Ints, Mask, Table, rows_where
from fateline.kinds.world.rules.tick import TickContext

_SYSTEM = 19


def update_alerts(ctx: TickContext) -> None:
    _unlock_achievements(ctx)
    world = ctx.world
    new_incidents = _reconcile(ctx, INCIDENT_ACTIVE, world.incidents, world.incidents.unresolved())
    newly_broken = _reconcile(ctx, BUILDING_BROKEN, world.buildings, world.buildings.status == BROKEN)
    for row in new_incidents.tolist():
        _raise(ctx, INCIDENT_ACTIVE, world.incidents.number.item(row), world.incidents.definition.item(row))
    for row in newly_broken.tolist():
        _raise(ctx, BUILDING_BROKEN, world.buildings.number.item(row))
    if world.resolution:
        _raise(ctx, SCENARIO_RESOLVED)


def _unlock_achievements(ctx: TickContext) -> None:
    for achievement_id, earned in ctx.compiled.earned_when.items():
        if achievement_id not in ctx.world.achievements and earned(ctx):
            ctx.world.achievements += (achievement_id,)
            row = shown(f"unlockedAchievementIds.{achievement_id}.exists", "achievement_unlocked", True)
            ctx.audit.record(_SYSTEM, row)
            if ctx.events:
                ctx.events.emit("achievement.unlocked", achievementId=achievement_id)


def _reconcile(ctx: TickContext, alert_type: int, sources: Table, alarming: Mask) -> Ints:
    """Clear the alerts of one type whose source no longer needs one, and return the rows of sources that lack one.

    A source is never dropped before its alert is cleared, so each look-up finds it.
    """
    alerts = ctx.world.alerts
    standing = rows_where((alerts.type == alert_type) & (alerts.cleared_at == NONE))
    if not len(standing):
        return rows_where(alarming)
    rows = sources.number.searchsorted(alerts.source[standing])
    cleared = standing[~alarming[rows]]
    alerts.cleared_at[cleared] = ctx.tick
    if ctx.events:
        for number in alerts.number[cleared].tolist():
            ctx.events.emit("alert.cleared", alertId=f"alert:{number}", type=ALERT_TYPES[alert_type])
    lacking = np.array(alarming)
    lacking[rows] = False
    return rows_where(lacking)


def _raise(ctx: TickContext, alert_type: int, source: int = NONE, definition: int = NONE) -> None:
    number = ctx.world.take_numbers()
    ctx.world.alerts.append(
        number=number,
        type=alert_type,
        source=source,
        definition=definition,
        issued_at=ctx.tick,
        dismissed_at=NONE,
        cleared_at=NONE,
    )
    if ctx.events:
        ctx.events.emit("alert.raised", alertId=f"alert:{number}", type=ALERT_TYPES[alert_type])
