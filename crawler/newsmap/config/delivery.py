"""Settings for uploading the files, and for telling others about a run."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, SecretStr, field_validator
from pydantic_settings import NoDecode

from newsmap.config.values import Address, Several, web_address
from newsmap_pipelines.urls import absolute


def _secret_address(secret: SecretStr) -> SecretStr:
    """Like an `Address`, but a mistaken one is not repeated."""
    text = secret.get_secret_value().strip()
    if absolute(text) is None or "@" in text.split("/")[2]:
        raise ValueError("give a whole http or https address, without user:password@")
    return SecretStr(text)


SecretAddress = Annotated[SecretStr, AfterValidator(_secret_address)]


class DeliverySettings(BaseModel):
    out_password: SecretStr | None = Field(None, description="The password for an FTP or SFTP `out`.")
    submitted: bool = Field(
        False, description="The sitemap was submitted in Search Console, so robots.txt need not name it."
    )
    indexnow_key: SecretStr | None = Field(None, description="Tell IndexNow of changed pages, with this key.")
    indexnow_endpoint: Address = Field("https://api.indexnow.org/indexnow", description="IndexNow's address.")
    search_console_key: Path | None = Field(
        None, description="Submit each change to Search Console, with this service account's JSON key file."
    )
    search_console_property: str | None = Field(
        None, description="The property there, if not the site's root: a URL prefix or `sc-domain:DOMAIN`."
    )
    search_console_endpoint: Address = Field(
        "https://www.googleapis.com/webmasters/v3", description="The address of Search Console's API."
    )
    ping: Annotated[tuple[SecretAddress, ...], NoDecode, Several] = Field(
        (), description="Addresses to GET after each change; `{sitemap}` stands for the sitemap's address."
    )
    alert_webhook: SecretAddress | None = Field(
        None, description="An address that gets a POST when the site turns unhealthy, and when it recovers."
    )

    @field_validator("indexnow_key")
    @classmethod
    def _key_form(cls, key: SecretStr | None) -> SecretStr | None:
        if key is not None and not re.fullmatch(r"[a-zA-Z0-9-]{8,128}", key.get_secret_value()):
            raise ValueError("a key is 8 to 128 letters, digits and dashes")
        return key

    @field_validator("search_console_property")
    @classmethod
    def _property_form(cls, name: str | None) -> str | None:
        if name is None or (name := name.strip()).lower().startswith("sc-domain:"):
            return name and name.lower()
        if "://" not in name:
            raise ValueError("write it as Search Console does: https://example.com/ or sc-domain:example.com")
        return web_address(name).rstrip("/") + "/"
