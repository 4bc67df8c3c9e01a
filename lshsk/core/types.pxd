# Names for C types and typed memoryviews, so that kernels can use them in annotations that mypy also reads.
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t

ctypedef Py_ssize_t Index
ctypedef double Real
ctypedef float Single
ctypedef bint Flag
ctypedef void Void
ctypedef uint8_t Byte
ctypedef uint16_t Short
ctypedef short Small
ctypedef int64_t Long
ctypedef uint64_t Word

ctypedef uint8_t* BytePtr
ctypedef uint16_t* ShortPtr
ctypedef const uint8_t* ConstBytePtr
ctypedef int64_t* LongPtr
ctypedef float* FloatPtr

ctypedef uint8_t[::1] Bytes
ctypedef const uint8_t[::1] ConstBytes
ctypedef uint8_t[:, ::1] Bytes2D
ctypedef const uint8_t[:, ::1] ConstBytes2D
ctypedef uint8_t[:, :, ::1] Bytes3D
ctypedef const uint8_t[:, :, ::1] ConstBytes3D
ctypedef uint16_t[:, ::1] Shorts2D
ctypedef int32_t[::1] Ints
ctypedef int32_t[:, ::1] Ints2D
ctypedef int32_t[:, :, ::1] Ints3D
ctypedef int64_t[::1] Longs
ctypedef uint64_t[::1] Words
ctypedef float[::1] Floats
ctypedef float[:, ::1] Floats2D
ctypedef float[:, :, ::1] Floats3D
ctypedef const float[:] Column
ctypedef double[::1] Doubles
ctypedef double[:, ::1] Doubles2D
ctypedef double[:, :, ::1] Doubles3D
