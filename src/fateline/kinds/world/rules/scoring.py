"""How guests score offers. A score is urgency + taste + quality + looks + demand - price - travel - wait - danger.

Urgency and taste depend on the guest and the offer's group, travel on the cell, and the rest on the archetype and the
offer. Each term is computed once for each value that it depends on; only the sum is taken per guest and offer.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fateline.kinds.world.rules.layout import Layout
from fateline.kinds.world.rules.queues import QueueLoad
from fateline.kinds.world.rules.routes import UNREACHABLE
from fateline.kinds.world.rules.state import OPEN, World
from fateline.kinds.world.rules.tables import NONE, Ints, Mask, count, rows_where, totals

# An offer that a guest may not consider scores near EXCLUDED, and any other above FLOOR.
EXCLUDED = -(2**61)
FLOOR = -(2**60)

_SCORES_AT_ONCE = 2**16


class _ScoreType(NamedTuple):
    """An integer type to add scores in, with its own EXCLUDED and FLOOR."""

    type: Any
    excluded: int
    floor: int


_WIDE, _NARROW = _ScoreType(np.int64, EXCLUDED, FLOOR), _ScoreType(np.int32, -(2**30), -(2**29))


class OfferScorer:
    """Scores the offers after a tick's sales. It caches terms, so the world must not change until guests choose."""

    def __init__(self, world: World, layout: Layout) -> None:
        self._world, self._catalog, self._layout = world, layout.catalog, layout

    @cached_property
    def _archetype_terms(self) -> Ints:
        """The terms that are the same for all guests of an archetype, for each archetype and offer."""
        buildings, offers, layout = self._world.buildings, self._world.offers, self._layout
        weights, nearby = self._catalog.weights, layout.nearby
        by_building = (
            weights.quality[:, None] * ((buildings.cleanliness + buildings.wear) // 2)
            + weights.looks[:, None] * (nearby["attractiveness"] - nearby["noise"])
            + nearby["service_demand"]
            - weights.danger[:, None] * self._danger()
        )
        shared = by_building.take(layout.seller, axis=1) - weights.price(weights.price_curves, offers.price)
        return np.where((buildings.status[layout.seller] == OPEN) & (offers.stock != 0), shared, EXCLUDED)

    def _danger(self) -> Ints:
        incidents = self._world.incidents
        located = rows_where(incidents.unresolved() & (incidents.cell != NONE))
        points = self._catalog.danger_points[incidents.definition[located]]
        cells, starts = self._layout.surroundings
        return np.add.reduceat(totals(incidents.cell[located], points, self._catalog.tiles.size)[cells], starts)

    @cached_property
    def _guest_terms(self) -> Ints:
        """Urgency and taste, for each guest and group of offers."""
        guests, meters = self._world.guests, self._catalog.meters
        _, raised, suited = self._layout.offer_groups
        needs = guests.extra[meters.need_columns]
        urgency = meters.utility(meters.first_curve + guests.archetype, needs) * (needs < meters.satisfied)
        terms = np.zeros((len(raised), len(guests)), dtype=np.int64)
        for group, need in zip(*raised.nonzero(), strict=True):
            np.maximum(terms[group], urgency[need], out=terms[group])
        taste = meters.carried[meters.preference_columns] * self._catalog.weights.taste
        taste_terms = guests.extra[meters.preference_columns] * taste.take(guests.archetype, axis=1)
        for group, preference in zip(*suited.nonzero(), strict=True):
            terms[group] += taste_terms[preference]
        return terms.T.copy()

    @cached_property
    def _full_zones(self) -> list[tuple[Mask, Mask]]:
        cells = self._world.guests.cell
        return [(inside, behind) for inside, most, behind in self._layout.gated_zones if count(inside[cells]) >= most]

    def _score_type(self, shared: Ints) -> _ScoreType:
        """32-bit integers if every score fits in them, as most worlds' do, since they are faster to add."""
        travel = int(np.abs(self._catalog.weights.travel).max()) * self._layout.farthest
        by_guest = int(np.abs(self._guest_terms).max(initial=0))
        by_archetype = int(np.abs(shared).max(where=shared > FLOOR, initial=0))
        return _NARROW if by_guest + by_archetype + travel < -_NARROW.floor // 2 else _WIDE

    def _scores(self, rows: Ints, shared: Ints, score_type: _ScoreType) -> Iterator[tuple[int, Ints]]:
        """Each guest's score for each offer, in blocks small enough to stay in the processor's cache."""
        guests, layout, prices = self._world.guests, self._layout, self._world.offers.price
        shared = np.maximum(shared, score_type.excluded).astype(score_type.type)
        terms = self._guest_terms.take(rows, axis=0).astype(score_type.type)
        archetypes, cells, cash = guests.archetype[rows], guests.cell[rows], guests.cash[rows]
        travel = self._catalog.weights.travel.astype(score_type.type)[archetypes, None]
        is_restricted = (cash < prices.max()) | layout.cut_off[cells]
        size = max(1, _SCORES_AT_ONCE // len(prices))
        for start in range(0, len(rows), size):
            block = slice(start, start + size)
            distance = layout.distance.take(cells[block], axis=0)[:, : len(prices)]
            scores = shared.take(archetypes[block], axis=0)
            scores += terms[block].take(layout.offer_groups[0], axis=1, mode="wrap")
            scores -= distance * travel[block]
            if len(restricted := rows_where(is_restricted[block])):
                barred = (prices > cash[block][restricted, None]) | (distance[restricted] == UNREACHABLE)
                scores[restricted] = np.where(barred, score_type.excluded, scores[restricted])
            for inside, behind in self._full_zones:
                scores[np.ix_(~inside[cells[block]], behind)] = score_type.excluded
            yield start, scores

    def best_offers(self, rows: Ints, load: QueueLoad) -> Ints:
        """For guests who are in no queue, the best offer that each may consider, or NONE."""
        seller = self._layout.seller
        best = np.full(len(rows), NONE, dtype=np.int64)
        if len(seller):
            shared = self._archetype_terms - self._catalog.weights.wait[:, None] * load.wait[seller]
            score_type = self._score_type(shared := np.where(load.full[seller], EXCLUDED, shared))
            for start, scores in self._scores(rows, shared, score_type):
                offers = scores.argmax(axis=1)
                found = scores[np.arange(len(scores)), offers] > score_type.floor
                best[start : start + len(scores)] = np.where(found, offers, NONE)
        return best

    def better_offers(self, rows: Ints, waits: Ints) -> tuple[Ints, Ints, Ints]:
        """For queued guests who face these waits, the offers at other buildings that they might switch to.

        Returns three parallel arrays: a position in `rows`, an offer, and by how much its score exceeds what the guest
        needs in order to switch, before the wait for that offer is subtracted.
        """
        guests, weights, seller = self._world.guests, self._catalog.weights, self._layout.seller
        own, archetype = guests.offer[rows], guests.archetype[rows]
        impatience = weights.wait[archetype]
        allowance = weights.switch_threshold[archetype] - impatience * waits
        found, score_type = [], self._score_type(self._archetype_terms)
        for start, scores in self._scores(rows, self._archetype_terms, score_type):
            block = slice(start, start + len(scores))
            mine = scores[np.arange(len(scores)), own[block]]
            threshold = np.where(mine > score_type.floor, mine + allowance[block], FLOOR)
            # A wait only lowers a score, except for an archetype that likes queues.
            cutoff = np.where(impatience[block] < 0, FLOOR, threshold)
            cutoff = np.minimum(np.maximum(cutoff, score_type.floor), -score_type.floor)
            who, offer = np.divmod(rows_where((scores > cutoff.astype(score_type.type)[:, None]).ravel()), len(seller))
            found.append((who + start, offer, scores[who, offer] - threshold[who]))
        who, offer, margin = (np.concatenate(parts) for parts in zip(*found, strict=True))
        elsewhere = seller[offer] != seller[own[who]]
        return who[elsewhere], offer[elsewhere], margin[elsewhere]
