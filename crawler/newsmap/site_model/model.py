"""The templates of a site, and what they make of each page."""

from datetime import datetime

from newsmap.site_model.evidence import Candidate, Evidence, PageType, Rule, StoredModel, Trait, distinct
from newsmap.site_model.link_slots import Menu
from newsmap.site_model.mentions import Mentions
from newsmap.site_model.sample import SamplePage
from newsmap.site_model.templates import Template
from newsmap.site_model.titles import key
from newsmap_pipelines.reasons import Reason

_LIKELY = 3  # Below a masthead, the headline is among the page's most prominent lines.


class SiteModel(StoredModel):
    templates: tuple[Template, ...] = ()
    """Those of stories, the commonest first."""
    list_slots: tuple[str, ...] = ()
    menu: Menu = Menu()
    shared_headings: tuple[str, ...] = ()
    """What many pages show where their own rules see a headline, such as a masthead."""
    clocks: tuple[str, ...] = ()
    """The slots and the metadata that show the time of the request."""
    false_utc: bool = False
    """Whether pages label their local time as UTC."""
    feed_updates_are_first: bool = False
    """Whether the times that a feed calls updates are all of the day of publication."""
    dated_slots: tuple[str, ...] = ()
    """The teasers whose dates are those of their stories."""
    misdated_slots: tuple[str, ...] = ()
    stories_show_dates: bool = False
    wall_headings: tuple[str, ...] = ()
    """What several stories show in place of the headline that their `<head>` gives."""

    def revise(self, page: SamplePage) -> Evidence:
        """The page's evidence, corrected by what the other pages show."""
        template = self.template_of(page)
        page_type = self._page_type(page, template)
        if page_type.reason not in (None, Reason.NO_DATE):
            template = None
        revised = {
            "page_type": page_type,
            "headlines": self._headlines(page, template),
            "dates": self._dates(page, template),
            "images": _images(page, template),
        }
        return page.evidence.model_copy(update=revised)

    def template_of(self, page: SamplePage) -> Template | None:
        return next((each for each in self.templates if each.has_page(page)), None)

    def is_walled(self, page: SamplePage) -> bool:
        """Whether a consent wall or a paywall stands under the story's own `<head>`."""
        heading = page.foreign_heading
        return heading is not None and (heading in self.wall_headings or page.evidence.speaks_of_access)

    def feed_time(self, page: SamplePage) -> datetime | None:
        """An Atom feed may give only `updated`, which many generators fill with the time of publication."""
        if page.mentions.is_of_other_url and not (page.is_in_feed or page.evidence.dates):
            return None  # The story redirects to a consent page or the like.
        is_first = self.feed_updates_are_first and page.is_updated_on_its_day
        return page.mentions.feed_time or (page.mentions.feed_updated if is_first else None)

    def teaser_date(self, mentions: Mentions) -> str | None:
        """Where stories have dates of their own, a list must have shown the same. Others may be of events."""
        slots = {each.slot for each in mentions.teasers}
        doubtful = slots.difference(self.dated_slots) if self.stories_show_dates else self.misdated_slots
        return mentions.teaser_date_without(doubtful)

    def is_list(self, page: SamplePage) -> bool:
        """Whether it repeats the markup of stories, or opens with the teasers of the site's lists."""
        if alike := next((each for each in self.templates if each.shares_markup(page)), None):
            if alike.shows_other_stories(page):
                return True
            is_own = page.claims_to_be_article or (page.has_headline and page.chosen_text is not None)
            if is_own and alike.is_in_title and alike.has_page(page):
                return False
        return page.opens_with(self.list_slots)

    def _page_type(self, page: SamplePage, template: Template | None) -> PageType:
        """The first rule that applies decides."""
        own = page.evidence.page_type
        if page.evidence.outline is None or page.is_surely_no_story:
            return own
        is_confirmed = sum((page.is_named_story, page.is_in_feed, template is not None)) >= 2
        if not is_confirmed and not own.is_certain and self.is_list(page):
            return PageType(Reason.LISTING, "it presents other stories, as the site's lists do")
        if self._is_static(page):
            return PageType(Reason.NOT_ARTICLE, "only the menu leads to it") if page.may_be_article else own
        if page.claims_to_be_article and (is_confirmed or template):
            return own
        if is_confirmed and page.is_in_feed:
            return PageType(None, "the site's feed lists it")
        if template and (is_confirmed or own.reason is not Reason.SOFT_404):
            return PageType(None, "it has the template of the site's stories")
        if page.may_be_article and self.templates and not self._speaks_for_itself(page):
            return PageType(Reason.NOT_ARTICLE, "it has neither the template nor the URL of a story")
        return own

    def _is_static(self, page: SamplePage) -> bool:
        """Whether only menus lead to it. Some feeds list static pages, and some plugins call them news."""
        if not self.menu.has_all_links_to(page):
            return False
        if self.templates and not self._has_story_url(page):
            return True
        may_be_news = page.is_in_feed or page.evidence.page_type.is_certain
        return not may_be_news and (self.menu.surely_has(page) or not page.is_dated)

    def _speaks_for_itself(self, page: SamplePage) -> bool:
        """A rare kind of story has no template, and neither has the first one after a redesign."""
        if page.evidence.page_type.is_certain or self._has_story_url(page):
            return True
        return (page.looks_like_story or page.is_named_story) and bool(self._dates(page, None))

    def _has_story_url(self, page: SamplePage) -> bool:
        return any(each.has_url(page.evidence.url) for each in self.templates)

    def _headlines(self, page: SamplePage, template: Template | None) -> tuple[Candidate, ...]:
        own = page.evidence.headlines
        if own and own[0].has(Trait.CONFIGURED):
            return own
        if self.is_walled(page):
            return own[1:]
        is_shared = bool(own) and own[0].value in self.shared_headings
        is_in_title = bool(own) and key(own[0].value) in key(page.evidence.title)
        is_unconfirmed = (
            page.is_in_feed
            and not is_in_title
            and not page.claims_to_be_article
            and page.chosen_text not in page.titles_shown
        )
        others = [each.text for each in page.outline.texts[:_LIKELY] if each.text not in self.shared_headings]
        if template and (text := template.headline.read(page.outline)):
            is_cut_short = is_in_title and not is_shared and key(text) in key(own[0].value) != key(text)
            found = own[0] if is_cut_short and page.chosen_text else Candidate(Rule.TEMPLATE, text)
        elif (
            page.is_named_story
            and page.titles_shown
            and (is_shared or not page.has_headline or is_unconfirmed)
        ):
            found = Candidate(Rule.LINE_LIKE_TEASER, page.titles_shown[0].text)
        elif is_shared and page.claims_to_be_article and own[1:]:
            return own[1:]
        elif is_shared and others:
            found, own = Candidate(Rule.PROMINENT_LINE, others[0]), own[1:]
        else:
            return own
        is_known = own and own[0].value == found.value and own[0].has(Trait.DISPLAYED)
        return own if is_known else distinct([found, *own], len(own) + 1)

    def _dates(self, page: SamplePage, template: Template | None) -> tuple[Candidate, ...]:
        """The user's selector and sound metadata, the template, the page's own guesses, and the teaser."""
        found = page.dates_without((*self.clocks, *(template.date.false_rules if template else ())))
        first_guess = next((at for at, each in enumerate(found) if each.has(Trait.INFERRED)), len(found))
        guess = found[first_guess].value if first_guess < len(found) else None
        if template and (shown := template.date.correction_of(guess, page.outline)):
            found.insert(first_guess, Candidate(Rule.TEMPLATE, shown))
        if page.titles_shown and not page.mentions.feed_time and (teased := self.teaser_date(page.mentions)):
            found.append(Candidate(Rule.TEASER_DATE, teased))
        false_label = "+00:00" if self.false_utc else ""
        return tuple(
            each if each.has(Trait.CONFIGURED) else Candidate(each.rule, each.value.removesuffix(false_label))
            for each in found
        )


def _images(page: SamplePage, template: Template | None) -> tuple[Candidate, ...]:
    """The template's picture comes after those that metadata names, and before any further down the page."""
    found, shown = list(page.evidence.images), page.outline.images
    slots = template.image_slots if template else ()
    if url := next((url for slot, url in shown.items() if slot in slots), None):
        below = list(shown.values())[list(shown.values()).index(url) + 1 :]
        place = next((at for at, each in enumerate(found) if each.value in below), len(found))
        found.insert(place, Candidate(Rule.TEMPLATE, url))
    return distinct(found, len(found))
