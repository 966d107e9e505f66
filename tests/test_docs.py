import re

import pytest

from ppu_core.base.paths import APP_ROOT

PAGES = [APP_ROOT / "README.md", *sorted((APP_ROOT / "docs").glob("*.md"))]
EXAMPLES = {
    f"{page.name} {number}": code
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_runs_and_uses_the_library(name, monkeypatch):
    monkeypatch.chdir(APP_ROOT)
    names = {}
    exec(EXAMPLES[name], names)
    assert names["ppu"].__name__ == "ppu_core"


@pytest.mark.parametrize("page", [*PAGES, APP_ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in target.read_text("utf-8").lower(), anchor
