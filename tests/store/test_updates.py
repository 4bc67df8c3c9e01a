import os
import shutil
from pathlib import Path
from unittest import mock

import pytest
from drawings import answers, counts, drawing, files_of, fill, save

from lshsk import Index, InputError
from lshsk.store import tasks, writer


@pytest.fixture
def icons(tmp_path):
    return fill(tmp_path / "icons", range(4))


@pytest.fixture
def update(run):
    def update(*arguments, into="db", status=0):
        return run("index", *arguments, "--index", into, "--json", "--jobs", 1, status=status).records[-1]

    return update


def best(seed, folder="db"):
    return [(Path(hit.path).name, hit.page) for hit in Index.open(folder).search(drawing(seed))]


def test_new_files_are_added_changed_ones_read_again_and_the_rest_skipped(update, icons):
    assert update(icons) == counts(added=4)
    before = files_of(Path("db"))
    assert update(icons) == counts(unchanged=4)
    assert files_of(Path("db")) == before
    save(icons / "001.png", 50)
    save(icons / "deep" / "new.png", 51)
    assert update(icons) == counts(added=1, updated=1, unchanged=3)
    assert (best(1), best(50), best(51)) == ([], [("001.png", None)], [("new.png", None)])


def test_a_touched_file_is_unchanged_and_a_backdated_one_is_not(update, tmp_path):
    path = save(tmp_path / "a.bmp", 0)
    update(path)
    os.utime(path, (1e9, 1e9))
    assert update(path) == counts(unchanged=1)
    save(path, 1)
    os.utime(path, (1e9, 1e9))
    assert update(path) == counts(updated=1)


@pytest.mark.parametrize("kept_in_catalog", [0, 1000])
def test_after_a_chmod_a_file_is_hashed_only_once(update, icons, monkeypatch, kept_in_catalog):
    monkeypatch.setattr(writer, "MAX_NEW_TIMES", kept_in_catalog)
    update(icons)
    for mode in (0o600, 0o644):
        (icons / "001.png").chmod(mode)
        with mock.patch.object(tasks, "with_digest", wraps=tasks.with_digest) as digest:
            assert [update(icons), update(icons)] == [counts(unchanged=4)] * 2
        assert digest.call_count == 1
    assert ('"times": []' in Path("db/lshsk-index.json").read_text()) == (not kept_in_catalog)


def test_a_file_has_one_entry_however_it_is_named(update, icons):
    Path("link").symlink_to(icons)
    assert update("icons", icons, "link/", "icons/../link/000.png") == counts(added=4, unchanged=9)
    assert [member.path for member in Index.open("db")] == sorted(map(str, icons.resolve().iterdir()))


def test_a_bad_file_is_reported_and_keeps_its_old_entry(run, update, icons):
    update(icons)
    (icons / "002.png").write_bytes(b"half copied")
    save(icons / "new.png", 9)
    result = run("index", "icons", "missing.png", "-", "--index", "db", "--json", stdin=b"x", status=2)
    assert {record["input"] for record in result.records[:-1]} == {"icons/002.png", "missing.png", "-"}
    assert result.records[-1] == counts(added=1, unchanged=3, failed=3)
    assert best(2) == [("002.png", None)]


def test_each_page_is_an_entry_and_lost_pages_go(update, tmp_path):
    path = save(tmp_path / "scan.tif", 0, 1, 2)
    assert update(path) == counts(added=3)
    assert update(path) == counts(unchanged=3)
    assert best(2) == [("scan.tif", 3)]
    save(path, 2, 5)
    assert update(path) == counts(updated=2, removed=1)
    assert (best(2), best(1)) == ([("scan.tif", 1)], [])
    assert update(path, "--remove") == counts(removed=2)


def test_remove_takes_files_and_folders_even_when_they_are_gone(update, icons):
    update(icons, fill(icons / "old", [7, 8]), fill(icons / "older", [9]))
    shutil.rmtree(icons / "old")
    assert update("icons/old", "icons/000.png", "--remove") == counts(removed=3)
    assert update("icons/old", "--remove", status=2) == counts(failed=1)
    assert (best(7), best(0), best(9)) == ([], [], [("009.png", None)])


def test_sync_drops_only_what_is_gone_from_the_given_folders(update, icons, tmp_path):
    update(icons, fill(tmp_path / "icons2", [7, 8]))
    (icons / "000.png").rename(icons / "moved.png")
    (tmp_path / "icons2" / "007.png").unlink()
    assert update(icons, "--sync") == counts(added=1, unchanged=3, removed=1)
    assert (best(0), best(7)) == ([("moved.png", None)], [("007.png", None)])


