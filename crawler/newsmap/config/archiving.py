"""Settings for archiving a whole site."""

from pydantic import BaseModel


class ArchivingSettings(BaseModel):
    pass
