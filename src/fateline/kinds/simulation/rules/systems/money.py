"""Wages and interest, businesses, the rent, and what follows from not paying it."""

from msgspec.structs import replace

from fateline.kinds.simulation.rules.actions.banking import FINANCES
from fateline.kinds.simulation.rules.actions.ventures import close_business
from fateline.kinds.simulation.rules.arithmetic import basis_points, clamp, money, ratio, saturate
from fateline.kinds.simulation.rules.careers import WORKED, WORKED_OVERTIME, clear_work_flags
from fateline.kinds.simulation.rules.content import EVICTION_STAGES, Business
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.formulas import effective_performance, housing_charge
from fateline.kinds.simulation.rules.modifiers import WAGES, apply_layers
from fateline.kinds.simulation.rules.state import BusinessInstance, replaced

_BONUS_PERFORMANCE = 80
_DAMAGE_STEP = 5
_HOUSING = "player.housing"


def finance_income(ctx: ActorContext) -> None:
    pay = ctx.actor.finances.weekly_income_cents = wage(ctx)
    if pay:
        ctx.add_cash(pay, "wage_payment")
    if ctx.actor.employment:
        clear_work_flags(ctx)
    _add_interest(ctx)


def wage(ctx: ActorContext) -> int:
    """This week's pay. It comes whether or not the actor worked, but a bonus and commission do not."""
    employment, job, flags = ctx.actor.employment, ctx.job, ctx.actor.flags
    if employment is None:
        return 0
    total = pay = employment.weekly_pay_cents
    if job:
        terms = job.compensation
        if flags.get(WORKED_OVERTIME) is True:
            total += basis_points(pay, terms.overtime_rate)
        if (terms.performance_bonus_cents or terms.commission_rate) and flags.get(WORKED) is True:
            performance = effective_performance(ctx) or 0
            total += ratio(pay * terms.commission_rate * performance, 1_000_000)
            total += terms.performance_bonus_cents if performance >= _BONUS_PERFORMANCE else 0
    return ctx.amount(total, WAGES)


def _grown(balance: int, points: int) -> int:
    return saturate(balance + basis_points(balance, points)) if balance else 0


def _add_interest(ctx: ActorContext) -> None:
    finances, content = ctx.actor.finances, ctx.catalog.content
    if (savings := _grown(finances.savings_cents, content.savings_interest_basis_points)) != finances.savings_cents:
        ctx.write(FINANCES, finances, "savingsCents", savings, "interest_applied")
    for account in finances.accounts:
        grown = replace(account, balance_cents=_grown(account.balance_cents, content.investment_return_basis_points))
        if grown != account:
            finances.accounts = replaced(finances.accounts, account, grown)
            path = f"{FINANCES}.accounts.{account.id}"
            ctx.record_fields(path, grown, account, ("balanceCents",), "interest_applied")
    if (debt := _grown(finances.debt_cents, content.debt_interest_basis_points)) != finances.debt_cents:
        ctx.write(FINANCES, finances, "debtCents", debt, "interest_applied")


def business(ctx: ActorContext) -> None:
    for run in ctx.actor.businesses:
        if run.status == "operating" and (definition := ctx.catalog.businesses.get(run.definition_id)):
            ctx.actor.businesses = replaced(ctx.actor.businesses, run, _trade(ctx, run, definition))


def _trade(ctx: ActorContext, run: BusinessInstance, definition: Business) -> BusinessInstance:
    revenue = _business_figure(ctx, run, "revenue", definition.weekly_revenue_cents)
    expenses = _business_figure(ctx, run, "expenses", definition.weekly_expenses_cents)
    cash = run.cash_on_hand_cents
    for amount, reason in ((revenue, "business_revenue"), (-expenses, "business_expense")):
        if amount:
            before, cash = cash, saturate(cash + amount)
            ctx.record(f"player.businesses.{run.instance_id}.cashOnHandCents", cash, before, reason)
    after = replace(run, cash_on_hand_cents=cash, weeks_operated=run.weeks_operated + 1)
    if cash >= definition.minimum_cash_cents:
        return after
    ctx.report("business_insolvent", "negative", businessKey=definition.name_key)
    return close_business(ctx, after, "business_insolvent")


def _business_figure(ctx: ActorContext, run: BusinessInstance, figure: str, base: int) -> int:
    targets = [f"player.businesses.{name}.{figure}" for name in (run.instance_id, run.definition_id)]
    return max(0, apply_layers(base, [layer for target in targets for layer in ctx.layers.get(target, ())]))


def housing(ctx: ActorContext) -> None:
    home, finances = ctx.actor.home, ctx.actor.finances
    charge = housing_charge(ctx, home)
    ctx.missed_rent = max(0, charge - max(0, finances.cash_cents))
    finances.weekly_expenses_cents = saturate(charge + ctx.item_costs)
    if charge:
        ctx.add_cash(-charge, "rent_charged")
    if home.damage < 100 and ctx.chance(ctx.home.maintenance_risk, "damage", home.definition_id):
        ctx.write(_HOUSING, home, "damage", clamp(home.damage + _DAMAGE_STEP), "housing_damaged")
        ctx.report("home_damaged", "negative")


def finance_reconcile(ctx: ActorContext) -> None:
    if not (missed := ctx.missed_rent):
        return
    home, content = ctx.actor.home, ctx.catalog.content
    arrears = saturate(home.overdue_rent_cents + missed + basis_points(missed, content.late_fee_basis_points))
    ctx.write(_HOUSING, home, "overdueRentCents", arrears, "rent_overdue")
    ctx.write(_HOUSING, home, "missedPayments", home.missed_payments + 1, "rent_overdue")
    ctx.report("rent_missed", "negative", missed=money(missed), arrears=money(arrears))
    for stage in EVICTION_STAGES[EVICTION_STAGES.index(home.eviction_stage) + 1 :]:
        if stage in content.eviction_stages:
            ctx.write(_HOUSING, home, "evictionStage", stage, "eviction_advanced")
            ctx.report(f"eviction_{stage}", "negative")
            break
