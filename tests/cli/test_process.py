"""What only a real process shows: terminals, signals, closed pipes and start-up."""

import os
import platform
import re
import resource
import signal
import subprocess
import sys

import pytest
from PIL import Image
from terminal import on_terminal

import lshsk
from lshsk.cli.app import COMMANDS, expand_wildcards

LSHSK = [sys.executable, "-m", "lshsk"]


@pytest.fixture
def long_batch(tmp_path, samples):
    (tmp_path / "list").write_text(f"{samples}/library/key.png\n" * 5000)
    command = [*LSHSK, "sketch", "--files-from", "list", "-o", "out", "--jobs", "2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes) as process:
        process.stdout.readline()
        yield process


def test_a_closed_pipe_ends_quietly(long_batch):
    long_batch.stdout.close()
    assert long_batch.stderr.read() == b""
    assert long_batch.wait() == 0


def test_ctrl_c_ends_quietly_and_leaves_only_whole_files(long_batch, tmp_path):
    os.killpg(long_batch.pid, signal.SIGINT)
    assert long_batch.communicate()[1].strip() == b""
    assert long_batch.returncode == 130
    assert [lshsk.load(path).size for path in (tmp_path / "out").iterdir()] == [(256, 256)]


def test_closed_streams_are_no_fault(tmp_path, samples):
    command = ["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *LSHSK, "sketch", samples / "crop.png", "-o", tmp_path]
    assert subprocess.run(command).returncode == 0


def test_a_terminal_gets_a_table_in_which_names_stay_text(tmp_path, samples):
    (tmp_path / "[red]a\x1b[2J.png").write_bytes((samples / "crop.png").read_bytes())
    shown = on_terminal([*LSHSK, "sketch", "."], tmp_path)
    assert re.search("input.*output.*bytes", shown)
    assert "./[red]a\\x1b[2J.npz" in shown
    assert "\x1b[2J" not in shown


def test_a_terminal_is_spared_binary_output(tmp_path, samples):
    assert "binary" in on_terminal([*LSHSK, "sketch", samples / "crop.png", "-o", "-"], tmp_path)


def test_sketching_an_icon_imports_nothing_heavy(tmp_path, samples):
    command = [sys.executable, "-X", "importtime", "-m", "lshsk", "sketch", samples / "crop.png", "-o", tmp_path]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = set(re.findall(r"\| +([a-z][\w.]*)", log))
    assert "numpy" in imported
    assert not imported & {"scipy", "rich.console", "resvg_py", "multiprocessing", "distributed", "lshsk.core.tree"}


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)])
def test_every_help_has_an_example(run, command):
    assert re.search(r"Examples?:\s+lshsk ", run(*command, "--help").out)


def test_version(run):
    assert run("--version").out == f"lshsk {lshsk.__version__}\n"


@pytest.mark.parametrize(("line", "word"), [("lshsk rec", "reconstruct"), ("lshsk sketch --tol", "--tolerance")])
def test_shell_completion(run, monkeypatch, line, word):
    monkeypatch.setenv("_LSHSK_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", line)
    monkeypatch.setenv("COMP_CWORD", str(line.count(" ")))
    assert run().out.split() == [word]


def test_a_traceback_is_shown_only_on_request(run, monkeypatch):
    assert run("sketch", "missing.png", status=2).err.count("\n") == 1
    monkeypatch.setenv("LSHSK_TRACEBACK", "1")
    assert "in _make" in run("sketch", "missing.png", status=2).err


def test_wildcards_are_expanded_for_windows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "b [1].png", "a.png", "b 1.png":
        (tmp_path / name).touch()
    words = ["sketch", "?.png", "b [1]*", "b [1].png", "*.svg"]
    assert expand_wildcards(words) == ["sketch", "a.png", "b [1].png", "b [1].png", "*.svg"]


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other heaps have other habits")
def test_a_batch_uses_the_same_memory_again(tmp_path, samples):
    Image.open(samples / "library/lighthouse.png").convert("RGB").save(tmp_path / "lossy.jpg")

    def page_faults(count):
        (tmp_path / "list").write_text("lossy.jpg\n" * count)
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt
        command = [*LSHSK, "sketch", "--files-from", "list", "-o", f"{count}/", "--jobs", "1"]
        subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt - before

    assert page_faults(22) - page_faults(2) < 20 * 100
