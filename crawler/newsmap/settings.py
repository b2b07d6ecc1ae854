"""Scrapy's settings. Each override names the default and why it is wrong here.

Those that follow from the user's settings are set by `PlanSpider.from_crawler`.
"""

from newsmap.fetching import PAGE_LIMIT

BOT_NAME = "newsmap"
SPIDER_MODULES = ["newsmap.spiders"]
COMMANDS_MODULE = "newsmap.scrapy_commands"  # The stock `crawl` exits 0 after nearly any failure.

# Both default to on, and listen on a port that runs Python.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# On by default, so that a page's link could read a local file.
DOWNLOAD_HANDLERS = {"data": None, "file": None, "ftp": None, "s3": None}
DOWNLOAD_VERIFY_CERTIFICATES = True  # Default: any certificate passes.
DOWNLOAD_MAXSIZE = PAGE_LIMIT  # Default: 1 GiB. It also bounds what a compressed body unpacks to.
DOWNLOAD_WARNSIZE = 0  # Default: a warning at 32 MiB, which a sitemap may pass.
TWISTED_DNS_RESOLVER = "scrapy.resolver.CachingHostnameResolver"  # The default knows no IPv6.

# The default adds `Accept-Language: en`, which can change the language of the page.
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}

# Requests pass from low numbers to high, and responses back.
DOWNLOADER_MIDDLEWARES = {
    # It compares host names alone, so every port and subdomain passes.
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    "newsmap.middlewares.scope.ScopeMiddleware": 50,
    # The stock one, which is off, allows everything when robots.txt fails, and ignores Crawl-delay.
    "newsmap.middlewares.robots.RobotsMiddleware": 100,
    "newsmap.middlewares.backoff.BackoffMiddleware": 550,
    "newsmap.middlewares.cookies.CookiesMiddleware": 700,
}
RETRY_ENABLED = False  # Default: retries at once, whatever Retry-After says.
COOKIES_ENABLED = False  # Default: on, with a middleware that downloads the public suffix list.
REDIRECT_ENABLED = False  # Default: a redirect to a page already seen vanishes. Plans record each one.
METAREFRESH_ENABLED = False  # Default: an article that refreshes itself is followed in a circle and lost.

# Plans choose each request, in their own order and within their own budgets, and hand out no more than
# can be in flight. So Scrapy's queue stays empty, and these would only lose answers.
DUPEFILTER_CLASS = "scrapy.dupefilters.BaseDupeFilter"
SPIDER_MIDDLEWARES = {
    "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": None,
    "scrapy.spidermiddlewares.referer.RefererMiddleware": None,
    "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
    "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
}

LOG_LEVEL = "INFO"  # Default: DEBUG, which prints every item.
LOG_VERSIONS: list[str] = []  # Default: ten libraries, looked up on every run.
DEFAULT_DROPITEM_LOG_LEVEL = "DEBUG"  # Default: WARNING. Leaving articles out is the pipelines' job.
FEED_EXPORT_ENCODING = "utf-8"  # Default: escapes in JSON.
