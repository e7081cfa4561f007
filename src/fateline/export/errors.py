"""How an export fails."""

from fateline.core.errors import FatelineError


class ExportError(FatelineError):
    """Nothing was written. The message is for the author."""
