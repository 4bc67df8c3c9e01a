"""An index whose tokens are an older version's. Here the next version is this one with other hyperplanes."""

import json
import shutil
from pathlib import Path
from unittest import mock

import pytest
from drawings import SIDE, drawing, files_of, fill, save

from lshsk import Index
from lshsk.search.describe import tokens
from lshsk.store import catalog, upgrade
from lshsk.store.lock import lock_on

RELEASED = Path(__file__).parent / "first-format"


@pytest.fixture
def next_version(monkeypatch):
    def begin():
        normals, offsets = tokens._hyperplanes()
        monkeypatch.setattr(tokens, "_hyperplanes", lambda: (-normals, -offsets))
        monkeypatch.setattr(catalog, "TOKEN_VERSION", catalog.TOKEN_VERSION + 1)
        monkeypatch.setattr(upgrade, "IMAGES_AT_ONCE", 5)

    return begin


@pytest.fixture
def old(tmp_path, next_version):
    next_version()
    return shutil.copytree(RELEASED, tmp_path / "old")


def token_version(folder):
    return json.loads((folder / "lshsk-index.json").read_text())["token_version"]


def assert_answers(index):
    assert [[hit.path for hit in index.search(drawing(seed))] for seed in range(3)] == [["0"], ["1"], []]
    [hit] = index.search(drawing(15))
    assert (hit.path, hit.box.x // SIDE, hit.box.y // SIDE) == ("sheet", 1, 1)


def test_it_is_upgraded_in_place_in_one_commit(old):
    with mock.patch.object(catalog, "publish", wraps=catalog.publish) as publish:
        for _ in range(2):
            assert_answers(Index.open(old))
    assert (publish.call_count, token_version(old)) == (1, catalog.TOKEN_VERSION)
    assert (len(Index.open(old)), len(files_of(old))) == (13, 3)


def test_the_command_says_so_once_and_no_file_is_read_again(run, tmp_path, next_version):
    run("index", fill(tmp_path / "icons", range(3)), "--index", "db", "-j", 1)
    next_version()
    save(tmp_path / "query.png", 1)
    with mock.patch("lshsk.store.tasks._read", side_effect=AssertionError):
        first, second = (run("index", "icons", "--index", "db", "--json", "-j", 1) for _ in range(2))
    assert "older version" in first.err
    assert (first.records[0]["unchanged"], second.err) == (3, "")
    assert "001.png" in run("query", "query.png", "--index", "db").out


def test_a_read_only_one_still_answers(old):
    with mock.patch.object(Path, "touch", side_effect=PermissionError):
        assert_answers(Index.open(old))
    assert files_of(old) == files_of(RELEASED)


def test_a_reader_does_not_wait_for_a_writer(old):
    with lock_on(old) as try_to_lock:
        assert try_to_lock()
        assert_answers(Index.open(old))
    assert token_version(old) == 1


def test_a_full_disk_leaves_it_as_it_was(old):
    with mock.patch.object(catalog, "flush_to_disk", side_effect=OSError):
        assert_answers(Index.open(old))
    (old / "lshsk-index.lock").unlink()
    assert files_of(old) == files_of(RELEASED)


def test_it_merges_into_a_new_one_unchanged_and_serves_as_a_shard(old, tmp_path):
    merged, shard = Index.create(tmp_path / "merged"), Index.create(tmp_path / "shard")
    assert merged.add(old).added == 13
    assert_answers(merged)
    assert files_of(old) == files_of(RELEASED)
    shard.add_images({"new": drawing(3)})
    both = Index.open(tmp_path / "shard", old)
    assert_answers(both)
    assert [hit.path for hit in both.search(drawing(3))] == ["new"]
