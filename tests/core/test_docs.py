import re

import pytest

from newsmap.config import Config
from tests.core.reference import DOCS, current, tables

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]


@pytest.mark.parametrize("page", tables())
def test_the_reference_is_that_of_the_code(page):
    assert (DOCS / page).read_text() == current(page), "run `make docs`"


def test_every_setting_is_in_the_reference():
    text = (DOCS / "settings.md").read_text()
    assert [name for name in Config.model_fields if f"| `{name}` |" not in text] == []


def test_links_lead_somewhere_and_the_readme_names_every_page():
    targets = {page: re.findall(r"\]\((?!http)([^)#]+)", page.read_text()) for page in PAGES}
    assert [
        (page.name, link) for page in PAGES for link in targets[page] if not (page.parent / link).exists()
    ] == []
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(targets[PAGES[0]])
