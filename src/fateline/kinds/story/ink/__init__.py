"""Compiles ink to a story graph. Nothing of ink is left to run at play time."""

from fateline.kinds.story.ink.compiler import compile_ink

__all__ = ["compile_ink"]
