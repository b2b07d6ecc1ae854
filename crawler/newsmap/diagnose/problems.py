"""What stands between a site and a good sitemap, with what to do about it."""

from collections import Counter
from collections.abc import Iterator

from newsmap.config import Config
from newsmap.diagnose.survey import Survey
from newsmap.news.fetching.recorder import RecordedPage
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.wording import teach_command, way_out

_USUAL = (Reason.READY, Reason.TOO_OLD, Reason.FUTURE, Reason.DUPLICATE)
_BLOCKED = (Reason.BLOCKED, Reason.ROBOTS)
_MISREAD = (Reason.NO_DATE, Reason.NO_HEADLINE, Reason.BAD_ENCODING, Reason.FAILED, *_BLOCKED)

_FOR_LINKS = (
    "If the stories' own pages are plain HTML, name a feed or a sitemap in the setting `start`.\n"
    "Or have the CMS export the latest URLs, and give that file to `newsmap crawl --urls`."
)
_FOR_PAGES = (
    "Turn on server-side rendering or prerendering, which helps Google News too.\n"
    "If crawlers already get a prerendered version, have it sent to newsmap: see the settings"
    " `user_agent` and `headers`."
)


def diagnose(found: Survey, config: Config) -> list[Message]:
    """After a failure, a settings file would be of no use."""
    reported, home = found.result.problems, found.probe.home
    if not found.probe.reached_home:
        return [_blocked(home, config)] if home and home.reason in _BLOCKED else reported
    if not found.stories:
        return [*reported, _no_stories(found, config)]
    return [*reported, *_left_out(found), *_gaps(found)]


def pages_to_ask_about(found: Survey) -> list[str]:
    """Those that newsmap may misread."""
    unread = [page.url for page in found.others if page.reason in _MISREAD or not found.stories]
    return list(dict.fromkeys([*found.doubts, *unread]))


def _blocked(page: RecordedPage, config: Config) -> Message:
    if page.reason is Reason.ROBOTS:
        way = "Add a group to robots.txt with the lines `User-agent: newsmap` and `Allow: /`."
        return Message(Severity.FAILURE, f"The site blocks crawlers at {page.url}: {page.detail}.", way)
    if page.status == 401:
        way = "Set the variable NEWSMAP_AUTH to user:password, and run this again."
        asks = "refuses the password" if config.auth else "asks for a password"
        return Message(Severity.FAILURE, f"The site {asks} at {page.url}.", way)
    refusal = "a bot challenge" if page.status == 200 else page.detail
    return Message(
        Severity.FAILURE,
        f"The site blocks crawlers: {page.url} gives {refusal}.",
        (
            f"Allow this machine's IP, or the User-Agent {config.user_agent!r}, in the firewall or CDN.\n"
            'Or let a secret header through there, and set NEWSMAP_HEADERS=\'{"X-Newsmap": "SECRET"}\'.\n'
            "Or set `connect_to` to the web server behind the firewall or CDN."
        ),
    )


def _no_stories(found: Survey, config: Config) -> Message:
    others = {page.url for page in found.others}
    fetched = list({page.url: page for page in found.probe.stories if page.url in others}.values())
    refused = [page for page in fetched if page.reason in _BLOCKED]
    if len(refused) * 2 > len(fetched):
        return _blocked(refused[0], config)
    if found.render_advice:
        return Message(Severity.FAILURE, found.render_advice, f"{_FOR_LINKS}\n{_FOR_PAGES}")
    if len(failed := [page for page in fetched if page.failed]) * 2 > len(fetched):
        return Message(Severity.FAILURE, f"{failed[0].url} cannot be read: {failed[0].detail}.")
    if not found.others:
        return Message(Severity.ATTENTION, "Found no link that looks like a story's.", _FOR_LINKS)
    page = found.others[0]
    return Message(
        Severity.ATTENTION,
        f"No page could be read as a story. For example, {page.url} is {page.reason}: {page.rule}.",
        f"Show newsmap one story: run {teach_command(page.url)}, or give another story's URL.",
    )


def _left_out(found: Survey) -> Iterator[Message]:
    pages = [
        *(page for page in found.stories if page.reason not in _USUAL),
        *(page for page in found.others if page.reason in _MISREAD),
    ]
    total = len(found.stories) + len(found.others)
    for reason, count in Counter(page.reason for page in pages).most_common():
        if count * 4 > total:  # Every site has the odd page that is rightly left out.
            page = next(page for page in pages if page.reason is reason)
            yield Message(
                Severity.ATTENTION if count * 2 > total else Severity.NOTE,
                f"{count} of {total} stories would be left out as {reason}, such as {page.url}."
                f" {page.meaning}",
                way_out(reason, page.url).strip(),
            )
    if found.render_advice:
        yield Message(Severity.NOTE, f"Feeds and sitemaps must show every story. {found.render_advice}")


def _gaps(found: Survey) -> Iterator[Message]:
    for url, doubt in list(found.doubts.items())[:1]:
        others = sum(own.what == doubt.what for own in found.doubts.values()) - 1
        yield Message(Severity.NOTE, doubt.about(url, others))
    if found.name is None:
        yield Message(Severity.NOTE, "Could not work out the publication's name. Set `name`.")
    if found.language is None:
        yield Message(Severity.NOTE, "Could not work out the language. Set `language`.")
    if found.zone_missing:
        yield Message(
            Severity.NOTE,
            "Could not work out the time zone, so stories get a date but no time. Set `timezone`.",
        )
