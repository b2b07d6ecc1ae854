"""From the `out` setting to the place that it names."""

from pathlib import Path

from pydantic import SecretStr

from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.publish.folder import Target
from newsmap_pipelines.publish.local import LocalTarget

__all__ = ["Target", "open_target"]


def open_target(out: str, password: SecretStr | None = None) -> Target:
    """The place that `out` names, checked as far as is possible without connecting to it."""
    if "://" not in out:
        return LocalTarget(Path(out))
    raise UsageError("out: give a folder.")
