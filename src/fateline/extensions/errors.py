"""The three ways in which the contract says no."""


class Halt(Exception):
    """Ends a run in good order: a guard has failed, a budget is spent, or a mind has nothing more to play."""


class RunError(Exception):
    """Fails a run with a message for its owner. The text of any other exception goes only to the log."""


class ExtensionError(Exception):
    """A refusal by the lifecycle or the registry. `code` is stable, and the message is safe to show."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
