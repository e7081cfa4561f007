"""The contract between the game host and the extensions that connect it to games: module API 1."""

from fateline.agents.errors import Halt, RunError
from fateline.agents.observation import Decision, Ending, Mind, Observation
from fateline.core.results import Move
from fateline.extensions.children import ChildProcess
from fateline.extensions.descriptor import Connector, GameExtension, Settings, Skill
from fateline.extensions.errors import ExtensionError
from fateline.extensions.lifecycle import Lifecycle
from fateline.extensions.ports import Control, Guard, Host, OnRunning, Receipt, Runtime, StartRequest
from fateline.extensions.projection import Caller, Projection, RouteRequest, Tool
from fateline.extensions.registry import Registry
from fateline.extensions.states import Health, Slot
from fateline.extensions.turns import play_turns

__all__ = [
    "Caller",
    "ChildProcess",
    "Connector",
    "Control",
    "Decision",
    "Ending",
    "ExtensionError",
    "GameExtension",
    "Guard",
    "Halt",
    "Health",
    "Host",
    "Lifecycle",
    "Mind",
    "Move",
    "Observation",
    "OnRunning",
    "Projection",
    "Receipt",
    "Registry",
    "RouteRequest",
    "RunError",
    "Runtime",
    "Settings",
    "Skill",
    "Slot",
    "StartRequest",
    "Tool",
    "play_turns",
]
