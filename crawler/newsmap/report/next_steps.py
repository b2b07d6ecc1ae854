"""What a person can do about each outcome. `why` and the report say the same."""

from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.wording import teach_command

_NOTHING = "Nothing needs doing."
_IF_A_STORY = "Nothing needs doing, unless it is a story. Then"
_STEPS = {
    Reason.LISTED: _NOTHING,
    Reason.FEED: _NOTHING,
    Reason.SITEMAP: _NOTHING,
    Reason.NOT_HTML: _NOTHING,
    Reason.READY: "The next run that can publish will list it. If runs fail, fix their cause.",
    Reason.TOO_OLD: "Nothing needs doing, unless the date is wrong. Then run {teach}.",
    Reason.FUTURE: "Nothing needs doing if it is scheduled. If it is out, correct its date, or run {teach}.",
    Reason.DUPLICATE: "Nothing needs doing. Only the original is listed.",
    Reason.REDIRECT: "Nothing needs doing. The page that it leads to counts in its place.",
    Reason.FOREIGN_CANONICAL: "If the story is your own, correct its canonical URL in the CMS.",
    Reason.NOINDEX: "If Google should show it, turn off noindex for this story in the CMS.",
    Reason.CLOSED_TO_GOOGLE: "If Google should show it, remove the rule from robots.txt.",
    Reason.ROBOTS: "If it should be listed, allow the user agent newsmap in robots.txt.",
    Reason.PRIVATE: "Link to the story by a URL without the token, or name that URL as its canonical.",
    Reason.HELD: "If that is a wall, let newsmap past it, such as with `headers`. If not, run {teach}.",
    Reason.IMPORTED: "Restore the true dates in the CMS. If this story is news, run `newsmap refresh URL`.",
    Reason.NOT_INCLUDED: "If it should be listed, add a pattern for it to `include`.",
    Reason.EXCLUDED: "If it should be listed, remove the pattern from `exclude`.",
    Reason.EXCLUDED_SECTION: "If it should be listed, remove its section from `exclude_sections`.",
    Reason.OTHER_SECTION: "If it should be listed, add one of its sections to `include_sections`.",
    Reason.SPONSORED: "If it is no advertisement, correct its type in the CMS.",
    Reason.NO_LANGUAGE: "Set `language`.",
    Reason.NO_DATE: "Show the publication date on the page. If it is there, run {teach}.",
    Reason.NO_HEADLINE: "Give the story a headline. If it has one, run {teach}.",
    Reason.BAD_ENCODING: "Correct the character set that the page declares, or set `encoding`.",
    Reason.UNWRITABLE: "Correct the value that is named here in the CMS.",
    Reason.PASSWORD: "If it should be public, remove its password in the CMS.",
    Reason.NOT_FOUND: "Nothing needs doing if it was taken down. Otherwise correct the link to it.",
    Reason.SOFT_404: "Nothing needs doing if it was taken down. Otherwise see why the page shows an error.",
    Reason.EMPTY: "Open it in a browser. If it is empty there too, tell whoever runs the site.",
    Reason.TOO_LARGE: "If it is a story, make the page smaller, for example by removing embedded data.",
    Reason.BLOCKED: "Allow newsmap in the site's firewall, by its IP address or by a header in `headers`.",
    Reason.FAILED: "Wait for the next runs. If it goes on failing, tell whoever runs the site.",
    Reason.LISTING: _IF_A_STORY + " run {teach_story}.",
    Reason.NOT_ARTICLE: _IF_A_STORY + " run {teach_story}.",
    Reason.OFF_SITE: "Nothing needs doing. Another host needs a sitemap of its own.",
    Reason.TRAP: f"{_IF_A_STORY} add a page or feed that links to it to `start`.",
    Reason.LOOKS_OLD: "Nothing needs doing, unless it is a fresh story. Then run `newsmap refresh URL`.",
    Reason.UNVISITED: "Nothing needs doing, unless it is a fresh story. Then run `newsmap refresh URL`.",
    Reason.OVER_BUDGET: "Wait for the next run. If runs often reach their limit, raise `max_requests`.",
    Reason.DROPPED: "If it should be listed, change the Scrapy component that dropped it.",
}


def next_step(reason: Reason, url: str = "") -> str:
    change = f"change the setting `{reason.setting}`" if reason.setting else "correct the page"
    step = _STEPS.get(reason, f"Nothing needs doing, unless it should be listed. Then {change}.")
    return step.format(teach=teach_command(url), teach_story=teach_command(url, "--story"))
