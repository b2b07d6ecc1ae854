"""The steps in which the model is learned. Each uses what the earlier ones have found."""

from collections import Counter
from collections.abc import Sequence

from newsmap.site_model.clock import has_false_utc, learn_clocks
from newsmap.site_model.headline_slots import shared_headings
from newsmap.site_model.link_slots import learn_list_slots, learn_menu, teaser_date_fits
from newsmap.site_model.model import SiteModel
from newsmap.site_model.sample import SEVERAL, SamplePage
from newsmap.site_model.templates import learn_templates


def learn_model(sample: Sequence[SamplePage]) -> SiteModel:
    pages = [page for page in sample if page.evidence.outline]
    menu, shared = learn_menu(pages), shared_headings(pages)
    clocks = learn_clocks(pages, shared)
    outside_menus = [page for page in pages if not menu.has_all_links_to(page)]

    # The stories that the site itself names show what a list is.
    named = [page for page in outside_menus if page.is_named_story]
    list_slots = learn_list_slots(pages, named)
    named = [page for page in named if not page.opens_with(list_slots)]
    first = SiteModel(list_slots=list_slots, templates=learn_templates(_one_copy(named), pages, clocks))

    # Then the stories that nothing names can add their templates.
    unnamed = (page for page in outside_menus if not page.is_named_story and not first.is_list(page))
    stories = _one_copy(
        named + [page for page in unnamed if page.looks_like_story and page.shows_date_besides(clocks)]
    )
    with_update = [page for page in stories if page.mentions.feed_updated and page.evidence.dates]
    fits = teaser_date_fits(stories, clocks)
    dated = sum(bool(page.dates_without(clocks)) for page in stories)
    titles = {(page.foreign_heading, page.evidence.title) for page in pages}
    foreign = Counter(heading for heading, _ in titles if heading)
    return SiteModel(
        wall_headings=tuple(sorted(heading for heading, count in foreign.items() if count > 1)),
        templates=learn_templates(stories, pages, clocks),
        list_slots=list_slots,
        menu=menu,
        shared_headings=shared,
        clocks=clocks,
        false_utc=has_false_utc(stories),
        feed_updates_are_first=len(with_update) >= SEVERAL
        and all(each.is_updated_on_its_day for each in with_update),
        stories_show_dates=len(stories) >= SEVERAL and dated * 2 > len(stories),
        dated_slots=tuple(slot for slot, each in fits.items() if len(each) >= SEVERAL and all(each)),
        misdated_slots=tuple(slot for slot, each in fits.items() if each.count(False) * 2 > len(each) > 1),
    )


def _one_copy(stories: list[SamplePage]) -> list[SamplePage]:
    """Of the copies of a story, the one that the site names stands for it."""
    best: dict[str, SamplePage] = {}
    for page in sorted(
        stories, key=lambda each: (not each.is_in_feed, not each.is_named_story, len(each.evidence.url))
    ):
        best.setdefault(page.identity, page)
    return list(best.values())
