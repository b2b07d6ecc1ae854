"""What metadata names wins, unless the page does not show that picture and leads with another."""

from collections.abc import Iterator
from itertools import islice

from newsmap.extract.evidence import Candidate, distinct
from newsmap.extract.image.files import OLD_FORMAT, is_photograph, stem
from newsmap.extract.image.shown import FEATURED, is_shown, leads_story, story_pictures
from newsmap.extract.metadata import Metadata
from newsmap.extract.structure.teasers import Teasers
from newsmap_pipelines.urls import absolute

_SHOWN = ", shown with the story"
_META_NAMES = ("og:image", "og:image:secure_url", "og:image:url", "twitter:image", "twitter:image:src")
_LONGEST_URL = 2000


def images(metadata: Metadata, teasers: Teasers) -> list[Candidate]:
    """The candidates, best first."""
    usable = (_usable(each, metadata) for each in distinct(_declared(metadata), 8))
    declared = _old_format_first(list(islice(filter(None, usable), 3)))
    if declared and is_shown(declared[0].value, teasers.layout):
        return [Candidate(declared[0].rule + _SHOWN, declared[0].value), *declared[1:]]
    for candidate, element in story_pictures(teasers):
        if shown := _usable(candidate, metadata):
            is_first = not declared or leads_story(element, teasers.layout)
            return [shown, *declared] if is_first else [*declared[:2], shown]
    return declared


def is_certain(image: Candidate) -> bool:
    """Whether the page itself, or the user, says that this picture is the story's."""
    return image.rule.endswith(_SHOWN) or image.rule in (FEATURED, "image_selector")


def _declared(metadata: Metadata) -> Iterator[Candidate]:
    stated = metadata.stated("image", "url", "contentUrl")
    yield from stated[:1]
    yield from metadata.candidates(*_META_NAMES)
    yield from stated[1:4] + metadata.stated("thumbnailUrl")[:1]
    for link in metadata.links["image_src"][:1]:
        yield Candidate("link rel=image_src", link.get("href", ""))


def _usable(candidate: Candidate, metadata: Metadata) -> Candidate | None:
    page = metadata.page
    url = absolute(candidate.value, page.base_url) if len(candidate.value) < _LONGEST_URL else None
    if url and url not in (page.url, page.base_url, *metadata.logos) and is_photograph(url):
        return Candidate(candidate.rule, url)
    return None


def _old_format_first(found: list[Candidate]) -> list[Candidate]:
    """Between two forms of the first picture, JPEG or PNG, which every reader of sitemaps takes."""
    forms = [each for each in found if stem(each.value) == stem(found[0].value)]
    return list(distinct([*[each for each in forms if OLD_FORMAT.search(each.value)][:1], *found], 3))
