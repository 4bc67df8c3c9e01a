"""Crashes, full disks, rival writers and damage. benchmarks/index_faults.py has the long forms."""

import errno
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from drawings import answers, counts, drawing, files_of, fill, save

from lshsk import DamagedError, Index, InputError, VersionError, notices_to
from lshsk.store import catalog, columns, tasks, writer

CATALOG = "lshsk-index.json"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


@pytest.fixture
def db(tmp_path):
    Index.create(tmp_path / "db").add(fill(tmp_path / "icons", range(4)))
    return tmp_path / "db"


def names_in(folder):
    with Index.open(folder) as index:
        index.verify()
        return [Path(member.path).name for member in index]


def test_a_crash_before_any_rename_or_deletion_loses_nothing_committed(db, tmp_path, monkeypatch):
    """A copy of the folder at each such moment is what `kill -9` would leave there."""
    icons = fill(tmp_path / "icons", range(4, 7))
    save(icons / "000.png", 50)
    moments = []

    def copying_first(call):
        def wrapped(path, *arguments, **options):
            if path.exists():
                copy = tmp_path / f"moment-{len(moments)}"
                moments.append(shutil.copytree(db, copy, ignore=shutil.ignore_patterns(writer.LOCK_FILE)))
            return call(path, *arguments, **options)

        return wrapped

    monkeypatch.setattr(writer, "COMMIT_SECONDS", 0)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    with mock.patch.multiple(Path, replace=copying_first(Path.replace), unlink=copying_first(Path.unlink)):
        Index.open(db).add(icons)
    held = [len(names_in(moment)) for moment in moments]
    assert held == sorted(held)
    assert set(held) == {4, 5, 6, 7}
    expected = answers(Index.open(db), [50])
    for moment, count in zip(moments, held, strict=True):
        index = Index.open(moment)
        assert index.add(icons).added == 7 - count
        assert answers(index, [50]) == expected
        assert len(files_of(moment)) == 2 + index.summary()["segments"]


