"""`newsmap teach`: turn one example into settings."""

from typing import Annotated

from typer import Argument, Option

from newsmap.cli.options import READING, Flags, Verbose, with_flags
from newsmap.cli.terminal import is_interactive, progress
from newsmap_pipelines.errors import UsageError


@with_flags("file", "state", *READING)
def command(
    flags: Flags,
    url: Annotated[str, Argument(metavar="URL", help="A page that is misread, or its path alone.")],
    headline: Annotated[str | None, Option(metavar="TEXT", help="Its headline.")] = None,
    published: Annotated[
        str | None, Option(metavar="TEXT", help="Its date, as the page writes it or as 2030-03-25.")
    ] = None,
    image: Annotated[str | None, Option(metavar="URL", help="Its lead image, or `none`.")] = None,
    story: Annotated[bool, Option("--story", help="It is a story.")] = False,
    not_story: Annotated[bool, Option("--not-story", help="It is no story.")] = False,
    only: Annotated[
        bool, Option("--only", help="Say that of this page alone, not of those like it.")
    ] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Write the settings without asking.")] = False,
    verbose: Verbose = False,
) -> None:
    """Show newsmap how to read one page, and so all pages like it. With only the URL, it asks."""
    from newsmap.cli.teaching import ask_about, show_candidates, teach
    from newsmap.config.examples import Example
    from newsmap.config.sources import DEFAULT_FILE, default_file, load
    from newsmap.teach.fetching import fetch_sample

    kind = story if story or not_story else None
    example = Example(page=url, story=kind, headline=headline, published=published, image=image)
    if not_story and (story or example.values):
        raise UsageError("--not-story cannot stand with --story, --headline, --published or --image.")
    if only and kind is None:
        raise UsageError("--only needs --story or --not-story.")
    config = load(**flags)
    with progress(verbose=verbose) as show_progress:
        sample, page = fetch_sample(url, config, show_progress)
    if kind is None and not example.values:
        if not is_interactive():
            show_candidates(page)
            raise UsageError(
                "Give --headline, --published, --image, --story or --not-story, or use a terminal."
            )
        example = ask_about(page)
    teach(example, page, sample, flags["file"] or default_file() or DEFAULT_FILE, only=only, yes=yes)
