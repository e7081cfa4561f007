"""The exceptions of the extension API."""

from fateline.core.errors import FatelineError


class Halt(FatelineError):
    """Ends a run without failing it: a guard has failed, a budget is spent, or a mind has no more moves."""


class RunError(FatelineError):
    """Fails a run with a message for its owner. The text of any other exception goes only to the log."""


class ExtensionError(FatelineError):
    """A refusal by the lifecycle or the registry. `code` is stable, and the message is safe to show."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
