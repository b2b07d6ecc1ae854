"""Scrapy's settings. Each override names the default and why it is wrong here.

Those that follow from the user's settings are set by `PlanSpider.from_crawler`. The `_BASE` lists are
replaced whole, so that no component runs unless it is named here.
"""

from newsmap.fetch.requests import PAGE_LIMIT

BOT_NAME = "newsmap"
SPIDER_MODULES = ["newsmap.spiders.news", "newsmap.spiders.archive"]
COMMANDS_MODULE = "newsmap.cli.scrapy_commands"  # The stock `crawl` exits 0 after nearly any failure.

# Both default to on, and listen on a port that runs Python.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
# The default list imports those two even when they are off, which is a good part of a short run.
EXTENSIONS_BASE = {
    "scrapy.extensions.corestats.CoreStats": 0,
    "scrapy.extensions.feedexport.FeedExporter": 0,
    "scrapy.extensions.logstats.LogStats": 0,
}

# The default adds file, data, ftp and s3, so that a page's link could read a local file.
DOWNLOAD_HANDLERS_BASE = dict.fromkeys(
    ("http", "https"), "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"
)
DOWNLOAD_VERIFY_CERTIFICATES = True  # Default: any certificate passes.
DOWNLOAD_MAXSIZE = PAGE_LIMIT  # Default: 1 GiB. It also bounds what a compressed body unpacks to.
DOWNLOAD_WARNSIZE = 0  # Default: a warning at 32 MiB, which a sitemap may pass.
TWISTED_DNS_RESOLVER = "scrapy.resolver.CachingHostnameResolver"  # The default knows no IPv6.

# The default adds `Accept-Language: en`, which can change the language of the page.
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}

# Requests pass from low numbers to high, and responses back. These stock middlewares are left out:
#   offsite       compares host names alone, so every port and subdomain passes;
#   robotstxt     allows everything when robots.txt fails, and ignores Crawl-delay;
#   retry         retries at once, whatever Retry-After says;
#   cookies       downloads the public suffix list;
#   redirect      loses a redirect to a page already seen, where a plan records each one;
#   meta refresh  follows an article that refreshes itself in a circle, and loses it.
DOWNLOADER_MIDDLEWARES_BASE = {
    "scrapy.downloadermiddlewares.downloadtimeout.DownloadTimeoutMiddleware": 350,
    "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": 400,
    "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": 500,
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 590,
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": 750,
}
DOWNLOADER_MIDDLEWARES = {
    "newsmap.middlewares.scope.ScopeMiddleware": 50,
    "newsmap.middlewares.robots.RobotsMiddleware": 100,
    "newsmap.middlewares.backoff.BackoffMiddleware": 550,
    "newsmap.middlewares.cookies.CookiesMiddleware": 700,
}

# Plans choose each request, in their own order and within their own budgets, and hand out no more than
# can be in flight. So Scrapy's queue stays empty, and its filters for repeats, error statuses, long
# addresses and depth would only lose answers.
DUPEFILTER_CLASS = "scrapy.dupefilters.BaseDupeFilter"
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
SCHEDULER_PRIORITY_QUEUE = "scrapy.pqueues.ScrapyPriorityQueue"  # The default balances many hosts.
CONCURRENT_ITEMS = 1  # Default: 100, for which Scrapy starts a hundred tasks after every response.

LOG_LEVEL = "INFO"  # Default: DEBUG, which prints every item.
LOG_VERSIONS: list[str] = []  # Default: ten libraries, looked up on every run.
DEFAULT_DROPITEM_LOG_LEVEL = "DEBUG"  # Default: WARNING. Leaving articles out is the pipelines' job.
FEED_EXPORT_ENCODING = "utf-8"  # Default: escapes in JSON.
