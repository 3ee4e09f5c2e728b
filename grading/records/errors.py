"""Whose fault a failure is. That decides between a message, a score of 0 and a retry."""


class BadInputError(Exception):
    """Something that a person supplied cannot be used. The message names the cause, for them to read."""


class PackageError(BadInputError):
    """A package is unreadable, crashes an engine or is past a limit, and would be on any host."""


class IntegrityError(BadInputError):
    """A dataset file is missing or invalid, or its bytes do not match their recorded digest."""


class HostError(Exception):
    """The machine failed, not the input. Worth a retry, and never cached."""
