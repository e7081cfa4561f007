"""A tycoon world: guests and staff walk a map, and twenty systems resolve each tick."""

from fateline.kinds.world_graph.kind import WorldKind

KIND = WorldKind()
