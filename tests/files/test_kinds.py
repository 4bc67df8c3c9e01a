import pytest

import lshsk
from lshsk.files.kinds import READERS, sniff


@pytest.mark.parametrize("reader", READERS, ids=lambda reader: reader.name)
def test_each_reader_has_what_its_row_promises(reader):
    assert callable(reader.module.read)
    assert hasattr(reader.module, "count_pages") == reader.is_paged
    assert hasattr(reader.module, "is_ours") == reader.shares_suffix


@pytest.mark.parametrize(
    ("head", "name", "expected"),
    [
        (b"\x89PNG", "a.svg", "readers.raster"),
        ("\n<svg".encode("utf-16"), "a.png", "readers.svg"),
        (b"MM\0*", "-", "readers.tiff"),
        (b"// a comment\n{", "a.JSON", "spec.parsing"),
    ],
)
def test_a_file_is_known_by_its_contents(head, name, expected):
    assert sniff(head, name).name == expected


@pytest.mark.parametrize("kind", lshsk.FORMATS)
def test_each_format_is_written(kind):
    assert lshsk.Exporter(kind)({"shapes": [{"type": "circle", "center": [99, 99], "radius": 50}]})
