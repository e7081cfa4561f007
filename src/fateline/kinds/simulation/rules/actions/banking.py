"""Arrears, loans, savings and investments."""

from msgspec.structs import replace

from fateline.core.canonical import MAX_INTEGER
from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions.pricing import PricedAction, check_location, require
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.state import Account, PlanEntry, replaced

FINANCES = "player.finances"
INVESTMENT_ID = "investment-primary"
INVESTMENT_LABEL_KEY = "simulation.finance.investment.label"
_ACCOUNT_FIELDS = Account.__struct_encode_fields__[1:]
_BAD_AMOUNT = Rejected("requirement_unmet", path="amountCents")


def _investment(ctx: ActorContext) -> Account | None:
    return next((account for account in ctx.actor.finances.accounts if account.id == INVESTMENT_ID), None)


def max_amount(ctx: ActorContext, action_type: str) -> int:
    """The largest amount that an action may name, whatever the cash in hand."""
    finances = ctx.actor.finances
    if action_type == "repay_debt":
        return finances.debt_cents
    if action_type == "deposit_savings":
        return MAX_INTEGER - finances.savings_cents
    if action_type == "invest":
        account = _investment(ctx)
        return MAX_INTEGER - (account.balance_cents if account else 0)
    limit = ctx.catalog.content.borrow_limit_cents
    most_debt = MAX_INTEGER if limit is None else limit
    return min(most_debt - finances.debt_cents, MAX_INTEGER - finances.cash_cents)


def _amount(ctx: ActorContext, entry: PlanEntry) -> int:
    """The entry's amount, or 0 if it is not one that the action can take."""
    amount = entry.parameters.get("amountCents")
    return amount if type(amount) is int and 0 < amount <= max_amount(ctx, entry.type) else 0


def _checked(ctx: ActorContext, entry: PlanEntry, amount: int, priced: PricedAction) -> PricedAction | Rejected:
    return check_location(ctx, entry) or (priced if amount else _BAD_AMOUNT)


def pay_bills(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    home = ctx.actor.home

    def settle(reason: str) -> None:
        for name, cleared in (("overdueRentCents", 0), ("missedPayments", 0), ("evictionStage", "none")):
            ctx.write("player.housing", home, name, cleared, reason)

    arrears = home.overdue_rent_cents
    return check_location(ctx, entry) or require(arrears) or PricedAction(settle, price=arrears)


def borrow_money(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    finances, amount = ctx.actor.finances, _amount(ctx, entry)

    def borrow(reason: str) -> None:
        ctx.add_cash(amount, reason)
        ctx.write(FINANCES, finances, "debtCents", finances.debt_cents + amount, reason)

    return _checked(ctx, entry, amount, PricedAction(borrow))


def repay_debt(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    finances, amount = ctx.actor.finances, _amount(ctx, entry)

    def repay(reason: str) -> None:
        ctx.write(FINANCES, finances, "debtCents", finances.debt_cents - amount, reason)

    return _checked(ctx, entry, amount, PricedAction(repay, price=amount))


def deposit_savings(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    finances, amount = ctx.actor.finances, _amount(ctx, entry)

    def deposit(reason: str) -> None:
        ctx.write(FINANCES, finances, "savingsCents", finances.savings_cents + amount, reason)

    return _checked(ctx, entry, amount, PricedAction(deposit, price=amount))


def invest(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    finances, amount = ctx.actor.finances, _amount(ctx, entry)

    def buy_in(reason: str) -> None:
        if old := _investment(ctx):
            account = replace(old, balance_cents=old.balance_cents + amount)
            finances.accounts = replaced(finances.accounts, old, account)
        else:
            account = Account(INVESTMENT_ID, "investment", INVESTMENT_LABEL_KEY, amount, 0, ctx.world.week)
            finances.accounts += (account,)
        ctx.record_fields(f"{FINANCES}.accounts.{INVESTMENT_ID}", account, old, _ACCOUNT_FIELDS, reason)

    return _checked(ctx, entry, amount, PricedAction(buy_in, price=amount))
