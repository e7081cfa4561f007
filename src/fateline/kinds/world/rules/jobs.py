"""The work that staff can take, as systems 9 to 13 pass it along."""

from __future__ import annotations

from typing import NamedTuple

from fateline.kinds.world.rules.routes import Costs
from fateline.kinds.world.rules.state import Job, Lot, Member
from fateline.kinds.world.rules.tables import Ints, Mask


class Jobs(NamedTuple):
    """This tick's work, by where it is. Only a member with nothing to do looks any closer."""

    queueing: Mask  # the buildings whose staff are wanted
    incidents: Mask  # those with a resolver
    low_stock: Ints  # rows of the offer table
    sites: tuple[Lot, ...]


class Errand(NamedTuple):
    """A task that stands in this tick. `incident` is a row, or NONE."""

    member: Member
    job: Job
    field: Costs
    incident: int
