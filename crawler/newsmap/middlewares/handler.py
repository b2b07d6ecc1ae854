"""The download handler: Scrapy's, with certifi's certificate authorities beside the system's."""

from typing import Any, cast

import certifi
from OpenSSL import SSL
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from twisted.internet.interfaces import IOpenSSLClientConnectionCreator
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer


class DownloadHandler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # Scrapy has deprecated the setting for this.
        self._contextFactory = cast(IPolicyForHTTPS, _Policy(self._contextFactory))


@implementer(IPolicyForHTTPS)
class _Policy:
    def __init__(self, policy: Any) -> None:
        self._policy = policy
        self._creators: dict[bytes, _Creator] = {}

    def creatorForNetloc(self, hostname: bytes, port: int) -> "_Creator":
        if hostname not in self._creators:
            self._creators[hostname] = _Creator(self._policy.creatorForNetloc(hostname, port))
        return self._creators[hostname]


@implementer(IOpenSSLClientConnectionCreator)
class _Creator:
    def __init__(self, creator: Any) -> None:
        self._creator = creator
        self._context: SSL.Context | None = None

    def clientConnectionForTLS(self, tlsProtocol: Any) -> SSL.Connection:
        connection: SSL.Connection = self._creator.clientConnectionForTLS(tlsProtocol)
        if (context := connection.get_context()) is not self._context and (store := context.get_cert_store()):
            store.load_locations(certifi.where())
            self._context = context
        return connection
