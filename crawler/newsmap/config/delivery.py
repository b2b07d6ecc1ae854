"""Settings for uploading the files, and for telling others about a run."""

from pydantic import BaseModel, Field, SecretStr


class DeliverySettings(BaseModel):
    out_password: SecretStr | None = Field(None, description="The password for an FTP or SFTP `out`.")
