from pathlib import Path

import pytest
from drawings import drawing
from pictures import RED, cutout, groups, indexed, invoice, logo, photograph, scaled
from PIL import Image, ImageOps

TURNED = logo().rotate(33, Image.BICUBIC, expand=True, fillcolor="white")


@pytest.mark.parametrize(
    ("first", "second", "changes"),
    [
        (logo(), logo().rotate(90, expand=True), "turned"),
        (logo(), TURNED, "turned"),
        (logo(), ImageOps.mirror(logo()), "mirrored"),
        (logo(), ImageOps.flip(logo()), "mirrored"),
        (logo(), logo(RED), "recolored"),
        (logo(), ImageOps.invert(logo()), "recolored"),
        (logo(), logo().convert("L"), "recolored"),
        (cutout(0, "white"), drawing(0), "recolored"),
        (logo(), ImageOps.expand(logo(), (40, 10, 0, 10), "white"), "padded"),
        (logo(), ImageOps.expand(logo(), (0, 45), "black"), "padded"),
        (
            logo(),
            ImageOps.expand(logo(RED), 30, "white").transpose(Image.TRANSPOSE),
            "turned mirrored padded recolored",
        ),
        (photograph(), photograph().rotate(180), "turned"),
        (photograph(), ImageOps.expand(photograph(), 20, "white"), "padded"),
        (invoice(), invoice().rotate(270, expand=True), "turned"),
    ],
)
def test_a_changed_copy_is_grouped_only_loosely_and_its_changes_are_named(tmp_path, first, second, changes):
    index = indexed(tmp_path, {"a.png": first, "b.jpg": scaled(second, 0.9)})
    assert groups(index) == []
    [group] = index.duplicates(loose=True)
    assert [" ".join(file.changes) for file in group] == ["", changes]


def test_another_picture_is_no_loose_copy(tmp_path):
    holed = logo()
    holed.paste("white", (30, 40, 40, 50))
    files = {"a.png": invoice(), "b.png": invoice("7,250.00").rotate(90, expand=True), "c.png": logo(), "d.png": holed}
    files |= {f"{seed}.png": drawing(seed) for seed in range(6)} | {"blank.png": Image.new("L", (9, 9))}
    assert groups(indexed(tmp_path, files), loose=True) == []


def test_the_copies_of_a_changed_copy_share_its_changes(run, tmp_path):
    mirrored = ImageOps.mirror(logo())
    [folder] = indexed(tmp_path, {"a.png": logo(), "b.png": mirrored, "c.jpg": mirrored, "d.gif": logo()}).folders
    lines = [line.split("\t") for line in run("query", "--duplicates", "--loose", "--index", folder).out.splitlines()]
    found = {Path(path).name: changes for _, path, changes in lines}
    assert found == {"a.png": "", "b.png": "mirrored", "d.gif": "", "c.jpg": "mirrored"}
