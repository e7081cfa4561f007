"""Wages and interest, businesses, the rent, and what follows from not paying it."""

from msgspec.structs import replace

from fateline.kinds.simulation.rules.actions.banking import FINANCES
from fateline.kinds.simulation.rules.actions.ventures import closed
from fateline.kinds.simulation.rules.arithmetic import basis_points, bounded, clamp, money, ratio
from fateline.kinds.simulation.rules.careers import WORKED, WORKED_OVERTIME, lower_work_flags
from fateline.kinds.simulation.rules.content import EVICTION_STAGES, Business
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.formulas import effective_performance, housing_charge
from fateline.kinds.simulation.rules.modifiers import WAGES, layered
from fateline.kinds.simulation.rules.state import BusinessRun, swapped

_BONUS_PERFORMANCE = 80
_DAMAGE_PER_MISHAP = 5
_HOUSING = "player.housing"


def finance_income(life: ActorContext) -> None:
    pay = life.actor.finances.weekly_income_cents = wage(life)
    if pay:
        life.add_cash(pay, "wage_payment")
    if life.actor.employment:
        lower_work_flags(life)
    _add_interest(life)


def wage(life: ActorContext) -> int:
    """This week's pay. It comes whether or not the actor worked, but a bonus and commission do not."""
    employment, job, flags = life.actor.employment, life.job, life.actor.flags
    if employment is None:
        return 0
    total = pay = employment.weekly_pay_cents
    if job:
        terms = job.compensation
        if flags.get(WORKED_OVERTIME) is True:
            total += basis_points(pay, terms.overtime_rate)
        if (terms.performance_bonus_cents or terms.commission_rate) and flags.get(WORKED) is True:
            performance = effective_performance(life) or 0
            total += ratio(pay * terms.commission_rate * performance, 1_000_000)
            total += terms.performance_bonus_cents if performance >= _BONUS_PERFORMANCE else 0
    return life.amount(total, WAGES)


def _grown(balance: int, points: int) -> int:
    return bounded(balance + basis_points(balance, points)) if balance else 0


def _add_interest(life: ActorContext) -> None:
    finances, content = life.actor.finances, life.catalog.content
    if (savings := _grown(finances.savings_cents, content.savings_interest_basis_points)) != finances.savings_cents:
        life.write(FINANCES, finances, "savingsCents", savings, "interest_applied")
    for account in finances.accounts:
        grown = replace(account, balance_cents=_grown(account.balance_cents, content.investment_return_basis_points))
        if grown != account:
            finances.accounts = swapped(finances.accounts, account, grown)
            path = f"{FINANCES}.accounts.{account.id}"
            life.record_fields(path, grown, account, ("balanceCents",), "interest_applied")
    if (debt := _grown(finances.debt_cents, content.debt_interest_basis_points)) != finances.debt_cents:
        life.write(FINANCES, finances, "debtCents", debt, "interest_applied")


def business(life: ActorContext) -> None:
    for run in life.actor.businesses:
        if run.status == "operating" and (definition := life.catalog.businesses.get(run.definition_id)):
            life.actor.businesses = swapped(life.actor.businesses, run, _trade(life, run, definition))


def _trade(life: ActorContext, run: BusinessRun, definition: Business) -> BusinessRun:
    revenue = _business_figure(life, run, "revenue", definition.weekly_revenue_cents)
    expenses = _business_figure(life, run, "expenses", definition.weekly_expenses_cents)
    cash = run.cash_on_hand_cents
    for amount, reason in ((revenue, "business_revenue"), (-expenses, "business_expense")):
        if amount:
            before, cash = cash, bounded(cash + amount)
            life.record(f"player.businesses.{run.instance_id}.cashOnHandCents", cash, before, reason)
    after = replace(run, cash_on_hand_cents=cash, weeks_operated=run.weeks_operated + 1)
    if cash >= definition.minimum_cash_cents:
        return after
    life.tell("business_insolvent", "negative", businessKey=definition.name_key)
    return closed(life, after, "business_insolvent")


def _business_figure(life: ActorContext, run: BusinessRun, figure: str, base: int) -> int:
    targets = [f"player.businesses.{name}.{figure}" for name in (run.instance_id, run.definition_id)]
    return max(0, layered(base, [layer for target in targets for layer in life.layers.get(target, ())]))


def housing(life: ActorContext) -> None:
    home, finances = life.actor.home, life.actor.finances
    charge = housing_charge(life, home)
    life.missed_rent = max(0, charge - max(0, finances.cash_cents))
    finances.weekly_expenses_cents = bounded(charge + life.item_costs)
    if charge:
        life.add_cash(-charge, "rent_charged")
    if home.damage < 100 and life.chance(life.home.maintenance_risk, "damage", home.definition_id):
        life.write(_HOUSING, home, "damage", clamp(home.damage + _DAMAGE_PER_MISHAP), "housing_damaged")
        life.tell("home_damaged", "negative")


def finance_reconcile(life: ActorContext) -> None:
    if not (missed := life.missed_rent):
        return
    home, content = life.actor.home, life.catalog.content
    arrears = bounded(home.overdue_rent_cents + missed + basis_points(missed, content.late_fee_basis_points))
    life.write(_HOUSING, home, "overdueRentCents", arrears, "rent_overdue")
    life.write(_HOUSING, home, "missedPayments", home.missed_payments + 1, "rent_overdue")
    life.tell("rent_missed", "negative", missed=money(missed), arrears=money(arrears))
    for stage in EVICTION_STAGES[EVICTION_STAGES.index(home.eviction_stage) + 1 :]:
        if stage in content.eviction_stages:
            life.write(_HOUSING, home, "evictionStage", stage, "eviction_advanced")
            life.tell(f"eviction_{stage}", "negative")
            break
