"""first-format/ was written by the first release, with `write_sample`. It must never be written again."""

import shutil
from pathlib import Path

from drawings import SIDE, drawing, sheet

from lshsk import Index

HERE = Path(__file__).parent


def write_sample(folder):
    index = Index.create(folder)
    index.add_images({"sheet": sheet(range(10, 18))} | {str(seed): drawing(seed) for seed in [0, 1, 2, *range(20, 30)]})
    index.remove("2")


def test_an_index_of_the_first_format_still_answers_and_grows(tmp_path):
    index = Index.open(shutil.copytree(HERE / "first-format", tmp_path / "db"))
    index.verify()
    for _ in range(2):
        assert [[hit.path for hit in index.search(drawing(seed))] for seed in range(3)] == [["0"], ["1"], []]
        [hit] = index.search(drawing(15))
        assert (hit.path, hit.box.x // SIDE, hit.box.y // SIDE) == ("sheet", 1, 1)
        index.add_images({"new": drawing(3)})
    assert [hit.path for hit in index.search(drawing(3))] == ["new"]
