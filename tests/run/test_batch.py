import itertools
import math
import multiprocessing
import os
import select
import subprocess
import sys
import time

import pytest

from lshsk import DamagedError, LshskError, WorkerError, load
from lshsk.notices import notice
from lshsk.run.batch import MAX_CHUNK, run_batch


@pytest.mark.parametrize("jobs", [1, 3])
def test_outcomes_keep_their_order_and_a_failure_stops_nothing(jobs):
    outcomes = list(run_batch([4, -1, *range(999)], math.isqrt, jobs))
    assert [outcome.value for outcome in outcomes] == [2, None, *map(math.isqrt, range(999))]
    assert [outcome.item for outcome in outcomes if outcome.error] == [-1]


@pytest.mark.parametrize("jobs", [1, 2])
def test_notices_stay_with_their_input(jobs):
    assert [outcome.notices for outcome in run_batch("abc", notice, jobs)] == [["a"], ["b"], ["c"]]


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_error_keeps_its_type_and_its_traceback(jobs):
    for outcome in run_batch([b"PK\3\4 cut short"] * 2, load, jobs):
        assert type(outcome.error) is DamagedError
        assert "in load" in outcome.error.__notes__[-1]


def test_an_error_that_cannot_leave_its_process_is_still_told():
    for outcome in run_batch(["raise ValueError(lambda: 0)"] * 2, exec, 2):
        assert "ValueError" in str(outcome.error)


def test_an_endless_stream_is_read_only_a_little_ahead():
    items = itertools.count()
    outcomes = run_batch(items, abs, 2)
    assert next(itertools.islice(outcomes, 5000, None)).value == 5000
    outcomes.close()
    assert next(items) <= 5001 + 9 * MAX_CHUNK


def test_an_abandoned_batch_stops_its_workers():
    outcomes = run_batch([0, 600, 600], time.sleep, 2)
    next(outcomes)
    outcomes.close()
    assert not multiprocessing.active_children()


def test_a_worker_that_dies_fails_only_its_input():
    programs = ["1"] * 300 + ["__import__('os')._exit(1)"] + ["2"] * 300
    outcomes = list(run_batch(programs, eval, 2))
    assert [outcome.value for outcome in outcomes] == [1] * 300 + [None] + [2] * 300
    assert isinstance(outcomes[300].error, WorkerError)


def test_inputs_and_values_larger_than_a_pipe_block_nobody():
    assert all(outcome.value == outcome.item for outcome in run_batch([bytes(300_000)] * 100, bytes, 2))


def test_workers_that_only_die_end_the_batch():
    with pytest.raises(LshskError, match="--jobs"):
        list(run_batch([1] * 99, os._exit, 2))


def test_workers_die_with_a_killed_parent():
    code = "import time, lshsk.run.batch as b\nfor _ in b.run_batch([0, 30, 30], time.sleep, 2): print(flush=True)"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        parent.kill()
        assert select.select([parent.stdout], [], [], 20)[0], "a worker still holds the pipe open"
