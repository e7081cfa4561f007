"""System 19: unlock achievements, and keep one alert for each thing that deserves one."""

import numpy as np

from fateline.kinds.world.rules.audit import shown
from fateline.kinds.world.rules.context import Frame
from fateline.kinds.world.rules.state import ALERT_TYPES, BROKEN, BUILDING_BROKEN, INCIDENT_ACTIVE, SCENARIO_RESOLVED
from fateline.kinds.world.rules.tables import NONE, Ints, Mask, Table, rows_where

_SYSTEM = 19


def update_alerts(frame: Frame) -> Frame:
    _unlock_achievements(frame)
    world = frame.world
    new_incidents = _reconcile(frame, INCIDENT_ACTIVE, world.incidents, world.incidents.unresolved())
    newly_broken = _reconcile(frame, BUILDING_BROKEN, world.buildings, world.buildings.status == BROKEN)
    for row in new_incidents.tolist():
        _raise(frame, INCIDENT_ACTIVE, world.incidents.number.item(row), world.incidents.definition.item(row))
    for row in newly_broken.tolist():
        _raise(frame, BUILDING_BROKEN, world.buildings.number.item(row))
    if world.resolution:
        _raise(frame, SCENARIO_RESOLVED)
    return frame


def _unlock_achievements(frame: Frame) -> None:
    for achievement_id, earned in frame.script.earned_when.items():
        if achievement_id not in frame.world.achievements and earned(frame):
            frame.world.achievements += (achievement_id,)
            row = shown(f"unlockedAchievementIds.{achievement_id}.exists", "achievement_unlocked", True)
            frame.audit.record(_SYSTEM, row)
            if frame.events:
                frame.events.emit("achievement.unlocked", achievementId=achievement_id)


def _reconcile(frame: Frame, alert_type: int, sources: Table, alarming: Mask) -> Ints:
    """Clear the alerts of one type whose source has calmed, and return the rows of sources that lack one.

    A source is never dropped before its alert is cleared, so each look-up finds it.
    """
    alerts = frame.world.alerts
    standing = rows_where((alerts.type == alert_type) & (alerts.cleared_at == NONE))
    if not len(standing):
        return rows_where(alarming)
    rows = sources.number.searchsorted(alerts.source[standing])
    cleared = standing[~alarming[rows]]
    alerts.cleared_at[cleared] = frame.tick
    if frame.events:
        for number in alerts.number[cleared].tolist():
            frame.events.emit("alert.cleared", alertId=f"alert:{number}", type=ALERT_TYPES[alert_type])
    lacking = np.array(alarming)
    lacking[rows] = False
    return rows_where(lacking)


def _raise(frame: Frame, alert_type: int, source: int = NONE, definition: int = NONE) -> None:
    number = frame.world.take_numbers()
    frame.world.alerts.append(
        number=number,
        type=alert_type,
        source=source,
        definition=definition,
        issued_at=frame.tick,
        dismissed_at=NONE,
        cleared_at=NONE,
    )
    if frame.events:
        frame.events.emit("alert.raised", alertId=f"alert:{number}", type=ALERT_TYPES[alert_type])
