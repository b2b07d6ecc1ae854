"""Sites as an agency keeps them: a folder and a config file each, and one webhook for all."""

import json
import sys
from subprocess import DEVNULL, Popen

from lxml import html

from tests.support.process import newsmap
from tests.support.server import Reply


class Site:
    def __init__(self, folder, paper, hook, **settings):
        self.folder, self.paper, self.hook = folder, paper, hook
        self.state, self.out = folder / ".newsmap", folder / "sitemaps"
        values = {"url": paper.url, "alert_webhook": hook.origin, **settings}
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "newsmap.toml").write_text("".join(f"{k} = {json.dumps(v)}\n" for k, v in values.items()))

    def __call__(self, *arguments):
        return newsmap(*arguments, cwd=self.folder)

    def start(self):
        return Popen(
            [sys.executable, "-m", "newsmap", "crawl"], cwd=self.folder, stdout=DEVNULL, stderr=DEVNULL
        )

    def status(self):
        result = self("status", "--json")
        [status] = json.loads(result.stdout)
        assert result.returncode == status["exit_status"]
        return status

    def shown(self, part="health"):
        """The class and the text of a part of the saved report."""
        [element] = html.parse(self.state / "report.html").xpath(f"//*[@id='{part}']")
        return element.get("class"), " ".join(element.text_content().split())

    @property
    def alerts(self):
        return [each for each in self.hook.accepted if each["site"] == self.paper.url]

    def lose_home_page(self):
        self.paper.pages["/"] = Reply(status=404)

    def ask_for_password(self):
        self.paper.pages["/"] = Reply(status=401)

    def block_google(self):
        self.paper.pages["/robots.txt"] = "User-agent: Googlebot\nDisallow: /"

    def damage_state(self):
        self.state.mkdir(exist_ok=True)
        (self.state / "news.sqlite").write_text("This is no database. " * 100)

    def spoil_out(self):
        """Permissions do not stop root, and a file in the folder's place stops everyone."""
        if self.out.exists():
            self.out.rename(self.folder / "moved")
        self.out.write_text("")


BREAKAGES = {
    Site.lose_home_page: "HTTP 404",
    Site.ask_for_password: "HTTP 401",
    Site.block_google: "Google cannot read the site",
    Site.damage_state: "is damaged",
    Site.spoil_out: "cannot be written",
}
