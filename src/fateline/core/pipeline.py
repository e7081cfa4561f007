"""The turn pipeline that the simulation's week and the world's tick share."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Frame = TypeVar("Frame")


def run_pipeline(systems: Iterable[Callable[[Frame], Frame]], frame: Frame) -> Frame:
    """Hand each system its predecessor's frame, in the order given. Nothing is skipped, emitted or caught."""
    for system in systems:
        frame = system(frame)
    return frame