@pytest.mark.parametrize("state", ["missing", "empty", "unreadable"])
def test_sync_removes_nothing_from_a_folder_that_looks_unmounted(update, icons, monkeypatch, state):
    update(icons)
    if state == "unreadable":
        (icons / "000.png").unlink()
        scandir = os.scandir

        def refuse(path):  # Permissions do not bind root.
            if Path(path) == icons:
                raise PermissionError(13, "Permission denied")
            return scandir(path)

        monkeypatch.setattr(os, "scandir", refuse)
    else:
        shutil.rmtree(icons)
        if state == "empty":
            icons.mkdir()
    assert update(icons, "--sync", status=2) == counts(failed=1)
    assert len(Index.open("db")) == 4


def test_removed_images_give_their_space_back(update, tmp_path):
    kept, dropped = fill(tmp_path / "kept", range(5)), fill(tmp_path / "dropped", range(5, 20))
    update(dropped, kept)
    update(dropped, "--remove")
    update(kept, into="fresh")
    assert files_of(Path("db")) == files_of(Path("fresh"))


def test_merging_keeps_the_newer_of_two_readings(update, icons):
    update(icons, into="old")
    save(icons / "000.png", 50)
    update(icons / "000.png", icons / "001.png", save(icons / "new.png", 51), into="new")
    assert update("old", "new") == counts(added=5, updated=1, unchanged=1)
    assert update("new", "old", into="other") == counts(added=5, unchanged=2)
    assert update("db") == counts(unchanged=5)
    update(icons, into="fresh")
    expected = answers(Index.open("fresh"), [0, 1, 50])
    for shards in (["db"], ["other"], ["old", "new"], ["new", "old", "new"]):
        assert answers(Index.open(*shards), [0, 1, 50]) == expected


def test_an_index_works_when_moved_read_only_and_without_its_images(update, icons):
    update(icons)
    expected = answers(Index.open("db"), [1])
    shutil.rmtree(icons)
    moved = Path("db").rename("elsewhere")
    (moved / writer.LOCK_FILE).unlink()
    for path in [*moved.iterdir(), moved]:
        path.chmod(0o555)
    before = files_of(moved), moved.stat().st_mtime_ns
    assert answers(Index.open(moved), [1]) == expected
    assert (files_of(moved), moved.stat().st_mtime_ns) == before


@pytest.mark.parametrize("command", [["index", "icons"], ["index", "icons", "--remove"], ["query", "icons"]])
def test_a_folder_that_holds_something_else_is_refused_and_left_alone(run, icons, command):
    before = files_of(icons)
    assert "icons: not an index" in run(*command, "--index", "icons", status=2).err
    assert "not an index" in run(*command, "--index", "icons/000.png", status=2).err
    assert files_of(icons) == before


def test_an_index_inside_the_folder_is_passed_over(update, icons):
    assert update(icons, into=icons / "db") == counts(added=4)
    assert update(icons, "--sync", into=icons / "db") == counts(unchanged=4)


def test_the_bytes_do_not_depend_on_jobs_or_on_when_commits_fall(run, tmp_path, monkeypatch):
    icons = fill(tmp_path / "icons", range(30))
    run("index", icons, "--index", "two", "--jobs", 2)
    monkeypatch.setattr(writer, "COMMIT_SECONDS", 0)
    run("index", icons, "--index", "one", "--jobs", 1)
    assert files_of(Path("one")) == files_of(Path("two"))


def test_segments_stay_few_and_no_heavier_than_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "LIGHTEST", 0)
    index = Index.create(tmp_path / "db")
    for seed in range(40):
        index.add_images({str(seed): drawing(seed)})
        assert index.summary()["segments"] <= 2
    monkeypatch.setattr(writer, "HEAVIEST", index.summary()["bytes"] // 3)
    capped = Index.create(tmp_path / "capped")
    capped.add_images((str(seed), drawing(seed)) for seed in range(40))
    assert 3 <= capped.summary()["segments"] <= 6
    assert answers(capped, [3, 39]) == answers(index, [3, 39])


def test_the_api_names_images_that_are_not_files(tmp_path):
    with Index.create(tmp_path) as index:
        changes = index.add_images({"star": drawing(0), "bad": b"no image"})
        assert (changes.added, [failure.input for failure in changes.failures]) == (1, ["bad"])
        assert index.add_images({"star": drawing(1)}).updated == 1
        assert [hit.path for hit in index.search(drawing(1))] == ["star"]
        assert index.remove("star").removed == 1
        assert index.search(drawing(1)) == []
    with pytest.raises(InputError, match="closed"):
        len(index)
