"""What a robots.txt says to newsmap and to Google."""

import re
from functools import cached_property

from protego import Protego

AGENT = "newsmap"
GOOGLE = ("Googlebot", "Googlebot-News")
_SIZE_LIMIT = 2**20  # RFC 9309 asks that at least 500 KiB be read.


class Robots:
    def __init__(self, body: bytes = b"") -> None:
        self.text = body[:_SIZE_LIMIT].decode("utf-8-sig", errors="replace")
        self._rules = Protego.parse(self.text)

    @property
    def sitemaps(self) -> list[str]:
        return list(self._rules.sitemaps)

    @property
    def crawl_delay(self) -> float:
        return self._rules.crawl_delay(AGENT) or 0

    def blocking_rule(self, url: str, *agents: str) -> str:
        """Why `url` is blocked for one of `agents`, with the rule, or nothing if it is open to all."""
        for agent in agents:
            if not self._rules.can_fetch(url, agent):
                rules = (rule for rule, alone in self._disallows if not alone.can_fetch(url, agent))
                return f"robots.txt blocks it for {agent} with `{next(rules, 'Disallow')}`"
        return ""

    @cached_property
    def _disallows(self) -> list[tuple[str, Protego]]:
        """Each Disallow line as a file of its own, longest first. Protego does not say which one matched."""
        paths = set(re.findall(r"^[ \t]*disallow[ \t]*:[ \t]*([^#\s]+)", self.text, re.I | re.M))
        rules = [f"Disallow: {path}" for path in sorted(paths, key=lambda path: (-len(path), path))]
        return [(rule, Protego.parse(f"User-agent: *\n{rule}")) for rule in rules]
