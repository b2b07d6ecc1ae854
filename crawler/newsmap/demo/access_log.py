"""An invented access log for the invented paper, so that the demo can show Googlebot's visits."""

import json
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

from newsmap.demo.paper import Story

_NETWORK, _ADDRESS = "192.0.2.0/24", "192.0.2.17"  # Reserved for examples.
_AGENT = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
_MINUTES_TO_FIRST_VISIT = (31, 4, 12, 7, 19, 3, 74, 9)
_SITEMAP_EVERY = timedelta(minutes=20)


def write_access_log(folder: Path, stories: Sequence[Story], sitemap: str, now: datetime) -> dict[str, Path]:
    """Gives the settings that name the files."""
    visits = [(now - _SITEMAP_EVERY * (ago + 0.3), f"/{sitemap}") for ago in range(72)]
    for number, story in enumerate(each for each in stories if not each.left_out):
        wait = timedelta(minutes=_MINUTES_TO_FIRST_VISIT[number % len(_MINUTES_TO_FIRST_VISIT)])
        visits.append((story.published + wait, story.path))
    lines = (
        {
            "time": at.isoformat(),
            "remote_addr": _ADDRESS,
            "request_uri": path,
            "status": 200,
            "user_agent": _AGENT,
        }
        for at, path in sorted(visits)
        if at <= now
    )
    log, ranges = folder / "access.log", folder / "ranges.json"
    log.write_text("".join(f"{json.dumps(line)}\n" for line in lines), "utf-8")
    ranges.write_text(json.dumps({"prefixes": [{"ipv4Prefix": _NETWORK}]}), "utf-8")
    return {"access_log": log, "googlebot_ranges": ranges}
