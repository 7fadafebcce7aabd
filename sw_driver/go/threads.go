package falconfpga

// #include "calls.h"
import "C"

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// A goroutine that waits in C holds a thread, and Go ends a program that has too many. So only this
// many of a device's signatures and batches wait there, and the rest go through the library's queue.
// As many calls that free a key or stream, and as many others, may wait there; the rest wait for them in Go.
const mostThreads = 16

type turns chan struct{}

func (t turns) tryTake() bool {
	select {
	case t <- struct{}{}:
		return true
	default:
		return false
	}
}

func (t turns) Lock()   { t <- struct{}{} }
func (t turns) Unlock() { <-t }

// silence remembers the last wait in vain for a server. Calls that were waiting for their turn then
// fail with it, where they would each have waited as long again.
type silence struct{ last atomic.Pointer[Error] }

func (d *Device) inTurn(turn sync.Locker, call func() error) error {
	before := d.silence.last.Load()
	turn.Lock()
	defer turn.Unlock()
	if last := d.silence.last.Load(); last != before {
		return &Error{last.Kind, last.Cause}
	}
	return call()
}

// call runs a function of calls.h that may wait.
func (d *Device) call(function func() C.reply) (reply C.reply, err error) {
	defer runtime.KeepAlive(d)
	err = d.inTurn(d.others, func() error {
		start := time.Now()
		reply = function()
		err := errorIn(reply)
		missedServer := reply.status == C.FALCON_FPGA_ERROR_BACKEND && time.Since(start) >= time.Second/2
		if (reply.status == C.FALCON_FPGA_ERROR_TIMEOUT || missedServer) && d.isRemote {
			d.silence.last.Store(err.(*Error))
		}
		return err
	})
	return reply, err
}

// queue is a falcon_fpga_queue. It is opened when first needed, and a goroutine collects its batches
// while it has any.
type queue struct {
	mutex    sync.Mutex
	handle   *C.falcon_fpga_queue
	readable *os.File // a copy of its descriptor, for Go's poller
	waiting  map[*C.falcon_fpga_batch]chan struct{}
	isClosed bool
}

func (q *queue) open(device *C.falcon_fpga_device) error {
	reply := C.queue_open(device)
	if err := errorIn(reply); err != nil {
		return err
	}
	handle := (*C.falcon_fpga_queue)(reply.handle)
	descriptor, _, errno := syscall.Syscall(syscall.SYS_FCNTL,
		uintptr(C.falcon_fpga_queue_descriptor(handle)), syscall.F_DUPFD_CLOEXEC, 0)
	if errno != 0 {
		C.falcon_fpga_queue_close(handle)
		return failure(ErrSystem, "cannot start a queue: %v", errno)
	}
	q.handle, q.readable = handle, os.NewFile(descriptor, "falconfpga queue")
	q.waiting = map[*C.falcon_fpga_batch]chan struct{}{}
	return nil
}

// submit gives a channel that is closed when the batch, which must be in C's memory, is done.
func (q *queue) submit(device *C.falcon_fpga_device, batch *C.falcon_fpga_batch) (chan struct{}, error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.handle == nil {
		if err := q.open(device); err != nil {
			return nil, err
		}
	}
	if err := errorIn(C.submit(q.handle, batch)); err != nil {
		return nil, err
	}
	if len(q.waiting) == 0 {
		go q.watch(q.readable)
	}
	done := make(chan struct{})
	q.waiting[batch] = done
	return done, nil
}

func (q *queue) watch(readable *os.File) {
	isEmpty := false
	collect := func(uintptr) bool {
		isEmpty = q.collect()
		return isEmpty
	}
	// Go's poller refuses a descriptor only when the kernel has no room for it. C then waits.
	if poller, err := readable.SyscallConn(); err == nil {
		_ = poller.Read(collect)
	}
	for !isEmpty && !collect(0) {
		C.await_batch(q.handle)
	}
	q.closeIfDue(false)
}

func (q *queue) collect() (isEmpty bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for batch := C.falcon_fpga_collect(q.handle); batch != nil; batch = C.falcon_fpga_collect(q.handle) {
		close(q.waiting[batch])
		delete(q.waiting, batch)
	}
	return len(q.waiting) == 0
}

// The queue goes once the device is closed and the last batch has been collected.
func (q *queue) closeIfDue(deviceIsClosed bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.isClosed = q.isClosed || deviceIsClosed
	if q.isClosed && q.handle != nil && len(q.waiting) == 0 {
		C.falcon_fpga_queue_close(q.handle)
		q.readable.Close()
		q.handle = nil
	}
}
