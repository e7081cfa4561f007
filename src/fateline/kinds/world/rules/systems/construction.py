"""System 12: builders work on sites, and finished sites become buildings."""

from fateline.kinds.world.rules.audit import hidden
from fateline.kinds.world.rules.building_changes import add_building, revise_map
from fateline.kinds.world.rules.layout import PlacedBuilding
from fateline.kinds.world.rules.state import OPEN
from fateline.kinds.world.rules.tick import TickContext

_SYSTEM = 12


def advance_construction(ctx: TickContext) -> None:
    world = ctx.world
    if not world.sites:
        return
    builders = {e.job.target: e.member for e in ctx.tasks if e.member.working and e.job.on == "construction-site"}
    for site in world.sites:
        if builder := builders.get(site.number):
            left = world.work_left[site.number] - ctx.work_rate(builder.role_id, "build")
            world.work_left[site.number] = max(0, left)
            if ctx.events:
                site_id = f"construction-site:{site.number}"
                ctx.events.emit("construction.progressed", constructionSiteId=site_id, workRemaining=max(0, left))
            if left <= 0:
                _finish(ctx, site)
                ctx.complete_task(builder)


def _finish(ctx: TickContext, site: PlacedBuilding) -> None:
    world = ctx.world
    del world.work_left[site.number]
    world.sites = tuple(other for other in world.sites if other != site)
    add_building(world, ctx.catalog, site._replace(number=site.number + 1), OPEN)
    revise_map(ctx)
    ctx.count("buildingsCompleted")

    site_id, building_id = f"construction-site:{site.number}", f"building:{site.number + 1}"
    ctx.audit.record(_SYSTEM, hidden("map.revision", "building_completed", world.revision, world.revision - 1))
    ctx.audit.record(_SYSTEM, hidden(f"constructionSites.{site_id}.exists", "building_completed", False, True))
    ctx.audit.record(_SYSTEM, hidden(f"buildings.{building_id}.exists", "building_completed", True))
    if ctx.events:
        ctx.events.emit("construction.completed", constructionSiteId=site_id, buildingId=building_id)
