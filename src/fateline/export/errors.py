"""The error that an export raises."""

from fateline.core.errors import FatelineError


class ExportError(FatelineError):
    """Nothing was written. The message is for the author."""
