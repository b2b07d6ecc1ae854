"""Keeping an archive that a new crawl would overwrite. After a move, it alone knows the old site."""

from datetime import datetime
from pathlib import Path

from newsmap_pipelines.store.archive.state import ARCHIVE, ArchiveStore
from newsmap_pipelines.store.database import open_for_run

_USUAL_LOSS = 0.01  # Sites withdraw a story now and then.


def keep_if_much_is_lost(store: ArchiveStore, lost: int, folder: Path, now: datetime) -> Path | None:
    """Save the inventory that was just replaced as a state of its own, and return its folder."""
    if lost <= _USUAL_LOSS * len(store.inventory):
        return None
    earlier = folder / f"before-{now:%Y-%m-%d-%H%M%S}"
    with open_for_run(earlier, ARCHIVE, store.meta["site"]) as connection:
        copy = ArchiveStore(connection)
        with copy.transaction():
            copy.inventory.replace(store.inventory.replaced())
            copy.meta["origins"] = store.meta["origins"]
        copy.inventory.save(earlier)
    return earlier
