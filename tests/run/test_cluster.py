"""Against a real scheduler and two real workers, on the loopback interface."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

import pytest
from drawings import answers, files_of, fill, save

from lshsk import Index, run_batch
from lshsk.errors import WorkerError

needs_dask = pytest.mark.skipif(not find_spec("distributed"), reason="needs the `cluster` extra")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, "--scheduler-file", "scheduler.json"]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        from distributed import Client

        while not (folder / "scheduler.json").exists():
            assert scheduler.poll() is None
            time.sleep(0.05)
        with Client(scheduler_file=folder / "scheduler.json", set_as_default=False) as client:
            client.wait_for_workers(2, 60)
        yield json.loads((folder / "scheduler.json").read_text())["address"], workers


@needs_dask
def test_a_cluster_that_loses_a_worker_builds_what_one_machine_builds(run, cluster, tmp_path):
    address, workers = cluster
    icons = fill(tmp_path / "icons", range(80))

    def files_with_a_kill_part_way():
        for number, path in enumerate(sorted(icons.iterdir())):
            if number == 30:
                workers[0].kill()
            yield path.relative_to(tmp_path)

    changes = Index.create("far").add(files_with_a_kill_part_way(), scheduler=address)
    assert (changes.added, changes.failed) == (80, 0)
    assert workers[0].poll() is not None
    run("index", "icons", "--index", "near", "--jobs", 1)
    assert answers(Index.open("far"), [0, 31, 79]) == answers(Index.open("near"), [0, 31, 79])
    assert files_of(Path("far")) == files_of(Path("near"))

    few = fill(tmp_path / "few", [90, 91]).name
    assert run("index", few, "--index", "far", "--scheduler", address, "--json").records[0]["added"] == 2
    run("sketch", few, "-o", "far-sketches", "--scheduler", address)
    run("sketch", few, "-o", "near-sketches", "--jobs", 1)
    assert files_of(Path("far-sketches")) == files_of(Path("near-sketches"))


def test_without_dask_the_message_says_what_to_install(run, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    error = run("index", fill(tmp_path / "icons", [0]), "--index", "db", "--scheduler", "unused", status=2).err
    assert "`cluster` extra" in error


@pytest.mark.skipif(not shutil.which("xargs"), reason="needs a POSIX shell")
def test_the_manuals_shell_recipe_builds_the_same_index(run, tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "large-index.md").read_text()
    [recipe] = [block for block in re.findall("```sh\n(.*?)```", manual, re.DOTALL) if "xargs" in block]
    fill(tmp_path / "icons" / "animals", [0, 1])
    fill(tmp_path / "icons" / "tools", [2, 3])
    save(tmp_path / "crop.png", 3)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(["sh", "-ec", recipe], env=os.environ | {"PATH": path}, capture_output=True, check=True)
    assert b"tools/003.png" in done.stdout
    run("index", "icons", "--index", "whole", "--jobs", 1)
    assert files_of(Path("db")) == files_of(Path("whole"))


@needs_dask
def test_a_task_that_kills_its_workers_fails_alone():
    import dask
    from distributed import LocalCluster

    def work(status):
        return os._exit(status) if status else "done"

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster,
    ):
        outcomes = list(run_batch([1, 0], work, scheduler=cluster.scheduler_address))
    assert [(outcome.value, type(outcome.error)) for outcome in outcomes] == [(None, WorkerError), ("done", type(None))]
