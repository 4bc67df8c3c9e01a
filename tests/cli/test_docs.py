"""The examples in the documentation are run, and must print what they show."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from terminal import on_terminal

from lshsk.cli.app import COMMANDS

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NUMBER = r"(?<![\w.-])(-?\d+\.\d+|\d+(?=,\d)|(?<=\d,)\d+)"
"""Measured values, which may drift a little: decimals, and the parts of a box."""


@pytest.fixture
def clone(tmp_path, samples, monkeypatch):
    shutil.copytree(samples, tmp_path / "sample_images")
    program = tmp_path / "lshsk-bin" / "lshsk"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m lshsk "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)


def examples(page):
    blocks = re.findall(r"^```console\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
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
    for command, shown in examples("README.md"):
        printed = re.sub(r"\x1b\[[\d;]*m", "", on_terminal(["sh", "-c", f"{command} 2>errors"]))
        assert agrees(shown, printed), f"$ {command}\n{printed}"
        assert "lshsk:" not in Path("errors").read_text()


@pytest.mark.skipif(not shutil.which("jq"), reason="jq is not installed")
@pytest.mark.parametrize("page", ["docs/commands.md", "docs/recipes.md"])
def test_shell_examples(clone, page):
    steps = examples(page)
    script = "".join(f"{command}\nprintf '\\0'\n" for command, _ in steps)
    done = subprocess.run(["bash", "-c", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    for (command, shown), printed in zip(steps, done.stdout.split("\0")[:-1], strict=True):
        assert agrees(shown, printed), f"$ {command}\n{printed}"


def test_python_examples(clone):
    text = (ROOT / "docs" / "api.md").read_text().replace("```", "")
    test = doctest.DocTestParser().get_doctest(text, {}, "api.md", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert attempted > 10
    assert not failed


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_documented(run, command):
    manual = (ROOT / "docs" / "commands.md").read_text()
    options = re.findall(r"^  (?:(-\w), )?(--[\w-]+)", run(command, "--help").out, re.MULTILINE)
    assert options
    assert [name for short, name in options if name not in manual and f"`{short}`" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
