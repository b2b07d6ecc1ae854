"""The command, as it is without the extra `render`."""

import sys

from newsmap.cli import main

sys.modules["playwright"] = None
main()
