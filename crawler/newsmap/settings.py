"""Scrapy's settings for newsmap as a project. Each names the default and why it is wrong here.

In another project they are the defaults of newsmap's spiders. `addon.py` adds the components.
"""

from newsmap.fetch.requests import PAGE_LIMIT

BOT_NAME = "newsmap"
SPIDER_MODULES = ["newsmap.spiders.news", "newsmap.spiders.archive"]
COMMANDS_MODULE = "newsmap.cli.scrapy_commands"  # The stock `crawl` exits 0 after nearly any failure.

# Both default to on, and listen on a port that runs Python.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

DOWNLOAD_HANDLERS = {
    **dict.fromkeys(("file", "data", "ftp", "s3")),  # Default: a URL may name a local file.
    # The default has no `connect_to`, and may know no certificate authority.
    **dict.fromkeys(("http", "https"), "newsmap.middlewares.handler.DownloadHandler"),
}
DOWNLOAD_VERIFY_CERTIFICATES = True  # Default: any certificate passes.
DOWNLOAD_MAXSIZE = PAGE_LIMIT  # Default: 1 GiB. It also bounds what a compressed body unpacks to.
DOWNLOAD_WARNSIZE = 0  # Default: a warning at 32 MiB, which a sitemap may pass.
TWISTED_DNS_RESOLVER = "scrapy.resolver.CachingHostnameResolver"  # The default knows no IPv6.
HTTPCACHE_IGNORE_HTTP_CODES = [304, 429, *range(500, 600)]  # Default: a cache repeats these for ever.

SCHEDULER_PRIORITY_QUEUE = "scrapy.pqueues.ScrapyPriorityQueue"  # The default balances many hosts.
CONCURRENT_ITEMS = 1  # Default: 100, for which Scrapy starts a hundred tasks after every response.

LOG_LEVEL = "INFO"  # Default: DEBUG, which prints every item.
LOG_VERSIONS: list[str] = []  # Default: ten libraries, looked up on every run.
FEED_EXPORT_ENCODING = "utf-8"  # Default: escapes in JSON.
