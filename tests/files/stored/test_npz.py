import io
import struct
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from lshsk import DamagedError, LimitError
from lshsk.files.stored import npz

DTYPES = st.sampled_from(["u1", "<i4", ">f8", "?", "U3", [("x", "<f4", (2,)), ("n", "u1")]]).map(np.dtype)
MEMBERS = st.dictionaries(
    st.sampled_from(["a", "sketch1"]), arrays.arrays(DTYPES, arrays.array_shapes(min_dims=0, min_side=0)), min_size=1
)
SMALL = npz.pack({"sketch1": np.arange(100, dtype=np.uint8)})


def contents(members):
    return {name: (members[name].dtype, members[name].shape, members[name].tobytes()) for name in members}


@given(MEMBERS, st.booleans())
def test_numpy_and_we_both_read_what_was_packed(members, compress):
    data = npz.pack(members, compress)
    assert contents(np.load(io.BytesIO(data), allow_pickle=False)) == contents(npz.unpack(data)) == contents(members)


def test_what_numpy_writes_is_read():
    file, array = io.BytesIO(), np.arange(6.0).reshape(2, 3).T
    np.savez_compressed(file, a=array)
    assert np.array_equal(npz.unpack(file.getvalue())["a"], array)


def test_the_container_is_small():
    assert len(SMALL) - 100 == 172


def test_no_cut_and_no_changed_byte_is_misread():
    for place in range(len(SMALL)):
        with pytest.raises(DamagedError):
            npz.unpack(SMALL[:place])
        try:
            found = npz.unpack(SMALL[:place] + bytes([SMALL[place] ^ 1]) + SMALL[place + 1 :])
        except DamagedError:
            continue
        assert [array.tolist() for array in found.values()] in ([list(range(100))], [])


def test_pickles_are_refused():
    file = io.BytesIO()
    np.savez(file, a=np.array([print], object))
    with pytest.raises(DamagedError):
        npz.unpack(file.getvalue())


def test_a_header_that_promises_more_than_the_member_holds_is_refused():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive, archive.open("a.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, {"descr": "u1", "fortran_order": False, "shape": (10**12,)})
    with pytest.raises(DamagedError):
        npz.unpack(file.getvalue())


def test_a_member_past_the_limit_is_refused_unread():
    data = bytearray(SMALL)
    struct.pack_into("<I", data, data.index(b"PK\x01\x02") + 24, 4 * 10**9)
    with pytest.raises(LimitError):
        npz.unpack(bytes(data))
