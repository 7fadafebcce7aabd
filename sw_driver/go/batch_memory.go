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
	raw             *C.falcon_fpga_batch
	pins            runtime.Pinner
	blocks          []unsafe.Pointer // of C's
	inputs, outputs []byte           // what is left of the newest block of each
	refusal         error            // of the whole batch, by the queue
}

// Pinning costs more than copying a key or a signature, so those go to C in blocks of this size.
const blockBytes = 32 << 10

func newBatch[Request any](count int) (*batch, []Request) {
	var request Request
	bytes := C.sizeof_falcon_fpga_batch + (count+1)*int(unsafe.Sizeof(request))
	memory := C.malloc(C.size_t(bytes))
	C.memset(memory, 0, C.size_t(bytes))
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

// output gives room for a signature, which shares a block with up to `coming` of its like.
func (b *batch) output(bytes, coming int) []byte {
	if len(b.outputs) < bytes {
		b.outputs = make([]byte, bytes*min(coming, blockBytes/bytes))
		b.pins.Pin(&b.outputs[0])
	}
	room := b.outputs[:bytes:bytes]
	b.outputs = b.outputs[bytes:]
	return room
}

// lender hands inputs to C, and only once if the same one comes again and again.
type lender struct {
	last []byte
	lent unsafe.Pointer
}

func (l *lender) lend(b *batch, data []byte) unsafe.Pointer {
	switch {
	case len(data) == 0:
		return nil
	case len(data) == len(l.last) && &data[0] == &l.last[0]:
	case len(data) > C.FALCON_FPGA_MAX_SIGNATURE_BYTES || b.raw.count == 1:
		b.pins.Pin(&data[0])
		l.last, l.lent = data, unsafe.Pointer(&data[0])
	default:
		if len(b.inputs) < len(data) {
			b.blocks = append(b.blocks, C.malloc(blockBytes))
			b.inputs = unsafe.Slice((*byte)(b.blocks[len(b.blocks)-1]), blockBytes)
		}
		l.last, l.lent = data, unsafe.Pointer(&b.inputs[0])
		b.inputs = b.inputs[copy(b.inputs, data):]
	}
	return l.lent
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
