/* What the binding needs of C and of Python's stable ABI, and Cython cannot say. */
#include <Python.h>
#include <falcon_fpga.h>
#include <sys/prctl.h>

/* Cython would import `inspect`, which takes as long as starting Python, for the flags of code
 * objects. This module makes none. */
#define __Pyx_init_co_variables() ((void)__Pyx_init_co_variables, 0)

/* Buffers joined the stable ABI in 3.11, exactly as 3.10 has them. */
#if Py_LIMITED_API < 0x030B0000
typedef struct {
  void* buf;
  PyObject* obj;
  Py_ssize_t len, itemsize;
  int readonly, ndim;
  void *format, *shape, *strides, *suboffsets, *internal;
} Py_buffer;
enum { PyBUF_WRITABLE = 1, PyBUF_WRITE = 0x200, PyBUF_FULL_RO = 0x11C };
int PyObject_GetBuffer(PyObject*, Py_buffer*, int);
int PyBuffer_IsContiguous(const Py_buffer*, char);
int PyBuffer_ToContiguous(void*, const Py_buffer*, Py_ssize_t, char);
void PyBuffer_Release(Py_buffer*);
#endif

/* How many methods of a Transport this thread is in. It cannot wait for hardware there. */
static _Thread_local int transport_depth;

/* Signal handlers may run while such a call waits, and not in another binding's call. */
static _Thread_local int heard_calls;
static inline int leave_heard_call(int status) { return heard_calls--, status; }
#define heard(call) (heard_calls++, leave_heard_call(call))

static PyObject* allocate_secret(PyTypeObject* type, Py_ssize_t length) {
  enum { HEADER_BYTES = 64 }; /* more than that of bytes, with its final zero */
  PyVarObject* const object = falcon_fpga_secret_alloc(HEADER_BYTES + (size_t)length);
  return object ? (PyObject*)PyObject_InitVar(object, type, length) : PyErr_NoMemory();
}

static PyObject* make_secret_type(void) {
  static PyType_Slot slots[] = {
      {Py_tp_alloc, allocate_secret},
      {Py_tp_free, falcon_fpga_secret_free},
      {Py_tp_doc, "bytes that stay out of core dumps and swap, and are wiped when dropped."},
      {0}};
  static PyType_Spec spec = {.name = "falcon_fpga._native.SecretBytes", .slots = slots};
  return PyType_FromSpecWithBases(&spec, (PyObject*)&PyBytes_Type);
}

/* Cuts bytes that nobody else has seen yet to what was written, without a copy. */
static inline void shorten(PyObject* bytes, size_t length) {
  PyBytes_AsString(bytes)[length] = 0;
  Py_SET_SIZE((PyVarObject*)bytes, (Py_ssize_t)length);
}
