"""The long-running process: the schedule, the server, the log and a clean stop."""

import asyncio
import signal
import sys
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass

from newsmap.cli.summary import show_problems
from newsmap.cli.terminal import print_json, printable, stderr, stdout
from newsmap.watch.run import run_once
from newsmap.watch.schedule import keep_running
from newsmap.watch.sites import WatchedSite
from newsmap_pipelines.publish.extras import needs_extra
from newsmap_pipelines.results import RunResult


@dataclass(frozen=True, kw_only=True)
class Display:
    json: bool
    quiet: bool
    verbose: bool

    def run_ended(self, site: WatchedSite, outcome: RunResult) -> None:
        when = f"{outcome.started:%Y-%m-%dT%H:%M:%SZ}"
        if self.json:
            print_json(outcome.to_json())
            sys.stdout.flush()
        elif outcome.published and not self.quiet:
            counts = f"{outcome.listed} listed, {outcome.new} new, {outcome.requests} requests"
            stdout.print(printable(f"{when} {site.name}: {counts}"))
        show_problems(outcome, quiet=self.quiet, prefix=f"{when} {site.name}: ")


async def watch(
    sites: Sequence[WatchedSite], *, every: float, serve: str | None, recheck: bool, display: Display
) -> None:
    """Go on until SIGTERM, SIGINT or SIGHUP."""

    async def run(site: WatchedSite) -> RunResult:
        flags = {"--verbose": display.verbose, "--recheck": recheck and site.last_good is None}
        return await run_once(site, [flag for flag, wanted in flags.items() if wanted])

    def report(site: WatchedSite, outcome: RunResult) -> None:
        with suppress(OSError):  # A log on a full disk is no reason to stop.
            display.run_ended(site, outcome)

    async with AsyncExitStack() as stack:
        if serve is not None:
            with needs_extra("serve", "--serve"):
                from newsmap.watch.server import parse_address, serving
            address = await stack.enter_async_context(serving(sites, *parse_address(serve)))
            if not display.quiet:
                stderr.print(f"Serving at {address}")
        schedule = asyncio.create_task(keep_running(sites, every, run, report))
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
