"""Search Console's `sitemaps.submit`, as a service account."""

import json
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from urllib.parse import quote, urlencode

from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.notify.pending import Refused
from newsmap_pipelines.publish.extras import needs_extra
from newsmap_pipelines.publish.web import NoAnswer, request
from newsmap_pipelines.urls import absolute

SCOPE = "https://www.googleapis.com/auth/webmasters"
_GRANT = "urn:ietf:params:oauth:grant-type:jwt-bearer"
_BAD_KEY = "Google does not accept the service account's key, or this machine's clock is wrong"


class SearchConsole:
    name = "Search Console"

    def __init__(self, endpoint: str, key_file: Path, site: str, now: datetime) -> None:
        """`site` is the property: a URL prefix, or `sc-domain:` and a domain."""
        self.settings = f"{endpoint} {key_file} {site}"
        self._endpoint = endpoint.rstrip("/")
        self._key_file = key_file
        self._site = site
        self._now = int(now.timestamp())

    def send(self, urls: Sequence[str]) -> None:
        address = f"{self._endpoint}/sites/{quote(self._site, safe='')}/sitemaps/{quote(urls[-1], safe='')}"
        reply = request("PUT", address, headers={"Authorization": f"Bearer {self._token()}"})
        if not reply.ok:
            lacking = f"the service account is no full user of the exact property {self._site}"
            raise Refused(reply, {401: _BAD_KEY, 403: lacking, 429: "too many requests"})

    def _token(self) -> str:
        address, assertion = self._signed_claim()
        reply = request(
            "POST",
            address,
            headers={"Content-Type": "application/x-www-form-urlencoded"},
            body=urlencode({"grant_type": _GRANT, "assertion": assertion}).encode(),
        )
        if not reply.ok:
            raise Refused(reply, {400: _BAD_KEY, 401: _BAD_KEY})
        try:
            return str(json.loads(reply.body)["access_token"])
        except (ValueError, LookupError, TypeError):
            raise NoAnswer("the sign-in gave no token") from None

    def _signed_claim(self) -> tuple[str, bytes]:
        """Where to sign in, and with what. The library only signs, so it reaches no address of its own."""
        with needs_extra("search-console", "it"):
            from google.auth import crypt, jwt
        try:
            account = json.loads(self._key_file.read_bytes())
            if (address := absolute(account["token_uri"])) is None:
                raise ValueError
            claim = {"iss": account["client_email"], "scope": SCOPE, "aud": address}
            signer = crypt.RSASigner.from_service_account_info(account)  # type: ignore[no-untyped-call]
            return address, jwt.encode(signer, claim | {"iat": self._now, "exp": self._now + 3600})  # type: ignore[no-untyped-call]
        except OSError as error:
            raise NewsmapError(f"{self._key_file} cannot be read: {error.strerror}.") from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise NewsmapError(f"{self._key_file} is not the JSON key of a service account.") from None
