"""What stands between a site and a good sitemap, with the ways out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from newsmap.config import Config
from newsmap.diagnose.survey import Findings
from newsmap.extract import Unreadable, parse
from newsmap.fetch.requests import FetchResult
from newsmap_pipelines.messages import Severity
from newsmap_pipelines.reasons import Reason

_SHELL_TEXT, _SHELL_LINK_TEXT = 200, 300  # An application's shell has a menu and a footer at most.
_SHOWN_TEXT = (
    "//body//text()[not(ancestor::script or ancestor::style or ancestor::noscript or ancestor::template)]"
)
_IN_ORDER = (Reason.LISTED, Reason.TOO_OLD, Reason.FUTURE, Reason.DUPLICATE)
_SHUT_OUT = (Reason.BLOCKED, Reason.ROBOTS)
_MISREAD = (Reason.NO_DATE, Reason.NO_HEADLINE, Reason.BAD_ENCODING, Reason.FAILED, *_SHUT_OUT)

_FOR_LINKS = (
    "If the stories' own pages are plain HTML, name a feed or a sitemap in the setting `start`.",
    "Or have the CMS export the latest addresses, and give that file to `newsmap crawl --urls`.",
)
_FOR_PAGES = (
    "Turn on server-side rendering or prerendering, which helps Google News too.",
    "If crawlers already get a prerendered version, have it sent to newsmap: see the settings"
    " `user_agent` and `headers`.",
)


@dataclass(frozen=True)
class Diagnosis:
    severity: Severity
    message: str
    ways_out: tuple[str, ...] = ()


def diagnose(found: Findings, config: Config) -> list[Diagnosis]:
    """After a failure, a settings file would be of no use."""
    reported = [Diagnosis(problem.severity, problem.text) for problem in found.outcome.problems]
    if found.tour.home is None:
        last = next(reversed(found.answers.values()), None)
        if last and (found.tour.home_reason in _SHUT_OUT):
            return [_shut_out(found.tour.home_reason, last, config)]
        return reported
    if not found.stories:
        return [*reported, _no_stories(found, config)]
    return [*reported, *_obstacles(found), *_gaps(found)]


def _shut_out(reason: Reason | None, answer: FetchResult, config: Config) -> Diagnosis:
    if reason is Reason.ROBOTS:
        way = "Add a group to robots.txt with the lines `User-agent: newsmap` and `Allow: /`."
        return Diagnosis(
            Severity.FAILURE, f"The site blocks crawlers at {answer.url}: {answer.detail}.", (way,)
        )
    if answer.status == 401:
        way = "Set the variable NEWSMAP_AUTH to user:password, and run this again."
        asks = "refuses the password" if config.auth else "asks for a password"
        return Diagnosis(Severity.FAILURE, f"The site {asks} at {answer.url}.", (way,))
    return Diagnosis(
        Severity.FAILURE,
        f"The site blocks crawlers: {answer.url} answers with {answer.detail or 'a bot challenge'}.",
        (
            f"Allow this machine's address, or the User-Agent {config.user_agent!r}, in the firewall or CDN.",
            'Or let a secret header through there, and send it: NEWSMAP_HEADERS=\'{"X-Newsmap": "SECRET"}\'.',
            "Or run newsmap behind the firewall, with the site's name pointing at the web server itself.",
        ),
    )


def _no_stories(found: Findings, config: Config) -> Diagnosis:
    assert found.tour.home
    fetched = [(page, found.answers[page.url]) for page in found.others if page.url in found.answers]
    refused = [(page.reason, answer) for page, answer in fetched if page.reason in _SHUT_OUT]
    if len(refused) * 2 > len(fetched):
        return _shut_out(*refused[0], config)
    shells = [page.url for page, answer in fetched if _is_shell(answer)]
    if len(shells) * 2 > len(fetched):
        message = (
            f"The site renders only with JavaScript, which newsmap does not run: {shells[0]} has no text."
        )
        return Diagnosis(Severity.FAILURE, message, _FOR_PAGES)
    if _has_shell_for_home(found):
        message = "The home page renders only with JavaScript, and no feed or sitemap leads to a story."
        return Diagnosis(Severity.FAILURE, message, (*_FOR_LINKS, *_FOR_PAGES))
    if not found.others:
        return Diagnosis(Severity.ATTENTION, "Found no link that looks like a story's.", _FOR_LINKS)
    page = found.others[0]
    return Diagnosis(
        Severity.ATTENTION,
        f"No page could be read as a story. For example, {page.url} is {page.reason}: {page.rule}.",
        (
            "`newsmap inspect URL` shows how a story's page is read.",
            "The settings `articles`, `published_selector` and `headline_selector` say where to look.",
        ),
    )


def _obstacles(found: Findings) -> Iterator[Diagnosis]:
    pages = [
        *(page for page in found.stories if page.reason not in _IN_ORDER),
        *(page for page in found.others if page.reason in _MISREAD),
    ]
    total = len(found.stories) + len(found.others)
    for reason, count in Counter(page.reason for page in pages).most_common():
        if count * 4 > total:  # Every site has the odd page that is rightly left out.
            page = next(page for page in pages if page.reason is reason)
            yield Diagnosis(
                Severity.ATTENTION if count * 2 > total else Severity.NOTE,
                f"{count} of {total} stories would be left out as {reason}, such as {page.url}."
                f" {page.meaning}",
                (f"See the setting `{page.setting}`.",) if page.setting else (),
            )
    if _has_shell_for_home(found):
        yield Diagnosis(
            Severity.NOTE,
            "The home page renders only with JavaScript, so feeds and sitemaps must show every story.",
        )


def _gaps(found: Findings) -> Iterator[Diagnosis]:
    if found.name is None:
        yield Diagnosis(Severity.NOTE, "Could not work out the publication's name. Set `name`.")
    if found.language is None:
        yield Diagnosis(Severity.NOTE, "Could not work out the language. Set `language`.")
    if found.zone_missing:
        yield Diagnosis(
            Severity.NOTE,
            "Could not work out the time zone, so stories get a date but no time. Set `timezone`.",
        )


def _has_shell_for_home(found: Findings) -> bool:
    home = found.tour.home
    assert home
    return not any(group.teasers for group in home.links.groups) and _is_shell(found.answers[home.url])


def _is_shell(answer: FetchResult) -> bool:
    """Whether the page has scripts, and next to nothing to read without them."""
    try:
        root = parse(answer.body, answer.url, headers=answer.headers, fetched_at=answer.at).root
    except Unreadable:
        return False
    plain, linked = (
        sum(len(text.strip()) for text in root.xpath(f"{_SHOWN_TEXT}[{test}]"))
        for test in ("not(ancestor::a)", "ancestor::a")
    )
    has_scripts = root.xpath("boolean(//script[not(contains(@type, 'json'))])")
    return answer.reason is None and bool(has_scripts) and plain < _SHELL_TEXT and linked < _SHELL_LINK_TEXT
