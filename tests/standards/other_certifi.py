"""The command, with the file `public` in place of certifi's authorities."""

import certifi

from newsmap.cli import main

certifi.where = lambda: "public"
main()
