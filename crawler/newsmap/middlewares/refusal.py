"""How a middleware says that a request is not made."""

from scrapy.exceptions import IgnoreRequest

from newsmap_pipelines.reasons import Reason


class Refusal(IgnoreRequest):
    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason
