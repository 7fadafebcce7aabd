# Python's buffers as the library's inputs and outputs.

cdef extern from "support.h":
    int PyBUF_WRITABLE, PyBUF_WRITE, PyBUF_FULL_RO, PR_SET_DUMPABLE, transport_depth, heard_calls
    int prctl(int, unsigned long)
    int heard(int status) nogil
    int PyObject_GetBuffer(object, Py_buffer*, int) except -1
    int PyBuffer_ToContiguous(void*, Py_buffer*, Py_ssize_t, char) except -1
    bint PyBuffer_IsContiguous(Py_buffer*, char)
    bint PyBytes_Check(object)
    void PyBuffer_Release(Py_buffer*)
    void shorten(void*, size_t)
    void* PyList_GetItem(object, Py_ssize_t)  # borrowed, which saves counting the reference
    char* PyBytes_AsString(object)
    Py_ssize_t Py_SIZE(object)
    object PyBytes_FromStringAndSize(char*, Py_ssize_t)
    object PyMemoryView_FromMemory(char*, Py_ssize_t, int)
    object make_secret_type()
    int PyErr_CheckSignals() except -1

SecretBytes = make_secret_type()

ctypedef struct span:
    uint8_t* data
    size_t size

# What becomes of a buffer that could change. One of under 64 KiB costs little to copy, and is then
# safe from other threads.
cdef enum Holding:
    COPY, COPY_AS_SECRET, BORROW_IF_LARGE, BORROW_IF_LARGE_READ_ONLY_MMAP


@cython.no_gc
cdef class Loan:
    """While it lives, the buffer's owner cannot resize or close it."""

    cdef Py_buffer view

    def __cinit__(self, data, int flags):
        PyObject_GetBuffer(data, &self.view, flags)

    def __dealloc__(self):
        PyBuffer_Release(&self.view)


cdef inline uint8_t* start(data) noexcept:
    return <uint8_t*>PyBytes_AsString(data)


cdef inline blank(size_t size):
    return PyBytes_FromStringAndSize(NULL, size)


cdef span hold(list kept, data, str what, Holding how, Py_ssize_t request=-1) except *:
    """An input as it is now. It stays in place as long as `kept` has it."""
    cdef Py_buffer view
    if not PyBytes_Check(data):
        try:
            PyObject_GetBuffer(data, &view, PyBUF_FULL_RO)
        except TypeError:
            place = f" of request {request}" if request >= 0 else ""
            raise TypeError(f"{what}{place} must be bytes, not {type(data).__name__}") from None
        try:
            if how >= BORROW_IF_LARGE and view.len >> 16 and PyBuffer_IsContiguous(&view, b"C"):
                if how == BORROW_IF_LARGE or (view.readonly and type(data).__module__ == "mmap"):
                    kept.append(loan := Loan(data, PyBUF_FULL_RO))
                    return span(<uint8_t*>(<Loan>loan).view.buf, view.len)
            data = SecretBytes(view.len) if how == COPY_AS_SECRET else blank(view.len)
            PyBuffer_ToContiguous(start(data), &view, view.len, b"C")
        finally:
            PyBuffer_Release(&view)
    kept.append(data)
    return span(start(data), Py_SIZE(data))
