"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest

from engine.data.previews import named_source
from engine.experiment import Experiment
from engine.saving.document import Document, Slide
from engine.saving.files import save_document
from main import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def commands(page):
    """Those that end by themselves. The one that opens the window has its own test."""
    lines = (shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines())
    return [words[1:] for words in lines if words[:1] == ["ensemble-lab"] and len(words) > 1]


@pytest.fixture
def readers_folder(tmp_path, monkeypatch, protected_application):
    """The files that the examples take a reader to have."""
    monkeypatch.chdir(tmp_path)
    rows = (
        f"{at % 28 + 1}/{at % 12 + 1}/2024,shop {at % 17},{at * 37 % 101},{at * 53 % 997}"
        for at in range(300)
    )
    table = "\n".join(["date,shop,area,price", *rows])
    for name in ("houses.csv", "sales.csv", "next-month.csv"):
        Path(name).write_text(table)
    for name in ("class.elab", "week3.elab"):
        document = Document(Experiment(named_source("penguins" if "3" in name else "moons")))
        save_document(replace(document, slides=(Slide("A title", document.view),)), Path(name))


@pytest.mark.parametrize("page", [own for own in PAGES if blocks(own, "python")], ids=lambda own: own.name)
def test_python_examples_run(page, readers_folder):
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), {})


@pytest.mark.parametrize("page", [own for own in PAGES if commands(own)], ids=lambda own: own.name)
def test_commands_run(page, readers_folder):
    for words in commands(page):
        assert main(words) == 0, words


@pytest.mark.parametrize("page", PAGES, ids=lambda own: own.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", own).lower().replace(" ", "-") for own in headings], (
                anchor
            )


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
