// Package falconfpga makes and checks Falcon and SOLMAE signatures on the falcon_accel accelerator.
//
// It calls the C library libfalcon_fpga, which pkg-config must find as falcon-fpga. Open a [Device],
// get a [PrivateKey] from it, and use that as any [crypto.Signer]. Everything here is safe for
// concurrent use, closing included.
package falconfpga

// #cgo pkg-config: falcon-fpga
// #include "calls.h"
import "C"

import (
	"context"
	"crypto"
	"math"
	"runtime"
	"strings"
	"sync"
	"time"
	"unsafe"
)

// Format is an encoding of signatures. It is a [crypto.SignerOpts], to be given to [PrivateKey.Sign].
// SOLMAE has one format, which both Compressed and Padded name.
type Format int

// The formats, with their sizes for Falcon-512 and Falcon-1024.
const (
	AnyFormat  Format = C.FALCON_FPGA_FORMAT_ANY        // verification takes all; signing gives Compressed
	Compressed Format = C.FALCON_FPGA_FORMAT_COMPRESSED // about 655 and 1,270 bytes
	Padded     Format = C.FALCON_FPGA_FORMAT_PADDED     // 666 and 1,280 bytes
	CT         Format = C.FALCON_FPGA_FORMAT_CT         // 809 and 1,577 bytes; hashes in constant time
)

// HashFunc returns 0: messages are signed whole, not hashed first.
func (Format) HashFunc() crypto.Hash { return 0 }

func (f Format) forVerifying() C.falcon_fpga_format { return C.falcon_fpga_format(f) }

func (f Format) forSigning() C.falcon_fpga_format {
	if f == AnyFormat {
		f = Compressed
	}
	return C.falcon_fpga_format(f)
}

// Options adjust a device. The zero value holds the defaults.
type Options struct {
	// SkipVerifyAfterSign hands signatures over without first checking them on a verification core.
	SkipVerifyAfterSign bool
	// Timeout limits each job; the default is 2 s. On rtl it counts simulated time.
	Timeout time.Duration
}

// Device is an open accelerator.
type Device struct {
	handle                 *C.falcon_fpga_device
	direct, others, wiping turns // see mostThreads
	queue                  *queue
	isRemote               bool
	silence                silence
	closing                sync.Mutex
}

// Open opens a backend, written NAME or NAME:SETTING=VALUE,SETTING=VALUE, such as "model" or "uio".
// The empty string means $FALCON_FPGA_BACKEND. Options may be nil.
func Open(backend string, options *Options) (*Device, error) {
	if options == nil {
		options = &Options{}
	}
	if strings.ContainsRune(backend, 0) {
		return nil, failure(ErrArgument, "the backend's name holds a NUL byte")
	}
	if options.Timeout < 0 || options.Timeout > math.MaxUint32*time.Millisecond {
		return nil, failure(ErrArgument, "the time-out must be 0 to 49 days, not %v", options.Timeout)
	}
	milliseconds := (options.Timeout + time.Millisecond - 1) / time.Millisecond
	var flags C.uint32_t
	if options.SkipVerifyAfterSign {
		flags |= C.FALCON_FPGA_SKIP_VERIFY_AFTER_SIGN
	}
	name := C.CString(backend)
	defer C.free(unsafe.Pointer(name))
	reply := C.open_device(name, flags, C.uint32_t(milliseconds))
	if err := errorIn(reply); err != nil {
		return nil, err
	}
	device := &Device{
		handle: (*C.falcon_fpga_device)(reply.handle), queue: &queue{},
		direct: make(turns, mostThreads), others: make(turns, mostThreads),
		wiping: make(turns, mostThreads),
	}
	runtime.SetFinalizer(device, func(d *Device) {
		d.queue.closeIfDue(true)
		C.falcon_fpga_release(d.handle)
	})
	info, err := device.Info()
	if err != nil {
		_ = device.Close() // the first error is the one to report
		return nil, err
	}
	device.isRemote = info.Backend == "server"
	return device, nil
}

