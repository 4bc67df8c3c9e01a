import contextlib
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lshsk import LimitError
from lshsk.run.isolation import isolated

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="256" height="256">{}</svg>'
FILLED = '<rect width="256" height="256" {}/>'
CLIPS = [
    f'<clipPath id="p{n}" clip-path="url(#p{(n + 1) % 3})"><rect width="9" height="9"/></clipPath>' for n in range(3)
]
CIRCULAR = "".join(CLIPS) + FILLED.format('clip-path="url(#p0)"')
PATTERN = '<pattern id="p" width="30000" height="30000" patternUnits="userSpaceOnUse">{}</pattern>'
HUGE = PATTERN.format(FILLED.format("")) + FILLED.format('fill="url(#p)"')
SLOW = '<filter id="f"><feTurbulence baseFrequency=".05" numOctaves="100000"/></filter>' + FILLED.format(
    'filter="url(#f)"'
)

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, or needs its limit on memory")


def test_a_helper_is_used_again_and_its_errors_are_ours():
    helper = isolated("os:getpid", 0)
    with pytest.raises(ValueError, match=r"domain|nonnegative"):
        isolated("math:sqrt", 0, -1)
    assert helper == isolated("os:getpid", 0) != os.getpid()


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda number: isolated("math:isqrt", 0, number**2), range(60))) == list(range(60))


def test_a_call_that_never_ends_is_stopped():
    with pytest.raises(LimitError, match="too costly"):
        isolated("builtins:exec", 0, "import lshsk.run.isolation as i; i.BASE_SECONDS = 0.05; i.allow(0, 0); 9**9**9")


@on_linux
@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("body", [CIRCULAR, HUGE], ids=["circular", "huge"])
def test_an_svg_that_crashes_the_renderer_fails_alone(run, body, jobs):
    for name, content in {"a": FILLED.format(""), "b": body, "c": FILLED.format("")}.items():
        Path(f"{name}.svg").write_text(SVG.format(content))
    result = run("sketch", ".", "--json", "--jobs", jobs, status=2)
    assert ["error" in record for record in result.records] == [False, True, False]
    assert result.err.startswith("lshsk: ./b.svg: it is circular, or too costly")


def descendants(pid):
    children = [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    return [*children, *(below for child in children for below in descendants(child))]


def ticks(pid):
    """Of CPU time. None once it has ended."""
    with contextlib.suppress(OSError):
        state, *fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return None if state == "Z" else int(fields[10])


@on_linux
@pytest.mark.parametrize(("number", "jobs"), [(signal.SIGINT, 1), (signal.SIGKILL, 1), (signal.SIGTERM, 2)])
def test_no_helper_outlives_the_command(tmp_path, number, jobs):
    (tmp_path / "a.svg").write_text(SVG.format(SLOW))
    (tmp_path / "b.svg").write_text(SVG.format(FILLED.format("")))
    command = [sys.executable, "-m", "lshsk", "sketch", tmp_path, f"-j{jobs}"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while not any((ticks(pid) or 0) > 30 for pid in descendants(process.pid)):
            time.sleep(0.05)
        family = descendants(process.pid)
        process.send_signal(number)
    while running := [count for pid in family if (count := ticks(pid)) is not None]:
        assert max(running) < 300
        time.sleep(0.05)