@posix_only
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_a_run_that_is_stopped_goes_on_from_its_last_commit(run, tmp_path, name):
    """The list of files never ends, so the signal always finds the run under way."""
    icons = fill(tmp_path / "icons", range(60))
    program = "from lshsk.store import writer; from lshsk.cli import main; writer.COMMIT_SECONDS = 0; main()"
    command = [sys.executable, "-c", program, "index", "--files-from", "-", "--index", "db", "--jobs", "2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write("".join(f"{path}\n" for path in sorted(icons.iterdir())).encode() + b"\n" * 20000)
        process.stdin.flush()
        while not Path("db", CATALOG).exists() or len(Index.open("db")) < 5:
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(getattr(signal, name))
        assert b"Traceback" not in process.stderr.read()
    held = len(names_in("db"))
    assert 5 <= held < 60
    assert run("index", icons, "--index", "db", "--json", "-j", 1).records == [counts(60 - held, unchanged=held)]
    assert len(files_of(Path("db"))) == 2 + Index.open("db").summary()["segments"]


@pytest.mark.skipif(sys.platform != "linux", reason="the workers must be forks, to inherit the patch")
def test_an_image_that_kills_its_worker_fails_alone(run, tmp_path, monkeypatch):
    entry_of = tasks.entry_of
    monkeypatch.setattr(tasks, "entry_of", lambda name, *rest: os._exit(9) if "017" in name else entry_of(name, *rest))
    monkeypatch.setattr(threading, "active_count", lambda: 1)
    icons = fill(tmp_path / "icons", range(24))
    failure, summary = run("index", icons, "--index", "db", "--json", "--jobs", 2, status=2).records
    assert (failure["input"], summary) == (str(icons / "017.png"), counts(added=23, failed=1))


def test_a_full_disk_at_any_write_leaves_a_whole_index(run, db, tmp_path):
    more = fill(tmp_path / "more", [8, 9])
    for allowed in itertools.count():
        copy = shutil.copytree(db, tmp_path / f"copy-{allowed}")
        writes = itertools.count()

        def failing(call, writes=writes, allowed=allowed):
            def wrapped(*arguments):
                if next(writes) >= allowed:
                    raise OSError(errno.ENOSPC, "No space left on device")
                return call(*arguments)

            return wrapped

        with (
            mock.patch.object(columns.ColumnWriter, "seal", failing(columns.ColumnWriter.seal)),
            mock.patch.object(catalog, "flush_to_disk", failing(catalog.flush_to_disk)),
        ):
            result = run("index", more, "--index", copy, "--jobs", 1, status=None)
        if result.status == 0:
            break
        assert result.err == f"lshsk: {copy}: cannot write to the index: No space left on device\n"
        assert names_in(copy)[:4] == names_in(db)
        assert len(files_of(copy)) == 2 + Index.open(copy).summary()["segments"]
        run("index", more, "--index", copy, "--jobs", 1)
        assert len(names_in(copy)) == 6
    assert allowed > 8


def test_two_writers_take_turns_and_a_reader_waits_for_neither(db, tmp_path):
    waiting = threading.Event()

    def second_writer():
        with notices_to(lambda message: waiting.set()):
            Index.open(db).add(fill(tmp_path / "more", [9]))

    second = threading.Thread(target=second_writer)

    def first_writers_images():
        yield "first", drawing(8)
        second.start()
        assert waiting.wait(30)
        assert len(names_in(db)) == 4

    Index.open(db).add_images(first_writers_images())
    second.join()
    assert names_in(db)[4:] == ["009.png", "first"]


def test_a_reader_keeps_its_view_while_the_index_is_rewritten(db, tmp_path):
    expected = answers(Index.open(db), [0])
    reader = Index.open(db)
    Index.open(db).remove(tmp_path / "icons" / "000.png")
    assert answers(reader, [0]) == expected
    reader.refresh()
    assert reader.search(drawing(0)) == []


def test_a_reader_that_opens_during_a_merge_tries_again(db):
    stale = catalog._read(db)
    Index.open(db).add_images({"new": drawing(9)})
    with mock.patch.object(catalog, "_read", side_effect=[stale, catalog._read(db)]):
        assert len(Index.open(db)) == 5


def test_on_windows_a_commit_waits_for_a_reader_to_close_the_catalog(db):
    refusals, replace = [PermissionError()] * 3, Path.replace

    def replace_unless_open(draft, target):
        if target.name == CATALOG and refusals:
            raise refusals.pop()
        return replace(draft, target)

    with mock.patch.object(catalog, "sys", platform="win32"), mock.patch.object(Path, "replace", replace_unless_open):
        Index.open(db).add_images({"new": drawing(9)})
    assert (refusals, len(Index.open(db))) == ([], 5)


def test_on_macos_a_flush_reaches_past_the_drives_cache(db):
    fcntl = mock.Mock()
    with mock.patch.object(catalog, "sys", platform="darwin"), mock.patch.dict(sys.modules, fcntl=fcntl):
        catalog.flush_to_disk(db / CATALOG)
    fcntl.fcntl.assert_called_once_with(mock.ANY, fcntl.F_FULLFSYNC)


def test_a_flipped_bit_is_named_or_changes_nothing(db):
    [segment] = db.glob("*.segment")
    sound, expected, named = segment.read_bytes(), answers(Index.open(db), [1]), 0
    rng = np.random.default_rng(0)
    for place in np.linspace(0, len(sound) - 1, 60, dtype=int):
        damaged = bytearray(sound)
        damaged[place] ^= 1 << rng.integers(8)
        segment.write_bytes(damaged)
        try:
            assert answers(Index.open(db), [1]) == expected
        except DamagedError:
            named += 1
        with pytest.raises(DamagedError):
            Index.open(db).verify()
    assert named > 30


def test_opening_reads_no_posting_and_a_merge_never_copies_damage(run, db, tmp_path):
    [segment] = db.glob("*.segment")
    segment.write_bytes(bytes(512) + segment.read_bytes()[512:])
    assert len(Index.open(db)) == 4
    assert "damaged" in run("index", "--verify", "--index", db, status=2).err
    assert "damaged" in run("index", db, "--index", "merged", status=2).err
    assert names_in("merged") == []


@pytest.mark.parametrize("victim", ["*.segment", CATALOG])
@pytest.mark.parametrize("keep", [None, 0, 0.5])
def test_a_cut_or_missing_file_is_named_and_nothing_is_written(run, db, victim, keep):
    [path] = db.glob(victim)
    path.unlink() if keep is None else os.truncate(path, int(keep * path.stat().st_size))
    before = files_of(db)
    for command in ("query", "index"):
        error = run(command, "icons", "--index", "db", status=2).err
        assert "damaged" in error
        assert error.count("\n") == 1
    assert files_of(db) == before


def test_an_edited_catalog_is_damage(db):
    path = db / CATALOG
    path.write_text(path.read_text().replace('"removed": []', '"removed": [1]'))
    with pytest.raises(DamagedError):
        Index.open(db)


@pytest.mark.parametrize("field", ["version", "token_version"])
def test_a_newer_index_is_named_as_such(db, field):
    path = db / CATALOG
    path.write_text(json.dumps(json.loads(path.read_text()) | {field: 99}))
    for opening in (Index.open, Index.create):
        with pytest.raises(VersionError, match="newer"):
            opening(db)


def test_a_missing_index_is_not_made_by_a_query(tmp_path):
    with pytest.raises(InputError, match="no such index"):
        Index.open(tmp_path / "typo")
    assert not (tmp_path / "typo").exists()
