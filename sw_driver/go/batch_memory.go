package falconfpga

// #include "calls.h"
import "C"

import (
	"context"
	"runtime"
	"unsafe"
)

// batch is a falcon_fpga_batch with its requests, in C's memory, and all that those point to.
type batch struct {
	raw     *C.falcon_fpga_batch
	pins    runtime.Pinner
	blocks  []unsafe.Pointer // of C's
	refusal error            // of the whole batch, by the queue
}

func newBatch[Request any](count int) (*batch, []Request) {
	var request Request
	bytes := C.sizeof_falcon_fpga_batch + (count+1)*int(unsafe.Sizeof(request))
	memory := C.calloc(1, C.size_t(bytes))
	if memory == nil {
		panic("falconfpga: out of memory") // as Go's own allocations do
	}
	b := &batch{raw: (*C.falcon_fpga_batch)(memory), blocks: []unsafe.Pointer{memory}}
	b.raw.size, b.raw.count = C.sizeof_falcon_fpga_batch, C.size_t(count)
	return b, unsafe.Slice((*Request)(unsafe.Add(memory, C.sizeof_falcon_fpga_batch)), count)
}

func (b *batch) free() {
	for _, block := range b.blocks {
		C.free(block)
	}
	b.pins.Unpin()
}

// lender hands one kind of input to C, and only once if the same one comes again and again. Pinning
// costs more than copying a key or a signature, so short inputs are copied, into blocks.
type lender struct {
	lastAddress uintptr // only compared
	lastBytes   int
	lent        unsafe.Pointer
	block       *[blockBytes]byte
	used        int
}

const blockBytes = 32 << 10

func (l *lender) lend(b *batch, data []byte) unsafe.Pointer {
	if uintptr(unsafe.Pointer(unsafe.SliceData(data))) != l.lastAddress || len(data) != l.lastBytes {
		l.take(b, data)
	}
	return l.lent
}

func (l *lender) take(b *batch, data []byte) {
	l.lastAddress, l.lastBytes = uintptr(unsafe.Pointer(unsafe.SliceData(data))), len(data)
	switch {
	case len(data) == 0:
		l.lent = nil
	case len(data) > C.FALCON_FPGA_MAX_SIGNATURE_BYTES || b.raw.count == 1:
		l.lent = unsafe.Pointer(&data[0])
		b.pins.Pin(l.lent)
	default:
		if l.block == nil || l.used+len(data) > blockBytes {
			l.block, l.used = (*[blockBytes]byte)(C.malloc(blockBytes)), 0
			b.blocks = append(b.blocks, unsafe.Pointer(l.block))
		}
		l.lent = unsafe.Pointer(&l.block[l.used])
		l.used += copy(l.block[l.used:], data)
	}
}

func (b *batch) run(ctx context.Context, d *Device) {
	defer runtime.KeepAlive(d)
	if ctx.Err() != nil {
		C.falcon_fpga_cancel(b.raw)
	} else if ctx.Done() != nil {
		cancelled := make(chan struct{})
		stop := context.AfterFunc(ctx, func() {
			C.falcon_fpga_cancel(b.raw)
			close(cancelled)
		})
		defer func() {
			if !stop() {
				<-cancelled // before the batch is freed
			}
		}()
	}
	if d.direct.tryTake() {
		defer d.direct.Unlock()
		b.raw.status = C.falcon_fpga_run_batch(d.handle, b.raw)
	} else if done, err := d.queue.submit(d.handle, b.raw); err == nil {
		<-done
	} else {
		b.refusal = err
	}
}

// The library words the cause of one failure in a batch. The others have only their kind.
func (b *batch) errorOf(ctx context.Context, index int, status C.falcon_fpga_status) error {
	switch {
	case b.refusal != nil:
		return b.refusal
	case status == unanswered && ctx.Err() != nil:
		return ctx.Err()
	case status == unanswered || C.size_t(index) == b.raw.failed_request:
		return &Error{Kind(b.raw.status), C.GoString(&b.raw.error[0])}
	}
	return Kind(status)
}
