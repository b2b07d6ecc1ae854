"""What is known of some weights before any fitting.

A bound of 0 gives only the direction, and keeps a rare feature from being fitted to the accidents of a few sites.
A stronger one keeps a promise that the recordings seldom test, such as never to publish the time of an update.
"""

Bounds = dict[str, tuple[float | None, float | None]]


def _bounds(speak_for: str, speak_against: str, **at_least: float) -> Bounds:
    found: Bounds = dict.fromkeys(speak_for.split(), (0, None)) | dict.fromkeys(
        speak_against.split(), (None, 0)
    )
    return found | {
        name: (weight, None) if weight > 0 else (None, weight) for name, weight in at_least.items()
    }


_ASIDE = "in_menu in_sidebar in_footer in_comments in_related in_overlay below_comments_heading "
_REPEATED = "same_on_most_pages same_on_several_pages same_on_the_home_page "

BOUNDS = {
    "headline": _bounds(
        """h1 headline_class title_class marked_as_headline equals_title equals_metadata like_title like_url bold
        spelled_as_title long_part_of_title title_in_a_feed title_of_a_teaser like_a_mention spelled_as_mentioned
        without_label boxed_with_text in_article above_a_date""",
        _ASIDE + _REPEATED + "masthead_class subtitle_class links_home links_away like_byline owns_copyright "
        "with_label unlike_title unlike_metadata in_hidden ends_as_sentence after_running_text",
        speaks_of_access=-3,
    ),
    "date": _bounds(
        """marked_published called_published said_of_this_story date_class publication_class byline_class
        time_element in_a_byline one_of_several_fields day_of_the_feed minute_of_the_feed json_ld with_zone
        agrees_with_the_url agrees_with_a_teaser agrees_with_metadata agrees_with_the_page month_of_the_url
        in_the_story_box nearest_to_the_headline only_day_shown under_its_headline links_to_its_page""",
        _ASIDE + _REPEATED + "loose event_class beside_a_link in_the_future in_quotation beside_copyright "
        "later_than_the_byline always_now time_of_the_last_change far_from_the_url",
        declared_published=6, called_updated=-10, update_class=-5, last_update_class=-5, only_updated_class=-8,
        marked_modified=-3, later_than_another_label=-8, called_today=-8, called_a_comments=-6, clock_class=-3,
        in_comments=-4, below_comments_heading=-4, in_caption=-8, in_a_sentence=-3, beside_a_teaser=-4,
        before_the_web=-6, today_and_set_apart=-6, now_on_the_home_page=-6, now_to_the_second=-8,
    ),
    "image": _bounds(
        "declared_first declared_and_shown featured_class in_a_figure large first_in_the_story in_the_story_box",
        _REPEATED + "author_class links_away in_header another_is_declared_and_shown another_is_declared",
        logo_class=-5, called_a_logo=-3,
    ),
    "story": _bounds(
        """marked_as_article og_type_article headline_in_a_feed in_a_news_sitemap teased_by_its_headline
        teased_with_a_date sure_of_its_date url_of_news url_with_a_month date_shown date_by_the_headline
        date_declared_published date_called_published date_agrees_with_a_teaser""",
        """url_of_a_tag url_of_a_section url_of_a_calendar url_of_a_later_page url_of_a_language url_of_events
        url_of_a_static_page titled_as_a_static_page body_class_of_a_page og_type_website in_a_menu only_in_menus
        in_a_menu_by_its_headline no_date no_headline headline_same_on_most_pages date_beside_a_teaser
        date_event_class opens_with_teasers mostly_links asks_for_password date_same_on_most_pages""",
        marked_as_news=7, in_a_feed=4, body_class_of_a_post=3, body_class_of_a_list=-6, marked_as_list=-6,
        marked_as_other=-6, titled_as_missing=-7, titled_as_a_challenge=-7, headline_links_away=-1,
    ),
    "group": _bounds(
        """votes_of_its_group votes_for_its_slot_on_the_site votes_of_pages_linked_alike confirmed_in_its_group
        votes_of_the_least_pages_linked_alike share_of_similar_urls_with_its_slot confirmed_in_its_slot
        share_of_similar_urls_that_choose_it""",
        """lacks_what_is_usual has_what_is_rare repeated_values_in_its_group a_stronger_slot_on_the_site
        only_other_groups_are_confirmed only_other_slots_are_confirmed""",
    ),
}  # fmt: skip
