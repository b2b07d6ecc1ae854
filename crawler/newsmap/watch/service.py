"""The long-running process: the schedule, the server and a clean stop."""

import asyncio
import signal
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress

from newsmap.watch.run import run_once
from newsmap.watch.schedule import Report, keep_running
from newsmap.watch.sites import WatchedSite
from newsmap_pipelines.extras import needs_extra
from newsmap_pipelines.results import RunResult


async def watch(
    sites: Sequence[WatchedSite],
    *,
    every: float,
    serve: str | None,
    recheck: bool,
    verbose: bool,
    on_serving: Callable[[str], None],
    on_result: Report,
) -> None:
    """Go on until SIGTERM, SIGINT or SIGHUP. `on_serving` gets the server's URL."""

    async def run(site: WatchedSite) -> RunResult:
        flags = {"--verbose": verbose, "--recheck": recheck and site.last_good is None}
        return await run_once(site, [flag for flag, wanted in flags.items() if wanted])

    async with AsyncExitStack() as stack:
        if serve is not None:
            with needs_extra("serve", "--serve"):
                from newsmap.watch.server import parse_address, serving
            on_serving(await stack.enter_async_context(serving(sites, *parse_address(serve))))
        schedule = asyncio.create_task(keep_running(sites, every, run, on_result))
        _cancel_on_signal(schedule)
        with suppress(asyncio.CancelledError):
            await schedule


def _cancel_on_signal(task: asyncio.Task[None]) -> None:
    def cancel() -> None:
        if not task.cancelling():  # A second cancellation would leave runs behind.
            task.cancel()

    for stop in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if signal.getsignal(stop) is not signal.SIG_IGN:  # As under nohup.
            asyncio.get_running_loop().add_signal_handler(stop, cancel)
