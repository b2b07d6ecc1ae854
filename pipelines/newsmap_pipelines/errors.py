"""Failures that a person can act on. Each is shown as one line, never as a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

from newsmap_pipelines.messages import Message
from newsmap_pipelines.problems import Code


class NewsmapError(Exception):
    """The job could not be done."""

    exit_status = 1
    code = Code.RUN_ENDED

    def __init__(self, text: str = "", code: Code | None = None) -> None:
        super().__init__(text)
        self.code = code or self.code

    @property
    def message(self) -> Message:
        return self.code.message(str(self), cause=str(self))


class UsageError(NewsmapError):
    """A setting or an argument is wrong."""

    exit_status = 2
    code = Code.SETTINGS


class Busy(NewsmapError):
    """Another run holds the state, which is no sign of ill health."""


class Interrupted(NewsmapError):
    def __init__(self, cause: str = "The run was interrupted") -> None:
        super().__init__(f"{cause}. The next run goes on from here.")


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import in the block into the command that cures it."""
    try:
        yield
    except ImportError:
        raise UsageError(
            f'{purpose} needs the {extra} extra. In a clone of newsmap, run: pip install ".[{extra}]"'
        ) from None
