"""Opportunities that come and go, and the week's headline."""

from fateline.kinds.simulation.rules.actions.responses import JOB_KINDS, withdraw_offer
from fateline.kinds.simulation.rules.content import Headline, Opportunity
from fateline.kinds.simulation.rules.context import ActorContext, WeekContext
from fateline.kinds.simulation.rules.formulas import free_positions
from fateline.kinds.simulation.rules.rewards import make_offer


def opportunities(week: WeekContext) -> None:
    ctx, world, catalog = week.player, week.world, week.catalog
    for offer in world.offers:
        opportunity = catalog.opportunities[offer.definition_id]
        if opportunity.contested and _job_is_gone(ctx, opportunity):
            withdraw_offer(ctx, offer, "opportunity_revoked")
            ctx.report("offer_revoked", "neutral", offerKey=opportunity.name_key)
        elif offer.expires_at_week <= world.week:
            withdraw_offer(ctx, offer, "opportunity_expired")
            ctx.report("offer_expired", "neutral", offerKey=opportunity.name_key)
    if not catalog.random_offers:
        return
    standing = {offer.definition_id for offer in world.offers}
    pool = [
        opportunity
        for opportunity in catalog.random_offers
        if opportunity.id not in standing and ctx.holds(opportunity.conditions) and not _job_is_gone(ctx, opportunity)
    ]
    if pool:
        make_offer(ctx, pool[week.draw([opportunity.weight for opportunity in pool])], "opportunity_offered")


def _job_is_gone(ctx: ActorContext, opportunity: Opportunity) -> bool:
    """Whether it offers the job that the player holds, or a contested one that others have filled."""
    if opportunity.kind not in JOB_KINDS:
        return False
    job = ctx.catalog.jobs[opportunity.target_id]
    return ctx.job is job or (opportunity.contested and free_positions(ctx.week, job) == 0)


def headline(week: WeekContext) -> None:
    ctx, world = week.player, week.world
    showing = world.headline_id
    eligible = [candidate.id for candidate in week.catalog.content.headlines if _fits(ctx, candidate)]
    if not eligible:
        world.headline_cycles += showing is not None and not world.headline_pool
        world.headline_id = None
        return
    unread = set(world.headline_pool)
    chosen = next((candidate for candidate in eligible if candidate in unread), None)
    if chosen is None:
        world.headline_cycles += showing is not None or bool(unread)
        world.headline_pool, chosen = tuple(eligible), eligible[0]
    world.headline_pool = tuple([candidate for candidate in world.headline_pool if candidate != chosen])
    world.headline_id = chosen
    ctx.record("world.headlinePool.shownThisWeek", chosen, showing, "headline_shown")


def _fits(ctx: ActorContext, candidate: Headline) -> bool:
    strangeness = ctx.world.strangeness
    return (
        (candidate.min_strangeness is None or strangeness >= candidate.min_strangeness)
        and (candidate.max_strangeness is None or strangeness <= candidate.max_strangeness)
        and ctx.holds(candidate.conditions)
    )
