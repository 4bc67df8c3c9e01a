from libc.stdint cimport uint8_t, uint16_t

ctypedef const uint16_t[:, :, :] Window
ctypedef const uint8_t[:, :, :, :] Pixels
