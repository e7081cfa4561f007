"""The errors that end a mind's run, and the one that a tool reports to a mind."""

from fateline.core.errors import FatelineError


class Halt(FatelineError):
    """Ends a run in good order: a guard has failed, a budget is spent, or a mind has nothing more to play."""


class RunError(FatelineError):
    """Fails a run with a message for its owner. The text of any other exception goes only to the log."""


class ToolError(FatelineError):
    """A tool refused a call. The message is safe to show to a model."""
