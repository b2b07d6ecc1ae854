"""Failures that a person can act on. Each is shown as one line, never as a traceback."""


class NewsmapError(Exception):
    """The job could not be done."""

    exit_status = 1


class UsageError(NewsmapError):
    """A setting or an argument is wrong."""

    exit_status = 2
