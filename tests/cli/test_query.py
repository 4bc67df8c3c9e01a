import os
import sys
from pathlib import Path

import numpy as np
import pytest
from drawings import SIDE, fill, save, sheet
from PIL import Image, ImageOps

KEYS = ["path", "score", "transform", "box", "scale", "angle", "mirrored", "query_box"]


@pytest.fixture
def icons(run, tmp_path):
    folder = fill(tmp_path.resolve() / "icons", range(4))
    sheet([10, 11, 12, 13, 14, 11]).save(folder / "sheet.png")
    run("index", "icons", "--index", "db", "--jobs", 1)
    return folder


def test_a_record_and_a_line_give_the_place_of_each_hit(run, icons):
    save(Path("q.png"), 11)
    [record] = run("query", "q.png", "--index", "db", "--json").records
    assert record["input"] == "q.png"
    hits = sorted(record["hits"], key=lambda hit: hit["box"][1])
    assert [list(hit) for hit in hits] == [KEYS] * 2
    assert {hit["path"] for hit in hits} == {str(icons / "sheet.png")}
    expected = [[[1, 0, SIDE], [0, 1, 0]], [[1, 0, SIDE], [0, 1, SIDE]]]
    assert np.allclose([hit["transform"] for hit in hits], expected, atol=0.3)
    [line] = run("query", "q.png", "--index", "db", "--top", 1).out.splitlines()
    name, path, score, box = line.split("\t")
    assert (name, path, float(score)) == ("q.png", str(icons / "sheet.png"), record["hits"][0]["score"])
    assert list(map(float, box.split(","))) == record["hits"][0]["box"]


def test_the_exit_status_is_greps(run, icons):
    save(Path("absent.png"), 99)
    assert run("query", "absent.png", "--index", "db", "--json", status=1).records[0]["hits"] == []
    run("query", "absent.png", "icons/000.png", "--index", "db", "--jobs", 1, status=0)
    run("query", "missing.png", "icons/000.png", "--index", "db", "--jobs", 1, status=2)
    assert run("query", "absent.png", "--index", "db", "--min-score", 0).out


def test_messages_name_the_nearest_and_say_what_top_cut_off(run, icons):
    save(Path("absent.png"), 99)
    save(Path("twice.png"), 11)
    assert f"the nearest is {icons}" in run("query", "absent.png", "--index", "db", status=1).err
    assert "--top all" in run("query", "twice.png", "--index", "db", "--top", 1).err
    everything = run("query", "twice.png", "--index", "db", "--top", "all")
    assert (len(everything.out.splitlines()), everything.err) == (2, "")


@pytest.mark.parametrize("option", [["--upright"], ["--exact"], ["--same-color"], ["--scale", "2:"]])
def test_each_constraint_is_an_option(run, icons, option):
    with Image.open(icons / "000.png") as original:
        ImageOps.invert(ImageOps.mirror(original.convert("RGB"))).rotate(90).save("q.png")
    run("query", "q.png", "--index", "db")
    run("query", "q.png", "--index", "db", *option, status=1)


@pytest.mark.parametrize("option", [["--top", "0"], ["--top", "most"], ["--scale", "2"], ["--scale", "3:1"]])
def test_a_bad_count_or_range_is_refused(run, icons, option):
    assert option[0] in run("query", "icons/000.png", "--index", "db", *option, status=2).err


def test_an_image_that_no_search_can_find_is_named_as_it_is_indexed(run, icons):
    Image.new("L", (64, 64), 255).save("blank.png")
    assert "blank.png: no search will find it" in run("index", "blank.png", "--index", "db").err


def test_a_blank_query_is_told_why_it_has_no_hit(run, icons):
    Image.new("L", (64, 64), 255).save("blank.png")
    assert run("query", "blank.png", "--index", "db", status=1).err.startswith("lshsk: blank.png: ")


@pytest.mark.parametrize("name", ["q.png", "q.npz"])
def test_a_regions_transform_starts_from_the_whole_query(run, icons, name):
    sheet([20, 21, 22, 2], columns=2).save("q.png")
    run("sketch", "q.png")
    [record] = run("query", name, "--index", "db", "--region", f"{SIDE},{SIDE},{SIDE},{SIDE}", "--json").records
    [hit] = record["hits"]
    assert hit["path"] == str(icons / "002.png")
    assert np.allclose(hit["transform"], [[1, 0, -SIDE], [0, 1, -SIDE]], atol=0.5)


def test_shards_and_jobs_change_no_byte_of_the_output(run, icons):
    for number, path in enumerate(sorted(icons.iterdir())):
        run("index", path, "--index", f"shard-{number % 2}")
    options = "icons", "--json", "--min-score", 0
    expected = run("query", *options, "--index", "db", "--jobs", 1).out
    assert run("query", *options, "--index", "shard-0", "--index", "shard-1", "--jobs", 2).out == expected


@pytest.mark.skipif(sys.platform != "linux", reason="needs any bytes in names")
def test_odd_names_come_out_intact(run, tmp_path):
    path = save(tmp_path.resolve() / "odd" / os.fsdecode(b"-[red]\t\n\xff.png"), 0)
    run("index", "odd", "--index", "db")
    assert run("query", "-", "--index", "db", "--json", stdin=path.read_bytes()).records[0]["hits"][0]["path"] == str(
        path
    )
