"""What `diff` knows of a simulation."""

from fateline.authoring.diffing.differ import Differ
from fateline.core.canonical import Json


class SimulationDiffer(Differ):
    @classmethod
    def is_authored(cls, collection: str, member_id: str, body: Json) -> bool:
        """Jobs whose source names no employer are filed under a generated one."""
        return (collection, member_id) != ("employers", "-")
