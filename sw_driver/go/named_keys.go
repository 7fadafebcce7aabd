package falconfpga

// #include "calls.h"
import "C"

import (
	"strings"
	"sync/atomic"
	"unsafe"
)

// OpenKey opens a key that the server holds under this name, and never gives out. A key that is
// missing, or that this user may not use, gives [ErrKey].
func (d *Device) OpenKey(name string) (*PrivateKey, error) {
	if strings.ContainsRune(name, 0) {
		return nil, failure(ErrArgument, "the key's name holds a NUL byte")
	}
	s, err := newSecret(0)
	if err != nil {
		return nil, err
	}
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	reply, err := d.call(func() C.reply { return C.open_key(d.handle, text) })
	if err != nil {
		return nil, err
	}
	atomic.StorePointer(&s.signer, reply.handle)
	return d.keyOf(s)
}
