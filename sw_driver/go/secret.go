package falconfpga

// #include "calls.h"
import "C"

import "unsafe"

// secretBytes is memory of the C library's, which no core dump holds and which is locked as far as
// the limit allows. It is never nil, even when it is empty, and must be freed.
type secretBytes []byte

func newSecretBytes(length int) (secretBytes, error) {
	memory := C.falcon_fpga_secret_alloc(C.size_t(length + 1))
	if memory == nil {
		return nil, failure(ErrSystem, "out of memory")
	}
	return unsafe.Slice((*byte)(memory), length+1)[:length], nil
}

func (s secretBytes) free() { C.falcon_fpga_secret_free(unsafe.Pointer(unsafe.SliceData(s))) }

// The built-in copy would leave the key in vector registers, which a core dump holds.
func copySecret(to, from []byte) {
	for i, b := range from {
		to[i] = b
	}
}
