import io
import os
from pathlib import Path

import numpy as np
import pytest

from lshsk import InputError
from lshsk.files.finding import find_sources, read_path_list
from lshsk.files.kinds import INDEX_MARKER
from lshsk.files.stored import npz

SKETCH = npz.pack({"sketch1": np.zeros(1, np.uint8)})


@pytest.fixture
def found(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def found(files, **options):
        for name, data in files.items():
            Path("in", name).parent.mkdir(parents=True, exist_ok=True)
            Path("in", name).write_bytes(data)
        return [Path(source.name).relative_to("in").as_posix() for source in find_sources(["in"], **options)]

    return found


def test_folders_are_searched_to_any_depth_in_sorted_order(found):
    names = ["B.JPG", "a/deep/x.svg", "a/y.gif", "b.png"]
    assert found(dict.fromkeys(reversed(names), b"")) == names


def test_other_files_are_passed_over(found):
    files = {
        **dict.fromkeys([".DS_Store", "README.md", "._a.png", f"db/{INDEX_MARKER}", "db/b.png", "out/c.png"], b""),
        "package.json": b'{"name": "shapes", "type": "module"}',
        "notes.json": b'{"shapes": [{"label": "cat", "shape_type": "polygon"}]}',
        "model.npz": npz.pack({"model1": np.zeros(1)}),
        "a.png": b"",
        "slip.json": '{"shapes": [{"type": "circle",}]}'.encode("utf-16"),
        "cut.npz": SKETCH[:50],
    }
    assert found(files, skip=["in/out"]) == ["a.png", "cut.npz", "slip.json"]


def test_a_sketch_beside_its_image_is_passed_over(found):
    sketches = ["a.npz", "a.png.npz", "lone.npz", "scan-p2.npz"]
    files = {"a.png": b"", "scan.tif": b"", **dict.fromkeys(sketches, SKETCH)}
    assert found(files) == ["a.png", "lone.npz", "scan.tif"]
    assert found(files, sketches_only=True) == sketches


def test_links_are_followed_but_no_folder_is_walked_twice(found):
    found({"a/x.png": b""})
    Path("in/a/up").symlink_to("..")
    Path("in/b").symlink_to("a")
    Path("in/broken.png").symlink_to("nowhere")
    os.mkfifo("in/pipe.png")
    Path("in/0").symlink_to("a")
    Path("out").mkdir()
    Path("out/y.png").touch()
    for name in "in/c", "in/d", "out/self":
        Path(name).symlink_to("../out")
    assert found({}) == ["a/x.png", "broken.png", "c/y.png"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_list_saved_on_any_system(encoding, newline):
    names = [f"café {number}.png" for number in range(2000)]
    assert list(read_path_list(io.BytesIO((newline * 2).join(names).encode(encoding)))) == names


def test_a_nul_separated_list_keeps_every_byte():
    data = b"a\r\nb.png\0\xff.png\0"
    assert [os.fsencode(name) for name in read_path_list(io.BytesIO(data), null=True)] == [b"a\r\nb.png", b"\xff.png"]
    with pytest.raises(InputError, match="-0"):
        list(read_path_list(io.BytesIO(data)))


def test_stray_blanks_and_quotes_in_a_list_are_no_part_of_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("odd.png ").touch()
    listed = io.BytesIO(b'a.png \n  \n"b c.png"\nodd.png \n\td.png')
    assert list(read_path_list(listed)) == ["a.png", "b c.png", "odd.png ", "d.png"]
