"""Failures that a person can act on. Each is shown as one line, never as a traceback."""


class NewsmapError(Exception):
    """The job could not be done."""

    exit_status = 1


class UsageError(NewsmapError):
    """A setting or an argument is wrong."""

    exit_status = 2


class Busy(NewsmapError):
    """Another run holds the state, which is no sign of ill health."""


class Interrupted(NewsmapError):
    def __init__(self) -> None:
        super().__init__("The run was interrupted. The next one goes on from here.")
