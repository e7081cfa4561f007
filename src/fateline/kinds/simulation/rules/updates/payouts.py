"""What an epoch gives and takes, and on which side of a game each change lies."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from fateline.core.canonical import hash_of
from fateline.core.payouts import Side
from fateline.core.renames import WITHIN, Renames
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.content import Reward
from fateline.kinds.simulation.rules.new_game import new_game
from fateline.kinds.simulation.rules.rewards import key_of, modifier_data, stat_target
from fateline.kinds.simulation.rules.state import State
from fateline.kinds.simulation.rules.updates.deeds import Deeds, weeks_finished
from fateline.kinds.simulation.rules.updates.prospects import Prospects
from fateline.kinds.simulation.rules.updates.survey import Name, Survey, written_by

Ledger: TypeAlias = dict[str, dict[str, list[int]]]
"""By where they lie and by "DOMAIN ID", the amounts of the changes. A flag's amount stands for its value.

They lie on a `Side`, or where only the log tells if the game has had them: "event ID/CHOICE" or "opportunity ID".
"""
Accounts: TypeAlias = dict[Name, dict[Side, list[int]]]

_SIDES: dict[str, Side] = {"paid": "paid", "ahead": "ahead", "missed": "missed"}
_CASH = ("stat", "cash")


def ledger_of(
    catalog: Catalog, survey: Survey, state: State, prospects: Prospects, *, at_start: Prospects | None = None
) -> Ledger:
    """With `at_start`, what no game can have is not counted as missed."""
    ledger: Ledger = {}

    def enter(place: str, changes: Iterable[tuple[Name, int]]) -> None:
        for (domain, name), amount in changes:
            if domain != "flag" or place not in ("ahead", "missed"):
                ledger.setdefault(place, {}).setdefault(f"{domain} {name}", []).append(amount)

    start = new_game(catalog, ()).actors[0]
    enter("paid", [(_CASH, start.finances.cash_cents)])
    enter("paid", ((("item", each.definition_id), each.quantity) for each in start.inventory))
    for owner, results in survey.results.items():
        domain, name = owner
        is_done = name in state.world.event_cooldowns if domain == "event" else bool(weeks_finished(state, owner))
        is_ahead = prospects.may_happen(owner) and (domain == "event" or not is_done)
        for result in results:
            changes = [change for reward in result.rewards if (change := _change(reward))]
            if is_ahead:
                enter("ahead", changes)
            if domain == "opportunity":
                enter(f"{domain} {name}", changes)
            elif is_done:
                enter("paid" if result.choice is None else f"{domain} {name}{WITHIN}{result.choice}", changes)
            elif not is_ahead and (at_start is None or at_start.may_happen(owner)):
                enter("missed", changes)
    return ledger


def _change(reward: Reward) -> tuple[Name, int] | None:
    name = written_by(reward)
    if name and name[0] == "flag":
        is_set = reward.type != "flag" or reward.value is None or reward.value is True
        return name, 1 if is_set else -int(hash_of(reward.value)[:4], 16)
    if reward.type == "money":
        name = _CASH
    elif reward.type == "modifier":
        name = "stat", modifier_data(reward)["target"].removeprefix("player.").removeprefix("needs.")
    elif reward.type == "opportunity":
        name = "opportunity", key_of(reward)
    elif name is None and reward.type != "credential":
        name = "stat", stat_target(reward)[1]
    return name and (name, reward.value if type(reward.value) is int else 1)


def accounts(ledger: Ledger, deeds: Deeds, renames: Renames, renamed: Callable[[str, str], Iterable[Name]]) -> Accounts:
    """The ledger by value, under today's names, with the player's decisions counted as paid."""
    found: Accounts = {}
    for place, changes in ledger.items():
        side = _SIDES.get(place) or ("paid" if _was_decided(place, deeds, renames) else None)
        for value, amounts in changes.items():
            for name in renamed(*value.partition(" ")[::2]):
                if side:
                    found.setdefault(name, {}).setdefault(side, []).extend(amounts)
    return found


def _was_decided(place: str, deeds: Deeds, renames: Renames) -> bool:
    domain, _, name = place.partition(" ")
    choice = ""
    if domain == "event":
        name, _, choice = name.rpartition(WITHIN)
        choice = renames.part("choice", name, choice)
    return deeds.has_decided((domain, renames(domain, name) or ""), choice)


def newly_paid(old: Accounts, new: Accounts) -> Iterator[Name]:
    """The values that the player's past changes in a way that it did not."""
    for name, amounts in new.items():
        if Counter(amounts.get("paid")) - Counter(old.get(name, {}).get("paid")):
            yield name
