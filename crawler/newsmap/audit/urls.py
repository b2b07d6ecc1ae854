"""The faults on Google's way to a story: robots.txt, noindex, redirects and canonical links."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from newsmap.audit.findings import AuditFinding, NotChecked, PageFault, rules
from newsmap.audit.story import Story
from newsmap.diagnose.dry_run import Responses
from newsmap.discovery.url_patterns import is_asset, is_index
from newsmap.evidence.mentions import stored_mentions
from newsmap.evidence.titles import is_same_title, key
from newsmap.extract.directives import canonical_links, rival_of
from newsmap.fetch.redirects import Chain
from newsmap.history.known_pages import KnownPages
from newsmap.site_model.repetition import SEVERAL
from newsmap_pipelines.copies import MAX_REDIRECTS, final_url
from newsmap_pipelines.reasons import GONE, UNCLEAR, Reason
from newsmap_pipelines.store.news import PageRecord
from newsmap_pipelines.urls import url_key
from newsmap_pipelines.wording import counted


def url_faults(story: Story, known: KnownPages) -> Iterator[PageFault]:
    url = story.reading.url
    if rule := known.site.blocked_for_google(url, is_news=True):
        yield PageFault("closed-to-google", rule)
    if rule := story.reading.noindex_at(known.now):
        yield PageFault("noindex", rule)
    _, links = canonical_links(story.metadata)
    if other := rival_of(links):
        yield PageFault("canonical-conflict", f"it names {links[0]} and {other}")
    elif links and url_key(final_url(known.site.own(links[0]), known.registry.get)) != url_key(url):
        yield PageFault("canonical", f"it names {links[0]}")


def unread_stories(known: KnownPages) -> Iterator[AuditFinding | NotChecked]:
    """What became of the links with a headline that gave no page."""
    blocked, dead, refused = {}, {}, Counter[str]()
    for record in _linked_as_stories(known):
        rule = known.site.blocked_for_google(record.url, is_news=True)
        end = known.registry.resolve_redirects(record.url)
        if record.reason is Reason.ROBOTS and rule:
            blocked[record.url] = rule
        elif end.reason in GONE:
            dead[record.url] = "it redirects without end" if end.reason is Reason.REDIRECT else end.detail
        elif end.reason in (*UNCLEAR, Reason.ROBOTS):
            refused[end.detail] += 1
    if blocked:
        summary = f"robots.txt blocks {counted(len(blocked), 'story', 'stories')} for Google and for newsmap"
        yield AuditFinding(rules()["closed-to-google"], summary, blocked)
    if dead:
        summary = f"{counted(len(dead), 'headline leads', 'headlines lead')} to no page"
        yield AuditFinding(rules()["dead-link"], summary, dead)
    for why, count in refused.items():
        yield NotChecked(counted(count, "linked story", "linked stories"), why)


def _linked_as_stories(known: KnownPages) -> Iterator[PageRecord]:
    """The URLs without a page that a feed names, or a list of headlines. "Log in to reply" is no headline."""
    records = known.registry.select("mentions IS NOT NULL")
    mentions = {record.url: stored_mentions(record.mentions) for record in records}
    uses = Counter(title for said in mentions.values() for title in set(said.titles))

    def slots_of(url: str) -> set[str]:
        return {link.slot for link in mentions[url].teasers if link.is_headline and uses[link.title] == 1}

    lengths = Counter(slot for url in mentions for slot in slots_of(url))
    for record in (record for record in records if record.evidence is None):
        is_in_a_list = any(lengths[slot] >= SEVERAL for slot in slots_of(record.url))
        is_in_a_feed = mentions[record.url].feed_time and not mentions[record.url].is_of_other_url
        if (is_in_a_feed or is_in_a_list) and not (is_asset(record.url) or is_index(record.url)):
            yield record


def redirects_by_story(known: KnownPages, responses: Responses) -> dict[str, list[PageFault]]:
    """The faults of the redirects by which a feed or a link with its headline leads to each story."""
    found = defaultdict(list)
    for record in known.registry.select("reason = ?", Reason.REDIRECT):
        url, hops = record.url, Chain()
        while len(hops) < MAX_REDIRECTS and (hop := responses.get(url)) and hop.reason is Reason.REDIRECT:
            hops.append(hop)
            url = known.site.own(hop.detail)
        headline = key(((story := known.registry.get(url)) and story.headline) or "")
        is_linked = (via := responses.get(record.via or "")) and via.reason is None
        titles = stored_mentions(record.mentions).titles
        if not is_linked or not any(is_same_title(key(title), headline) for title in titles):
            continue
        if not all(hop.header("location") for hop in hops):
            found[url].append(PageFault("meta-refresh", f"{record.url} leads to it by a refresh"))
        elif len(hops) > 1 or hops[0].is_temporary_redirect:
            statuses = ", ".join(str(hop.status) for hop in hops)
            found[url].append(PageFault("redirect", f"{record.url} leads to it by HTTP {statuses}"))
    return found
