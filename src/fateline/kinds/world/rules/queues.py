"""The queues of all buildings. The state stores no lists: a guest's position follows from its offer and join tick."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fateline.kinds.world.rules.layout import Layout
from fateline.kinds.world.rules.state import Guests
from fateline.kinds.world.rules.tables import Ints, Mask, rows_where


class QueueLoad(NamedTuple):
    """For each building, the ticks that a newcomer would wait and whether the queue is full."""

    wait: Ints
    full: Mask


class Queues:
    """Guests grouped by the building of their offer, each group in queue order.

    `rows`, `offer`, `seller` and `place` have an entry for each guest; `length` and `first` for each building.
    """

    def __init__(self, guests: Guests, layout: Layout, rows: Ints) -> None:
        """Within a building, the guests keep the order given."""
        self.rows = rows[layout.seller[guests.offer[rows]].argsort(kind="stable")]
        self.offer = guests.offer[self.rows]
        self.seller = layout.seller[self.offer]
        self.length = np.bincount(self.seller, minlength=len(layout.placements))
        self.first = self.length.cumsum() - self.length
        self.place = np.arange(len(rows)) - self.first[self.seller]

    @classmethod
    def queued(cls, guests: Guests, layout: Layout) -> Queues:
        rows = rows_where(guests.in_queue())
        return cls(guests, layout, rows[guests.queued_at[rows].argsort(kind="stable")])
