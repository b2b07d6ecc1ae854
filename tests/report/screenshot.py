"""Makes docs/report.png from the demo's report. Run it as `python -m tests.report.screenshot`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.report.browser import chromium, view
from tests.support.process import newsmap

if __name__ == "__main__":
    with TemporaryDirectory() as scratch, chromium() as browser:
        newsmap("demo", cwd=scratch).check_returncode()
        view(browser, Path(scratch, "newsmap-demo", "report.html"), width=1200, height=1500)
        browser.save_screenshot("docs/report.png")