// Close wipes every key from the cores and the C library, and lets go of the hardware. Calls under
// way, and later ones, fail with [ErrClosed]. An error means that a core may still hold a key.
//
// Go runs nothing of C's when a program ends. If it ends without Close, the accelerator wipes its
// cores by itself 2 s later, and a server does so at once.
func (d *Device) Close() error {
	defer runtime.KeepAlive(d)
	defer d.queue.closeIfDue(true)
	d.closing.Lock()
	defer d.closing.Unlock()
	return errorIn(C.shut_down(d.handle))
}

// Info describes a device's design.
type Info struct {
	Backend                                                string
	Signers, KeyGenerators, Verifiers                      int // how many cores of each kind
	RetiredSigners, RetiredKeyGenerators, RetiredVerifiers int // out of use after a wrong known answer
	HasFalcon, HasSOLMAE                                   bool
	VerifiesAfterSign                                      bool
}

// Info tells what the device can do.
func (d *Device) Info() (Info, error) {
	defer runtime.KeepAlive(d)
	var info C.falcon_fpga_info
	if _, err := d.call(func() C.reply { return C.get_info(d.handle, &info) }); err != nil {
		return Info{}, err
	}
	return Info{
		Backend:              C.GoString(info.backend),
		Signers:              int(info.signers),
		KeyGenerators:        int(info.keygens),
		Verifiers:            int(info.verifiers),
		RetiredSigners:       int(info.retired_signers),
		RetiredKeyGenerators: int(info.retired_keygens),
		RetiredVerifiers:     int(info.retired_verifiers),
		HasFalcon:            info.schemes&C.FALCON_FPGA_SCHEME_FALCON != 0,
		HasSOLMAE:            info.schemes&C.FALCON_FPGA_SCHEME_SOLMAE != 0,
		VerifiesAfterSign:    info.verifies_after_sign != 0,
	}, nil
}

// CheckHealth tests the DMA engine and the interrupt, and runs known answers on every core. A core
// that gives a wrong one is retired.
func (d *Device) CheckHealth() error {
	_, err := d.call(func() C.reply { return C.check_health(d.handle) })
	return err
}

// SelfTest is like [Device.CheckHealth], and puts a retired core that passes back in use. A server
// does that only for its owner.
func (d *Device) SelfTest() error {
	_, err := d.call(func() C.reply { return C.self_test(d.handle) })
	return err
}

// ServerReport returns the statistics of the backend "server", as JSON.
func (d *Device) ServerReport() ([]byte, error) {
	for room := 4096; ; room *= 4 {
		json := make([]byte, room)
		reply, err := d.call(func() C.reply { return C.server_report(d.handle, start(json), size(json)) })
		if reply.status != C.FALCON_FPGA_ERROR_SHORT_BUFFER {
			return filled(json, reply, err)
		}
	}
}

// Verify returns nil if signature, in any format, is valid for the key and the message. If it is
// not, the error is [ErrInvalidSignature]; any other error means that there is no verdict.
func (d *Device) Verify(key PublicKey, message, signature []byte) error {
	return d.VerifyFormat(key, message, signature, AnyFormat)
}

// VerifyFormat is like [Device.Verify], and accepts only one format.
func (d *Device) VerifyFormat(key PublicKey, message, signature []byte, format Format) error {
	defer runtime.KeepAlive(d)
	if !d.direct.tryTake() {
		return d.verifyAll(context.Background(), []VerifyRequest{{key, message, signature, format}})[0]
	}
	defer d.direct.Unlock()
	return errorIn(C.verify(d.handle, format.forVerifying(), start(key), size(key),
		start(message), size(message), start(signature), size(signature)))
}

func start(data []byte) *C.uint8_t {
	if len(data) == 0 {
		return nil
	}
	return (*C.uint8_t)(&data[0])
}

func size(data []byte) C.size_t { return C.size_t(len(data)) }
