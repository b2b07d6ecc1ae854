"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Url = Annotated[str | None, Argument(metavar="[URL]", help="The site's home page.", show_default=False)]
ConfigFile = Annotated[Path | None, Option("--config", help="Settings file.", show_default="./newsmap.toml")]
Out = Annotated[str | None, Option(help="Public folder or remote address.", show_default="./sitemaps")]
State = Annotated[Path | None, Option(help="Private folder for the state.", show_default="./.newsmap")]
Name = Annotated[str | None, Option(help="The publication's name.", show_default="detected")]
Language = Annotated[str | None, Option(help="Language of articles that show none, such as de.")]
Timezone = Annotated[str | None, Option(help="Zone of times that have none, such as Europe/Berlin.")]
PublicUrl = Annotated[str | None, Option(help="Where the files are served.", show_default="the site's root")]
Concurrency = Annotated[int | None, Option(help="Requests in flight.", show_default="2")]
Urls = Annotated[Path | None, Option(help="A file of URLs to read, in place of exploring the site.")]
Recheck = Annotated[bool, Option("--recheck", help="Read every listed article again now.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print nothing unless something is wrong.")]
Verbose = Annotated[bool, Option("--verbose", "-v", help="Log each URL and its outcome.")]
