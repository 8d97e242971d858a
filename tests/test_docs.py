"""The manual names what the code has."""

import re

import pytest

from citations.reasons import REASONS
from reviewqueue.cli import COMMANDS
from tests.processes import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text(name):
    return (ROOT / "docs" / name).read_text()


def test_every_reason_is_listed_as_the_registry_has_it():
    rows = re.findall(r"^\| `(\w+)` \| (.*) \| (.*) \|$", text("reasons.md"), re.MULTILINE)
    assert set(rows) == {(r.code, r.meaning, r.usual_fix) for r in REASONS.values()}


def test_every_command_is_listed():
    assert [name for name in COMMANDS if f"`{name}" not in text("commands.md")] == []


def test_every_variable_is_listed():
    code = "".join(
        p.read_text() for top in ("reviewqueue", "judges") for p in (ROOT / top).rglob("*.py")
    )
    manual = "".join(page.read_text() for page in PAGES)
    names = set(re.findall(r"REVIEWQUEUE(_[A-Z_]*[A-Z])\b", code))
    assert [name for name in names if name not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub("```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
