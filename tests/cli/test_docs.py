"""The examples in the documentation are run, and must print what they show."""

import doctest
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from terminal import on_terminal

from lshsk.cli.app import COMMANDS

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").glob("*.md"))
RELEASED_API = Path(__file__).with_name("api-0.1.0.txt")
NUMBER = r"(?<![\w.-])(-?\d+\.\d+|\d+(?=,\d)|(?<=\d,)\d+)"
"""Measured values, which may drift a little: decimals, and the parts of a box."""


@pytest.fixture
def clone(tmp_path, samples, monkeypatch):
    shutil.copytree(samples, tmp_path / "sample_images")
    for name, arguments in ("lshsk", "-m lshsk"), ("python", ""):
        program = tmp_path / "lshsk-bin" / name
        program.parent.mkdir(exist_ok=True)
        program.write_text(f'#!/bin/sh\nexec "{sys.executable}" {arguments} "$@"\n')
        program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)


def examples(page):
    blocks = re.findall(r"^```console\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return [step.split("\n", 1) for step in re.split(r"^\$ ", "".join(blocks), flags=re.MULTILINE)[1:]]


def agrees(shown, printed):
    parts = re.split(NUMBER, " ".join(shown.split()))
    pattern = r"(-?[\d.]+)".join(re.escape(text).replace(re.escape("..."), ".*") for text in parts[::2])
    match = re.fullmatch(pattern, " ".join(printed.split()))
    return match and all(
        float(found) == pytest.approx(float(value), abs=0.05 if "." in value and float(value) else 1, rel=0.01)
        for found, value in zip(match.groups(), parts[1::2], strict=True)
    )


def test_the_readme_in_a_terminal(clone):
    for command, shown in examples(README):
        printed = re.sub(r"\x1b\[[\d;]*m", "", on_terminal(["sh", "-c", f"{command} 2>errors"]))
        assert agrees(shown, printed), f"$ {command}\n{printed}"
        assert "lshsk:" not in Path("errors").read_text()


@pytest.mark.skipif(not shutil.which("jq"), reason="jq is not installed")
@pytest.mark.parametrize("page", [page for page in MANUAL if examples(page)], ids=lambda page: page.name)
def test_shell_examples(clone, page):
    steps = examples(page)
    script = "".join(f"{command}\nprintf '\\0'\n" for command, _ in steps)
    done = subprocess.run(["bash", "-c", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    for (command, shown), printed in zip(steps, done.stdout.split("\0")[:-1], strict=True):
        assert agrees(shown, printed), f"$ {command}\n{printed}"


@pytest.mark.parametrize(
    "page", [ROOT / "docs" / "api.md", ROOT / "docs" / "tree.md", RELEASED_API], ids=lambda page: page.name
)
def test_python_examples(clone, page):
    test = doctest.DocTestParser().get_doctest(page.read_text().replace("```", ""), {}, page.name, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert attempted > 5
    assert not failed


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_documented(run, command):
    manual = (ROOT / "docs" / "commands.md").read_text()
    options = re.findall(r"^  (?:(-\w), )?(--[\w-]+)", run(command, "--help").out, re.MULTILINE)
    assert options
    assert [name for short, name in options if name not in manual and f"`{short}`" not in manual] == []


@pytest.mark.parametrize("page", [README, *MANUAL], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_the_readme_leads_to_every_page():
    assert [page.name for page in MANUAL if f"(docs/{page.name})" not in README.read_text()] == []


def test_the_pictures_can_be_drawn_again(tmp_path):
    runpy.run_path(str(ROOT / "docs" / "draw_pictures.py"))["main"](tmp_path)
    assert {path.name for path in tmp_path.glob("*.png")} == {"overview.png", "tracing.png", "search.png", "detect.png"}
