"""How a command is given several sites. A shell turns `--config sites/*.toml` into one of each."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Sites = Annotated[
    list[Path] | None,
    Argument(metavar="CONFIG", help="Settings files, or folders of them.", show_default=False),
]
ConfigFiles = Annotated[
    list[Path] | None,
    Option(
        "--config",
        metavar="<path>",
        help="Settings file or folder. It can be repeated.",
        show_default="./newsmap.toml",
    ),
]
