"""One crawl, in a process of its own: Scrapy's reactor cannot restart, and no leak outlives a run."""

import asyncio
import json
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress
from datetime import datetime

from newsmap.news.delivery import alert_failure
from newsmap.watch.sites import WatchedSite
from newsmap_pipelines.clock import system_clock
from newsmap_pipelines.messages import Severity
from newsmap_pipelines.results import RunResult

CRAWL = (sys.executable, "-P", "-m", "newsmap", "crawl", "--json")  # -P: import nothing from this folder.
STOP_SECONDS = 8  # Docker waits 10 for a container to stop.
_OVERTIME_MINUTES = 30  # For publishing and notifying, after the fetching has used its whole budget.


async def run_once(site: WatchedSite, *, recheck: bool = False, verbose: bool = False) -> RunResult:
    """Crawl `site`. Whatever goes wrong is in the result, and a cancellation stops the process."""
    started = system_clock()
    minutes = site.config.max_minutes + _OVERTIME_MINUTES
    flags = {"--verbose": verbose, "--recheck": recheck and site.last_good is None}
    try:
        process = await asyncio.create_subprocess_exec(
            *CRAWL,
            *(flag for flag, wanted in flags.items() if wanted),
            *site.arguments,
            stdin=DEVNULL,
            stdout=PIPE,
            stderr=None if verbose else PIPE,
            start_new_session=True,  # Or Ctrl-C would reach it twice, which Scrapy takes as "stop at once".
        )
    except OSError as error:
        return await _failed(site, started, f"The run could not be started: {error.strerror}.")
    output = asyncio.create_task(process.communicate())
    try:
        in_time, _ = await asyncio.wait([output], timeout=minutes * 60)
    finally:
        await _stop(process, output)
    if not in_time:
        return await _failed(site, started, f"The run was stopped after {minutes:g} minutes.")
    stdout, stderr = output.result()
    with suppress(ValueError, TypeError, KeyError):  # Its output may be anything.
        return RunResult.from_json(json.loads(stdout))
    status = process.returncode or 0
    # A run that exits 1 has sent its own alert, or has only met another run at work.
    return await _failed(site, started, _cause_of_exit(status, stderr or b""), alert=status != 1)


async def _stop(process: Process, output: asyncio.Task[tuple[bytes, bytes]]) -> None:
    for stop, seconds in ((process.terminate, STOP_SECONDS), (process.kill, None)):
        if not output.done():
            with suppress(ProcessLookupError):
                stop()
            await asyncio.wait([output], timeout=seconds)


def _cause_of_exit(status: int, stderr: bytes) -> str:
    if status < 0:
        return f"The run was ended by a signal: {signal.strsignal(-status)}."
    lines = stderr.decode(errors="replace").strip().splitlines()
    return lines[-1].removeprefix("error: ") if lines else f"The run ended with status {status}."


async def _failed(site: WatchedSite, started: datetime, message: str, *, alert: bool = True) -> RunResult:
    """The result of a run that reported none itself."""
    if alert:
        await asyncio.to_thread(alert_failure, site.config, message)
    result = RunResult(site=site.config.site, started=started, finished=system_clock())
    result.report(Severity.FAILURE, message)
    return result
