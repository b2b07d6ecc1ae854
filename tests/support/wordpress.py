"""Debian's WordPress on loopback, through the script in the shared folder."""

import json
import os
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass
class WordPress:
    script: Path
    folder: Path
    url: str

    def run(self, command, *arguments, **variables):
        call = ["bash", self.script, command, self.folder, *arguments]
        return subprocess.run(call, env=os.environ | variables, check=True, stdout=subprocess.PIPE, text=True)

    def publish(self, title):
        return self.run("publish", title).stdout.strip()

    def truth(self):
        return json.loads((self.folder / "truth.json").read_text())

    def requests(self):
        return len((self.folder / "access.log").read_text().splitlines())


@contextmanager
def wordpress(shared, theme="twentytwentyone"):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders are too long for MariaDB's socket.
        site = WordPress(shared / "sites" / "wordpress.sh", Path(folder), f"http://127.0.0.1:{port}/")
        site.run("start", str(port), WP_THEME=theme)
        try:
            yield site
        finally:
            site.run("stop")
