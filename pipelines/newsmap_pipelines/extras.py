"""Libraries that only some users need."""

from collections.abc import Iterator
from contextlib import contextmanager

from newsmap_pipelines.errors import UsageError


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import in the block into the command that cures it."""
    try:
        yield
    except ImportError:
        raise UsageError(
            f'{purpose} needs the {extra} extra. In a clone of newsmap, run: pip install ".[{extra}]"'
        ) from None
