"""Lines as web servers write them, and runs that read them."""

from datetime import timedelta

from newsmap.config.sources import load
from newsmap.googlebot.reading import read_logs
from newsmap.googlebot.visits import read_visits
from newsmap_pipelines.results import RunResult
from tests.report.states import SITE, listing
from tests.support.pages import NOW

GOOGLEBOT = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
BROWSER = (
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
)


def line(path="/a", status=200, *, minutes=0, agent=GOOGLEBOT, address="192.0.2.1", referrer="-", now=NOW):
    time = f"{now - timedelta(minutes=minutes):%d/%b/%Y:%H:%M:%S %z}"
    return f'{address} - - [{time}] "GET {path} HTTP/1.1" {status} 5120 "{referrer}" "{agent}"\n'


class Logs:
    """Each call is the step of one run, on a site that lists /a to /d."""

    def __init__(self, folder):
        self.folder, self.path, self.state = folder, folder / "access.log", folder / "state"
        self.path.touch()

    def append(self, *lines):
        with self.path.open("a") as file:
            file.writelines(lines)

    def __call__(self, now=NOW, **settings):
        config = load(**{"url": SITE, "state": self.state, "access_log": self.path, **settings})
        result = RunResult(site=SITE, started=now, sitemap_url=f"{SITE}news-sitemap.xml")
        self.summary = read_logs(config, list(map(listing, "abcd")), result, now)
        return result

    @property
    def total(self):
        return sum(self.summary.requests.values())

    def visit(self, slug):
        with read_visits(self.state) as visits:
            return visits.get(SITE + slug)
