"""System 12: builders work on sites, and finished sites become buildings."""

from fateline.kinds.world.rules.audit import hidden
from fateline.kinds.world.rules.building_changes import add_building, revise_map
from fateline.kinds.world.rules.context import Frame
from fateline.kinds.world.rules.state import OPEN, Lot

_SYSTEM = 12


def advance_construction(frame: Frame) -> Frame:
    world = frame.world
    if not world.sites:
        return frame
    builders = {e.job.target: e.member for e in frame.errands if e.member.working and e.job.on == "construction-site"}
    for site in world.sites:
        if builder := builders.get(site.number):
            left = world.work_left[site.number] - frame.work_rate(builder.role_id, "build")
            world.work_left[site.number] = max(0, left)
            if frame.events:
                site_id = f"construction-site:{site.number}"
                frame.events.emit("construction.progressed", constructionSiteId=site_id, workRemaining=max(0, left))
            if left <= 0:
                _finish(frame, site)
                frame.complete_task(builder)
    return frame


def _finish(frame: Frame, site: Lot) -> None:
    world = frame.world
    del world.work_left[site.number]
    world.sites = tuple(other for other in world.sites if other != site)
    add_building(world, frame.catalog, site._replace(number=site.number + 1), OPEN)
    revise_map(frame)
    frame.count("buildingsCompleted")

    site_id, building_id = f"construction-site:{site.number}", f"building:{site.number + 1}"
    frame.audit.record(_SYSTEM, hidden("map.revision", "building_completed", world.revision, world.revision - 1))
    frame.audit.record(_SYSTEM, hidden(f"constructionSites.{site_id}.exists", "building_completed", False, True))
    frame.audit.record(_SYSTEM, hidden(f"buildings.{building_id}.exists", "building_completed", True))
    if frame.events:
        frame.events.emit("construction.completed", constructionSiteId=site_id, buildingId=building_id)
