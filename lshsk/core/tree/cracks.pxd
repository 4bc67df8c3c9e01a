from libc.stdint cimport uint16_t

ctypedef const uint16_t[:, :, :] Window
