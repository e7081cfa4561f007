"""The root of Fateline's exceptions."""


class FatelineError(Exception):
    """The base class of every exception that Fateline defines."""
