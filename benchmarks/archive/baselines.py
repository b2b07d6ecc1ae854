"""The two spiders that an archive's speed is compared with. Arguments: usual|bare URL_FILE OUTPUT."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response, TextResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class Usual(CrawlSpider):
    """What one would write from the libraries' tutorials, with extruct held to the syntaxes that matter."""

    name = "usual"
    allowed_domains = ("127.0.0.1",)
    rules = (Rule(LinkExtractor(), callback="read", follow=True),)

    def read(self, response: TextResponse) -> Iterator[dict[str, Any]]:
        import extruct
        import langdetect

        data = extruct.extract(response.text, response.url, syntaxes=["json-ld", "opengraph", "microdata"])
        for item in data["json-ld"]:
            text = " ".join(response.css("article p::text").getall())
            yield {
                "url": response.url,
                "headline": item["headline"],
                "language": langdetect.detect(text[:2000]),
            }


class Bare(Spider):
    """The floor: it is given the URLs, parses each page once, and follows no link."""

    name = "bare"

    def parse(self, response: Response) -> Iterator[dict[str, Any]]:
        yield {"url": response.url, "headline": response.xpath("string(//h1)").get()}


if __name__ == "__main__":
    kind, urls, output = sys.argv[1:]
    settings = {
        "CONCURRENT_REQUESTS": 2,  # As newsmap's default.
        "FEEDS": {output: {"format": "jsonlines"}},
        "LOG_LEVEL": "ERROR",
        "REMOTE_CONTROL_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
    }
    process = AsyncCrawlerProcess(settings)
    process.crawl(Usual if kind == "usual" else Bare, start_urls=Path(urls).read_text().split())
    process.start()
