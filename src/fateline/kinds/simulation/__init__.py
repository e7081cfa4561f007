"""A life, a week at a time: the player plans the week's actions, and a fixed list of systems resolves it."""

from fateline.kinds.simulation.kind import SimulationKind

KIND = SimulationKind()
