"""Arrears, loans, savings and investments."""

from msgspec.structs import replace

from fateline.core.canonical import MAX_INTEGER
from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions.pricing import Deal, elsewhere, unless
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.state import Account, Entry, swapped

FINANCES = "player.finances"
INVESTMENT_ID = "investment-primary"
INVESTMENT_LABEL_KEY = "simulation.finance.investment.label"
_ACCOUNT_FIELDS = Account.__struct_encode_fields__[1:]
_BAD_AMOUNT = Rejected("requirement_unmet", path="amountCents")


def _investment(life: ActorContext) -> Account | None:
    return next((account for account in life.actor.finances.accounts if account.id == INVESTMENT_ID), None)


def ceiling(life: ActorContext, action_type: str) -> int:
    """The largest amount that an action may name, whatever the cash in hand."""
    finances = life.actor.finances
    if action_type == "repay_debt":
        return finances.debt_cents
    if action_type == "deposit_savings":
        return MAX_INTEGER - finances.savings_cents
    if action_type == "invest":
        account = _investment(life)
        return MAX_INTEGER - (account.balance_cents if account else 0)
    limit = life.catalog.content.borrow_limit_cents
    most_debt = MAX_INTEGER if limit is None else limit
    return min(most_debt - finances.debt_cents, MAX_INTEGER - finances.cash_cents)


def _amount(life: ActorContext, entry: Entry) -> int:
    """The entry's amount, or 0 if it is not one that the action can take."""
    amount = entry.parameters.get("amountCents")
    return amount if type(amount) is int and 0 < amount <= ceiling(life, entry.type) else 0


def _checked(life: ActorContext, entry: Entry, amount: int, deal: Deal) -> Deal | Rejected:
    return elsewhere(life, entry) or (deal if amount else _BAD_AMOUNT)


def pay_bills(life: ActorContext, entry: Entry) -> Deal | Rejected:
    home = life.actor.home

    def settle(reason: str) -> None:
        for name, cleared in (("overdueRentCents", 0), ("missedPayments", 0), ("evictionStage", "none")):
            life.write("player.housing", home, name, cleared, reason)

    return elsewhere(life, entry) or unless(home.overdue_rent_cents) or Deal(settle, price=home.overdue_rent_cents)


def borrow_money(life: ActorContext, entry: Entry) -> Deal | Rejected:
    finances, amount = life.actor.finances, _amount(life, entry)

    def borrow(reason: str) -> None:
        life.add_cash(amount, reason)
        life.write(FINANCES, finances, "debtCents", finances.debt_cents + amount, reason)

    return _checked(life, entry, amount, Deal(borrow))


def repay_debt(life: ActorContext, entry: Entry) -> Deal | Rejected:
    finances, amount = life.actor.finances, _amount(life, entry)

    def repay(reason: str) -> None:
        life.write(FINANCES, finances, "debtCents", finances.debt_cents - amount, reason)

    return _checked(life, entry, amount, Deal(repay, price=amount))


def deposit_savings(life: ActorContext, entry: Entry) -> Deal | Rejected:
    finances, amount = life.actor.finances, _amount(life, entry)

    def deposit(reason: str) -> None:
        life.write(FINANCES, finances, "savingsCents", finances.savings_cents + amount, reason)

    return _checked(life, entry, amount, Deal(deposit, price=amount))


def invest(life: ActorContext, entry: Entry) -> Deal | Rejected:
    finances, amount = life.actor.finances, _amount(life, entry)

    def buy_in(reason: str) -> None:
        if old := _investment(life):
            account = replace(old, balance_cents=old.balance_cents + amount)
            finances.accounts = swapped(finances.accounts, old, account)
        else:
            account = Account(INVESTMENT_ID, "investment", INVESTMENT_LABEL_KEY, amount, 0, life.world.week)
            finances.accounts += (account,)
        life.record_fields(f"{FINANCES}.accounts.{INVESTMENT_ID}", account, old, _ACCOUNT_FIELDS, reason)

    return _checked(life, entry, amount, Deal(buy_in, price=amount))
