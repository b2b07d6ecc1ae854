"""Deciding which of an archive's articles are listed: each story once, under its best address."""

from collections.abc import Callable, Iterator
from itertools import groupby

from newsmap_pipelines.copies import copy_of, rank
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.archive.readings import Find, Readings

Objection = Callable[[Find], tuple[Reason, str] | None]


def verdicts(readings: Readings, objection: Objection) -> Iterator[tuple[int, Reason, str]]:
    """For the page of each article, its reason and the detail."""
    for _, finds in groupby(readings.by_story(), key=lambda each: each[0]):
        rivals = []
        for _, find in finds:
            url, headline = find.article.url, find.article.headline or ""
            if original := copy_of(url, headline, find.canonical, readings.lookup):
                known = readings.lookup(original)
                foreign = known and known.reason is Reason.OFF_SITE
                yield find.page, Reason.FOREIGN_CANONICAL if foreign else Reason.DUPLICATE, original
            elif cause := objection(find):
                yield find.page, *cause
            else:
                rivals.append((url, find.page))
        if len(rivals) > 1:
            rivals.sort(key=lambda rival: rank(rival[0]))
        yield from ((page, Reason.LISTED, "") for _, page in rivals[:1])
        yield from ((page, Reason.DUPLICATE, rivals[0][0]) for _, page in rivals[1:])
