"""Settings for telling others about a run."""

from pydantic import BaseModel


class DeliverySettings(BaseModel):
    pass
