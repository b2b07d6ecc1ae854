"""The addresses that Google publishes for its crawlers."""

import json
from functools import lru_cache
from hashlib import sha256
from ipaddress import IPv6Address, ip_address, ip_network
from pathlib import Path

from newsmap_pipelines.errors import NewsmapError


class Ranges:
    def __init__(self, file: Path) -> None:
        try:
            prefixes = json.loads(file.read_bytes())["prefixes"]
            self._networks = [ip_network(each.get("ipv4Prefix") or each["ipv6Prefix"]) for each in prefixes]
            if not self._networks:
                raise ValueError
        except OSError as error:
            raise NewsmapError(f"Google's ranges in {file} cannot be read: {error.strerror}.") from None
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            cause = "it is not JSON with a list of `prefixes`. Download the file again"
            raise NewsmapError(f"Google's ranges in {file} cannot be read: {cause}.") from None
        self.digest = sha256(str(self._networks).encode()).hexdigest()[:16]
        self.contains = lru_cache(maxsize=4096)(self._contains)

    def _contains(self, text: str) -> bool:
        try:
            address = ip_address(text)
        except ValueError:
            return False
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        return any(address in network for network in self._networks)
