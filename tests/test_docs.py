"""The manual's examples: `console` and `python` blocks are run, and commands in other blocks must parse."""

import re
import shlex
from pathlib import Path

import pytest

import biocurate
from biocurate.cli.main import build_parser

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def commands(text):
    # "biocurate rules 1" is no command, but the first line of a rule file.
    lines = re.findall(r"^(?:\$ )?biocurate (?!rules \d+$)(.*)$", text.replace("\\\n", " "), re.MULTILINE)
    return [shlex.split(line.partition(" > ")[0], comments=True) for line in lines]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parser = build_parser()
    for language, text in blocks(page):
        if language == "python":
            exec(text, {})
        for words in commands(text):
            assert parser.parse_args(words).run
            if language == "console":
                outcome = cli(*words)
                assert outcome.code == 0, outcome.err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_names_every_public_function():
    reference = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert [name for name in biocurate.__all__ if f"`{name}`" not in reference] == []
    assert all(getattr(biocurate, name).__doc__ for name in biocurate.__all__)
