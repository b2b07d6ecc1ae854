"""Finding whole dates in text. Nothing is completed: a date without its year or day is no date."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import NamedTuple

from newsmap.extract.dates import calendars, forms, vocabulary
from newsmap.extract.locales import language
from newsmap.extract.text import DIRECTION_MARKS, MAX_ELEMENTS, MAX_LINE
from newsmap_pipelines.clock import HIGHEST_OFFSET, day_of

_FIRST_YEAR = 1850  # Earlier years are placeholders or other calendars.
_YEARS_AHEAD = 10  # So are years further ahead.
_DAYS_AHEAD = 7  # A story may be scheduled, but 01/09 read in January is not September.
_FIRST_MINGUO_YEAR = 80  # Without the era's name. A smaller number may be a short Gregorian year.
_FIRST_SHORT_YEAR = 90  # There was no web before 1990, so 1/2/75 is no date of publication.
_SHORT_BUDDHIST_YEARS = range(60, 90)  # From 2017 on. A smaller number may be the seconds of 09.05.45.


class Found(NamedTuple):
    value: str
    """As `Evidence` keeps it."""
    start: int
    end: int
    form: str = ""
    """`day_first` or `month_first` for numbers that show their order, `loose` for what may be no date."""


@dataclass
class DateParser:
    """Reads dates as one page writes them."""

    now: datetime
    languages: tuple[str, ...] = ()
    region: str = ""
    date_format: str | None = None
    zone: tzinfo | None = None

    def value(self, text: str) -> str | None:
        """The date in a value meant for machines, such as a meta tag's."""
        text = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text.strip()[:MAX_LINE])
        if forms.HIJRI_ISO.match(text) and self._calendar != calendars.SOLAR:
            return replace(self, languages=("fa",)).value(text)  # Only Persian software writes this.
        return self.standard(text) or next((found.value for found in self.find(text)), None)

    def standard(self, text: str) -> str | None:
        """The date in one of the few forms that programs exchange, which need no search."""
        if parts := forms.FEED_OR_LOG.fullmatch(text := text.upper()):
            number, name, year, clock, utc, offset = parts.groups("")
            month = vocabulary.month_names("en").get(name.lower(), 0)
            text = f"{year}-{month:02}-{number}T{clock}{'Z' if utc else offset}"
        with suppress(ValueError):
            if forms.ISO.fullmatch(text):
                return self._written(datetime.fromisoformat(text))
            if compact := forms.COMPACT.fullmatch(text):
                day = date.fromisoformat(compact[1])
                when = datetime.combine(day, time.fromisoformat(compact[2])) if compact[2] else day
                return self._written(when)
        epoch = forms.EPOCH.fullmatch(text)
        return self._written(datetime.fromtimestamp(int(epoch[1]), UTC)) if epoch else None

    def find(self, text: str) -> list[Found]:
        """Each date in `text`, with the time that stands beside it."""
        if not forms.may_hold_date(text):
            return []
        if formatted := self._formatted(text):
            return [formatted]
        if marks := {at for run in DIRECTION_MARKS.finditer(text) for at in range(*run.span())}:
            kept = [at for at in range(len(text)) if at not in marks]
            unmarked = self.find(DIRECTION_MARKS.sub("", text))
            return [own._replace(start=kept[own.start], end=kept[own.end - 1] + 1) for own in unmarked]
        dated: list[tuple[re.Match[str], list[date]]] = []
        for match in forms.date_shapes(text):
            is_free = all(match.end() <= other.start() or other.end() <= match.start() for other, _ in dated)
            if is_free and (days := self._days(match)):
                dated.append((match, days))
        dated.sort(key=lambda pair: pair[0].start())
        limits = [match.start() for match, _ in dated[1:]] + [len(text)]
        found: list[Found] = []
        for (match, days), limit in zip(dated, limits, strict=False):
            clock = forms.clock_beside(match, found[-1].end if found else 0, limit, self.languages)
            values = [value for day in days if (value := self._written(self._at(day, clock)))]
            if values:
                spans = (*match.span(), *(clock.span() if clock else ()))
                found.append(Found("|".join(values), min(spans), max(spans), _form(match)))
        return found

    def relative(self, text: str) -> str | None:
        """The time in "3 hours ago" or, if the site's time zone is set, in "yesterday, 14:30"."""
        for code in (*self.languages, "en"):
            for pattern, unit in vocabulary.ago_patterns(code):
                if match := pattern.search(text):
                    return self._written((self.now - int(match[1]) * unit).replace(second=0))
            if self.zone and (clock := forms.time_pattern(self.languages).search(text)):
                words = re.findall(r"\w+", text[: clock.start()].casefold())[-2:]
                for days, name in enumerate(("today", "yesterday")):
                    if any(word in words for word in language(code).relative.get(name, ())):
                        today = self.now.astimezone(self.zone).date()
                        return self._written(self._at(today - timedelta(days), clock))
        return None

    def _formatted(self, text: str) -> Found | None:
        """The longest run of words that fits the `date_format` setting."""
        if not self.date_format:
            return None
        size = len(self.date_format.split())
        words = list(re.finditer(r"[^\s(),|]+", text))[:MAX_ELEMENTS]
        for count in range(size + 2, 0, -1):
            for first, last in zip(words, words[count - 1 :], strict=False):
                with suppress(ValueError):
                    when = datetime.strptime(text[first.start() : last.end()].rstrip("."), self.date_format)  # noqa: DTZ007
                    has_time = re.search("%[HIXc]", self.date_format)
                    clock = forms.clock_after(text, last.end(), len(text), self.languages)
                    if value := self._written(when if has_time else self._at(when.date(), clock)):
                        return Found(value, first.start(), last.end())
        return None

    def _days(self, match: re.Match[str]) -> list[date]:
        """What a match may mean: one day, or the day-first and the month-first reading."""
        groups = match.groupdict()
        if "era" in groups:
            return list(filter(None, [self._day_in_era(match)]))
        year, day = self._year(match["year"]), int(match["day"])
        is_solar = self._calendar == calendars.SOLAR and "name" not in groups
        if year in calendars.HIJRI_YEARS or (is_solar and len(match["year"]) == 2):
            found = calendars.hijri_day(match, self._calendar, self.now.date(), self.languages)
            return [found] if found else []
        month = vocabulary.month_number(match["name"], self.languages) if "name" in groups else match["month"]
        day_first = _day(year, int(month or 0), day)
        month_first = _day(year, day, int(match["month"])) if "either" in groups else None
        if not day_first or not month_first:
            return list(filter(None, [day_first, month_first]))
        if self.date_format and "%m" in self.date_format:
            return [day_first if self.date_format.find("%d") < self.date_format.find("%m") else month_first]
        # With dots the day comes first everywhere but, now and then, in the United States.
        if day_first == month_first or (match["either"] == "." and self.region != "us"):
            return [day_first]
        latest = self.now.date() + timedelta(days=_DAYS_AHEAD)
        past = [reading for reading in (day_first, month_first) if reading <= latest]
        return past or [day_first, month_first]

    @property
    def _calendar(self) -> str:
        """The calendar that the page's language uses beside the Gregorian."""
        return next(filter(None, (language(code).calendar for code in self.languages)), "")

    def _day_in_era(self, match: re.Match[str]) -> date | None:
        """The day of a date with an era. Minguo may go without its name, and a Japanese era by a letter."""
        era, year = match["era"], 1 if match["year"] == "元" else int(match["year"])
        is_minguo = not era and self._calendar == "minguo" and year >= _FIRST_MINGUO_YEAR
        if not (len(era) > 1 or is_minguo or (era and self._calendar == "japanese")):
            return None
        return _day(calendars.year_in_era(era, year), int(match["month"]), int(match["day"]))

    def _year(self, digits: str) -> int:
        year, offset = int(digits), max((language(code).year_offset for code in self.languages), default=0)
        if offset and year in _SHORT_BUDDHIST_YEARS:
            return 2500 + year - offset
        if len(digits) == 2:
            century = 2000 if year + 2000 <= self.now.year + 1 else 1900 if year >= _FIRST_SHORT_YEAR else 0
            return century + year
        return year - offset if year > self.now.year + _YEARS_AHEAD else year

    def _at(self, day: date, clock: re.Match[str] | None) -> datetime | date:
        if clock is None:
            return day
        try:
            moment = time(self._hour(clock), int(clock["minute"] or 0), int(clock["second"] or 0))
            return datetime.combine(day, moment, self._zone_of(clock))
        except ValueError:
            return day

    def _hour(self, clock: re.Match[str]) -> int:
        hour, word = int(clock["hour"]), clock["after"] or clock["before"]
        if not word or (word == "am" and any(language(code).am_is_a_word for code in self.languages[:1])):
            return hour
        return vocabulary.hour_of_day(hour, word, self.languages)

    def _zone_of(self, clock: re.Match[str]) -> tzinfo | None:
        # Without seconds or a time zone's name before it, "-11:00" is the end of a span of time.
        is_offset = clock["zone"] or clock["second"] or clock["sign"] == "+" or clock[0][-4:].isdecimal()
        if clock["sign"] and is_offset:
            offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
            return timezone(offset if clock["sign"] == "+" else -offset)
        if clock["unread_offset"] is not None:
            return None
        return vocabulary.zone_named(clock["zone"] or "", self.region)

    def _written(self, when: datetime | date) -> str | None:
        """`when` in ISO 8601, unless it is a placeholder such as the start of Unix time."""
        day = day_of(when)
        is_epoch = abs((day - date(1970, 1, 1)).days) <= 1
        if is_epoch or not _FIRST_YEAR <= day.year <= self.now.year + _YEARS_AHEAD:
            return None
        if isinstance(when, datetime):
            offset = when.utcoffset() or timedelta()
            is_real = abs(offset) <= HIGHEST_OFFSET and not offset % timedelta(minutes=15)
            return (when if is_real else when.replace(tzinfo=None)).isoformat(timespec="seconds")
        return when.isoformat()


def _form(match: re.Match[str]) -> str:
    if "either" not in match.groupdict():
        return ""
    order = "day_first" if int(match["day"]) > 12 else "month_first" if int(match["month"]) > 12 else ""
    is_loose = match["either"] == " " or re.fullmatch(r"\d ?\. ?\d ?\. ?\d\d", match[0])
    return f"{order} loose" if is_loose else order  # It may be a version, or just three numbers.


def _day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
