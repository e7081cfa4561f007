"""How an export fails."""


class ExportError(Exception):
    """Nothing was written. The message is for the author."""
