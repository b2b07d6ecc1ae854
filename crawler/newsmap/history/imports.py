"""The times that a bulk import has given to old stories. They say nothing of a story's age."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from newsmap_pipelines.clock import instant
from newsmap_pipelines.store.meta import Key

LONGEST_IMPORT = timedelta(hours=1)
_PAUSE = timedelta(minutes=10)  # Between those stories of an import that a run happens to read.


@dataclass(frozen=True)
class Stamp:
    start: datetime
    end: datetime
    noticed_at: datetime

    @classmethod
    def of(
        cls, restamped: Iterable[datetime | date], others: Iterable[datetime | date], now: datetime
    ) -> "Stamp":
        """From the new times of known stories. If the import took a while, `others` extend it."""
        times = sorted(map(instant, restamped))
        start, end = times[0], times[-1]
        if start == end:
            return cls(start, end, now)
        for time in (rest := sorted(map(instant, others))):
            end = time if end < time <= end + _PAUSE else end
        for time in reversed(rest):
            start = time if start - _PAUSE <= time < start else start
        return cls(start - _PAUSE, min(end + _PAUSE, now), now)

    def covers(self, when: datetime | date) -> bool:
        return self.start <= instant(when) <= self.end


STAMPS = Key[list[Stamp]]("imports", [])
