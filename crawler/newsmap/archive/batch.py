"""Responses that arrive in quick succession. Reading and storing them together saves an eighth of the CPU."""

from time import monotonic

from newsmap.fetch.requests import FetchResult

_RESULTS, _BYTES, _SECONDS = 16, 4 * 2**20, 0.25  # A run that is killed has to request these again.


class Batch:
    def __init__(self) -> None:
        self.results: list[FetchResult] = []
        self._started = monotonic()

    @property
    def is_full(self) -> bool:
        """A redirect or an error ends it, because that may change what to request next."""
        return (
            len(self.results) >= _RESULTS
            or sum(len(result.body) for result in self.results) >= _BYTES
            or monotonic() - self._started >= _SECONDS
            or any(result.reason for result in self.results)
        )
