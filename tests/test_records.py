"""A kernel's record is declared twice: as a struct in a .pxd file, and as a dtype for numpy.

Cython checks only the fields' types, so it would not notice that two fields of one type had changed places.
"""

import re
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import lshsk

ROOT = Path(lshsk.__file__).parent
HEADERS = re.sub(r"#.*", "", "\n".join(path.read_text() for path in sorted(ROOT.rglob("*.pxd"))))


def structs():
    """Each struct's name and fields. A field's name stands before a comma, or ends its line."""
    for name, body in re.findall(r"^c(?:type)?def (?:packed )?struct (\w+):((?:\s*\n +.+)+)", HEADERS, re.MULTILINE):
        yield name, tuple(re.findall(r"(\w+) *(?:,|$)", re.sub(r"\[.*?\]", "", body), re.MULTILINE))


def dtypes():
    for path in ROOT.rglob("*.py"):
        if "np.dtype(" in path.read_text():
            module = import_module(".".join(path.relative_to(ROOT.parent).with_suffix("").parts))
            yield from ((name, value.names) for name, value in vars(module).items() if isinstance(value, np.dtype))


STRUCTS, DTYPES = list(structs()), set(dtypes())
IN_ARRAYS = {name for name, _ in STRUCTS if re.search(rf"\b{name}\[:", HEADERS)}
NAMESAKES = {name.title().replace("_", "") for name, _ in DTYPES} & {name for name, _ in STRUCTS}


def test_records_are_found():
    assert "Curve" in IN_ARRAYS & NAMESAKES


@pytest.mark.parametrize("record", sorted(IN_ARRAYS | NAMESAKES))
def test_a_struct_has_the_fields_of_its_dtype_in_order(record):
    declared = {fields for name, fields in STRUCTS if name == record}
    namesakes = {fields for name, fields in DTYPES if name.replace("_", "") == record.upper()}
    assert declared & (namesakes or {fields for _, fields in DTYPES}), f"{declared} against {namesakes}"
