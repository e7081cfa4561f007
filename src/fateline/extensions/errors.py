"""The error with which the lifecycle and the registry refuse a request."""

from fateline.core.errors import FatelineError


class ExtensionError(FatelineError):
    """A refusal by the lifecycle or the registry. `code` is stable, and the message is safe to show."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
