# cython: language_level=3, binding=False, embedsignature=True, auto_pickle=False
"""The C library for Python. Whatever can wait runs without the GIL.

Signal handlers run here only where this asks for them, so Ctrl-C cannot come between two steps.
"""

cimport cython
from driver cimport *  # the C headers, by scripts/generators/write_cython_declarations.py
from libc.stdlib cimport free, realloc
from posix.unistd cimport getpid

import os
import sys
from _thread import _local

from falcon_fpga._asyncio import awaited
from falcon_fpga.errors import (
    BY_STATUS, ArgumentError, ClosedError, Failed, FalconError, InvalidSignatureError)

SCHEME_NAMES = {"falcon": "Falcon", "solmae": "SOLMAE"}
SCHEMES = {"falcon": FALCON_FPGA_SCHEME_FALCON, "solmae": FALCON_FPGA_SCHEME_SOLMAE}
FORMATS = dict(compressed=FALCON_FPGA_FORMAT_COMPRESSED, padded=FALCON_FPGA_FORMAT_PADDED,
               ct=FALCON_FPGA_FORMAT_CT)
DEGREES, NONCE_BYTES = (512, 1024), FALCON_FPGA_NONCE_BYTES
PRIVATE_KEY_BYTES = {n: FALCON_FPGA_PRIVATE_KEY_BYTES(n) for n in DEGREES}
PUBLIC_KEY_BYTES = {n: FALCON_FPGA_PUBLIC_KEY_BYTES(n) for n in DEGREES}
PADDED_BYTES = {n: FALCON_FPGA_PADDED_BYTES(n) for n in DEGREES}

# Of this thread's call: what is to be `raised` once it returns, and its transport's `failure`.
cdef object call = _local()

include "buffers.pxi"
include "transport.pxi"
include "device.pxi"
include "handles.pxi"
include "batches.pxi"
include "vectors.pxi"
include "files.pxi"


cdef int hear_signals() noexcept nogil:
    if not heard_calls:
        return 0
    with gil:
        try:
            PyErr_CheckSignals()
        except BaseException as exception:
            call.raised = exception
        return hasattr(call, "raised")


falcon_fpga_on_wait(hear_signals)


cdef error_for(int status, bytes cause):
    return BY_STATUS.get(status, FalconError)(cause.decode(errors="replace"))


cdef int format_code(format, bint allow_any) except -1:
    if format is None and allow_any:
        return FALCON_FPGA_FORMAT_ANY
    if not isinstance(format, str) or format not in FORMATS:
        raise ArgumentError(f"the format must be 'compressed', 'padded' or 'ct', not {format!r}")
    return FORMATS[format]


def key_scheme(key):
    """The scheme that a key's header names, "falcon" or "solmae"; "falcon" if it names none."""
    cdef span given = hold(kept := [], key, "the key", COPY_AS_SECRET)
    is_solmae = falcon_fpga_key_scheme(given.data, given.size) == FALCON_FPGA_SCHEME_SOLMAE
    return "solmae" if is_solmae else "falcon"


def forbid_core_dumps():
    prctl(PR_SET_DUMPABLE, 0)
