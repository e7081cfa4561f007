"""How guests score offers. A score is urgency + taste + quality + looks + demand - price - travel - wait - danger.

Urgency and taste depend on the guest and the offer's appeal, travel on the cell, and the rest on archetype and offer.
Each term is worked out once at its own grain, and only the final sum is taken for each guest and offer.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from fateline.kinds.world.rules.context import Frame
from fateline.kinds.world.rules.lazy import lazy
from fateline.kinds.world.rules.queues import Load
from fateline.kinds.world.rules.routes import UNREACHABLE
from fateline.kinds.world.rules.state import OPEN
from fateline.kinds.world.rules.tables import NONE, Ints, Mask, count, rows_where, totals

# An offer that a guest may not consider scores near OUT, and any other above FLOOR.
OUT = -(2**61)
FLOOR = -(2**60)

_SCORES_AT_ONCE = 2**16


class _Scale(NamedTuple):
    """An integer type to add scores in, with its own OUT and FLOOR."""

    type: Any
    out: int
    floor: int


_WIDE, _NARROW = _Scale(np.int64, OUT, FLOOR), _Scale(np.int32, -(2**30), -(2**29))


class Market:
    """The offers as they stand after this tick's sales. Nothing it reads changes until the guests have decided."""

    def __init__(self, frame: Frame) -> None:
        self._world, self._catalog, self._layout = frame.world, frame.catalog, frame.layout

    @lazy
    def _shared(self) -> Ints:
        """The terms that an archetype's members agree on, for each archetype and offer."""
        buildings, offers, layout = self._world.buildings, self._world.offers, self._layout
        weights, nearby = self._catalog.weights, layout.nearby
        by_building = (
            weights.quality[:, None] * ((buildings.cleanliness + buildings.wear) // 2)
            + weights.looks[:, None] * (nearby["attractiveness"] - nearby["noise"])
            + nearby["service_demand"]
            - weights.danger[:, None] * self._danger()
        )
        shared = by_building.take(layout.seller, axis=1) - weights.price(weights.price_curves, offers.price)
        return np.where((buildings.status[layout.seller] == OPEN) & (offers.stock != 0), shared, OUT)

    def _danger(self) -> Ints:
        incidents = self._world.incidents
        placed = rows_where(incidents.unresolved() & (incidents.cell != NONE))
        points = self._catalog.danger_points[incidents.definition[placed]]
        cells, starts = self._layout.surroundings
        return np.add.reduceat(totals(incidents.cell[placed], points, self._catalog.ground.size)[cells], starts)

    @lazy
    def _wants(self) -> Ints:
        """Urgency and taste, for each guest and appeal."""
        guests, meters = self._world.guests, self._catalog.meters
        _, raised, suited = self._layout.appeals
        needs = guests.extra[meters.need_columns]
        urgency = meters.utility(meters.first_curve + guests.archetype, needs) * (needs < meters.satisfied)
        wants = np.zeros((len(raised), len(guests)), dtype=np.int64)
        for appeal, need in zip(*raised.nonzero(), strict=True):
            np.maximum(wants[appeal], urgency[need], out=wants[appeal])
        taste = meters.carried[meters.preference_columns] * self._catalog.weights.taste
        tastes = guests.extra[meters.preference_columns] * taste.take(guests.archetype, axis=1)
        for appeal, preference in zip(*suited.nonzero(), strict=True):
            wants[appeal] += tastes[preference]
        return wants.T.copy()

    @lazy
    def _full_zones(self) -> list[tuple[Mask, Mask]]:
        cells = self._world.guests.cell
        return [(inside, behind) for inside, most, behind in self._layout.gated_zones if count(inside[cells]) >= most]

    def _scale(self, shared: Ints) -> _Scale:
        """Half the bytes are nearly half the time, and most worlds' scores fit in them."""
        travel = int(np.abs(self._catalog.weights.travel).max()) * self._layout.farthest
        widest = int(np.abs(self._wants).max(initial=0)) + int(np.abs(shared).max(where=shared > FLOOR, initial=0))
        return _NARROW if widest + travel < -_NARROW.floor // 2 else _WIDE

    def _scores(self, rows: Ints, shared: Ints, scale: _Scale) -> Iterator[tuple[int, Ints]]:
        """Each guest's score for each offer, in blocks small enough to stay in the processor's cache."""
        guests, layout, prices = self._world.guests, self._layout, self._world.offers.price
        shared = np.maximum(shared, scale.out).astype(scale.type)
        wants = self._wants.take(rows, axis=0).astype(scale.type)
        archetypes, cells, cash = guests.archetype[rows], guests.cell[rows], guests.cash[rows]
        travel = self._catalog.weights.travel.astype(scale.type)[archetypes, None]
        is_hindered = (cash < prices.max()) | layout.cut_off[cells]
        size = max(1, _SCORES_AT_ONCE // len(prices))
        for start in range(0, len(rows), size):
            block = slice(start, start + size)
            distance = layout.distance.take(cells[block], axis=0)[:, : len(prices)]
            scores = shared.take(archetypes[block], axis=0)
            scores += wants[block].take(layout.appeals[0], axis=1, mode="wrap")
            scores -= distance * travel[block]
            if len(hindered := rows_where(is_hindered[block])):
                barred = (prices > cash[block][hindered, None]) | (distance[hindered] == UNREACHABLE)
                scores[hindered] = np.where(barred, scale.out, scores[hindered])
            for inside, behind in self._full_zones:
                scores[np.ix_(~inside[cells[block]], behind)] = scale.out
            yield start, scores

    def best_offers(self, rows: Ints, load: Load) -> Ints:
        """For guests who are in no queue, the best offer that each may consider, or NONE."""
        seller = self._layout.seller
        best = np.full(len(rows), NONE, dtype=np.int64)
        if len(seller):
            shared = self._shared - self._catalog.weights.wait[:, None] * load.wait[seller]
            scale = self._scale(shared := np.where(load.full[seller], OUT, shared))
            for start, scores in self._scores(rows, shared, scale):
                offers = scores.argmax(axis=1)
                found = scores[np.arange(len(scores)), offers] > scale.floor
                best[start : start + len(scores)] = np.where(found, offers, NONE)
        return best

    def rivals(self, rows: Ints, waits: Ints) -> tuple[Ints, Ints, Ints]:
        """For queued guests facing these waits, the offers elsewhere that could draw them away.

        Gives a position in `rows`, an offer, and by how much that offer clears the guest's bar before its own
        wait is counted.
        """
        guests, weights, seller = self._world.guests, self._catalog.weights, self._layout.seller
        own, archetype = guests.offer[rows], guests.archetype[rows]
        impatience = weights.wait[archetype]
        allowance = weights.switch_threshold[archetype] - impatience * waits
        found, scale = [], self._scale(self._shared)
        for start, scores in self._scores(rows, self._shared, scale):
            block = slice(start, start + len(scores))
            mine = scores[np.arange(len(scores)), own[block]]
            bar = np.where(mine > scale.floor, mine + allowance[block], FLOOR)
            # A wait only lowers a score, except for an archetype that likes queues.
            hopeless = np.minimum(np.maximum(np.where(impatience[block] < 0, FLOOR, bar), scale.floor), -scale.floor)
            who, offer = np.divmod(rows_where((scores > hopeless.astype(scale.type)[:, None]).ravel()), len(seller))
            found.append((who + start, offer, scores[who, offer] - bar[who]))
        who, offer, margin = (np.concatenate(parts) for parts in zip(*found, strict=True))
        elsewhere = seller[offer] != seller[own[who]]
        return who[elsewhere], offer[elsewhere], margin[elsewhere]
