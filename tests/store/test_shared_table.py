import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from solids import box, lumpy, sampled, upright_rectangle

import lshsk
from lshsk import InputError, LshskError, SharedTable, render_array, tree_sketch
from lshsk.files.stored import npz, table_file

MASKS = [upright_rectangle(5 + step, 9, 40 + 3 * step, 100 - 7 * step) for step in range(6)]
MASKS += [np.pad(sampled(lumpy(9), 60, 2), step) for step in (4, 9)] + [sampled(box, 24)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    for number, mask in enumerate(MASKS):
        np.save(f"in/{number}.npy", mask)


def all_come_back(folder, numbers=None):
    return all(np.array_equal(render_array(f"{folder}/{n}.npz"), MASKS[n]) for n in numbers or range(len(MASKS)))


def test_a_corner_that_recurs_is_stored_once(run):
    run("sketch", *(f"in/{n}.npy" for n in range(6)), "--method", "tree", "--table", "t.npz", "-j1")
    (record,) = run("inspect", "t.npz", "--json").records
    assert (record["sketches"], record["surfaces"]) == (6, 4)
    assert record["nodes"] <= 5 + 2 * 6  # The ground and four corners; a branch and a root for each image.


def test_sketches_stay_readable_as_the_table_grows_and_moves(run):
    for number in range(len(MASKS)):
        run("sketch", f"in/{number}.npy", "-o", "a/out/", "--method", "tree", "--table", "a/t.npz")
        assert all_come_back("a/out/in", range(number + 1))
    Path("a").rename("b")
    assert all_come_back("b/out/in")


def test_jobs_change_no_byte(run):
    for jobs in 1, 2:
        run("sketch", "in", "-o", f"{jobs}/out", "--method", "tree", "--table", f"{jobs}/t.npz", "--jobs", jobs)
    one, two = ([path.read_bytes() for path in sorted(Path(top).rglob("*.npz"))] for top in "12")
    assert one == two and len(one) == len(MASKS) + 1


def test_a_table_among_its_sketches_is_not_taken_for_one(run):
    arguments = "sketch", "in", "--method", "tree", "--table", "in/t.npz", "-j1"
    run(*arguments)
    before = Path("in/t.npz").read_bytes()
    assert len(run(*arguments, "--json").records) == len(run("inspect", "in", "--json", "-j1").records) == len(MASKS)
    assert Path("in/t.npz").read_bytes() == before
    assert "shared table, not a sketch" in run("reconstruct", "in/t.npz", status=2).err


def test_writers_at_once_lose_nothing():
    def write(number):
        SharedTable("t.npz").save(tree_sketch(MASKS[number]), f"out/{number}.npz")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(len(MASKS))))
    assert all_come_back("out")


def test_a_writer_takes_in_what_another_added_meanwhile():
    tables = SharedTable("t.npz"), SharedTable("t.npz")
    for number, mask in enumerate(MASKS):
        tables[number % 2].save(tree_sketch(mask), f"out/{number}.npz")
    assert all_come_back("out")


def test_a_write_that_fails_leaves_the_table_whole_and_no_sketch(monkeypatch):
    table = SharedTable("t.npz")
    table.save(tree_sketch(MASKS[0]), "out/0.npz")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda descriptor: os.close(-1))
        with pytest.raises(InputError, match=r"t\.npz"):
            table.save(tree_sketch(MASKS[1]), "out/1.npz")
    assert all_come_back("out", [0]) and not Path("out/1.npz").exists()
    table.save(tree_sketch(MASKS[1]), "out/1.npz")
    assert all_come_back("out", [0, 1])


def test_a_missing_a_wrong_and_a_damaged_table_are_named(run):
    SharedTable("t.npz").save(tree_sketch(MASKS[0]), "s.npz")
    SharedTable("other.npz").add([tree_sketch(MASKS[1])])
    whole = Path("t.npz").read_bytes()
    for data, words in (Path("other.npz").read_bytes(), "is not the shared table"), (whole[:-9], "damaged"):
        Path("t.npz").write_bytes(data)
        (line,) = run("reconstruct", "s.npz", status=2).err.splitlines()
        assert "s.npz" in line and "t.npz" in line and words in line
    Path("t.npz").unlink()
    assert "t.npz is missing" in run("inspect", "s.npz", status=2).err


def test_no_other_file_is_replaced_by_a_table_nor_a_table_by_a_sketch(run):
    run("sketch", "in/0.npy", "-o", "s.npz")
    before = Path("s.npz").read_bytes()
    assert "not a table" in run("sketch", "in/1.npy", "--method", "tree", "--table", "s.npz", status=2).err
    assert Path("s.npz").read_bytes() == before
    run("sketch", "in/1.npy", "--method", "tree", "--table", "t.npz", "-o", "t.npz", status=2)
    assert lshsk.describe("t.npz")["kind"] == "table"


def test_a_sketch_can_leave_its_table(run):
    SharedTable("tables/t.npz").save(tree_sketch(MASKS[8]), "s.npz")
    run("sketch", "s.npz", "--method", "tree", "-o", "out/8.npz")
    shutil.rmtree("tables")
    assert all_come_back("out", [8])


def test_reading_decodes_only_the_segments_that_it_needs():
    SharedTable("t.npz").add(sketches := [tree_sketch(mask) for mask in MASKS])
    file = table_file.TableFile(Path("t.npz").read_bytes())
    assert file.root(sketches[4].root.node.digest) == sketches[4].root.node
    assert sorted(file.roots) == [0, 4]


@pytest.fixture(scope="module")
def members():
    file = table_file.TableFile()
    for mask in MASKS:
        file.add(tree_sketch(mask).root.node, mask.ndim)
    return npz.unpack(file.dumps()), list(file.by_root)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["table1", "segments"]), st.floats(0, 1), st.integers(1, 255))
def test_changed_bytes_never_give_another_tree(members, name, place, change):
    arrays, digests = {key: array.copy() for key, array in members[0].items()}, members[1]
    arrays[name].view(np.uint8)[int(place * (arrays[name].nbytes - 1))] ^= change
    for digest in digests:
        with suppress(LshskError):
            root = table_file.TableFile(npz.pack(arrays)).root(digest)
            assert root is None or root.digest == digest
