package falconfpga

// #include "calls.h"
import "C"

import (
	"runtime"
	"sync"
)

type stream struct {
	device  *Device
	mutex   sync.Mutex
	handle  *C.falcon_fpga_stream // nil once ended
	failure error                 // of a write, which may not have reached the library
}

func newStream(d *Device, open func() C.reply) (*stream, error) {
	reply, err := d.call(open)
	if err != nil {
		return nil, err
	}
	s := &stream{device: d, handle: (*C.falcon_fpga_stream)(reply.handle)}
	runtime.SetFinalizer(s, (*stream).Close)
	return s, nil
}

func (s *stream) call(ends bool, function func() C.reply) (reply C.reply, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.handle == nil {
		return reply, failure(ErrClosed, "the stream has ended")
	}
	if s.failure == nil && function != nil {
		reply, s.failure = s.device.call(function)
	}
	if ends {
		s.device.wiping.Lock()
		defer s.device.wiping.Unlock()
		C.falcon_fpga_stream_free(s.handle)
		s.handle = nil
	}
	return reply, s.failure
}

// Write appends to the message. After a failure, every later call repeats it.
func (s *stream) Write(data []byte) (int, error) {
	_, err := s.call(false, func() C.reply { return C.update(s.handle, start(data), size(data)) })
	if err != nil {
		return 0, err
	}
	return len(data), nil
}

// Close abandons the message, if it has not ended. It returns nil, which is no verdict.
func (s *stream) Close() error {
	_, _ = s.call(true, nil)
	return nil
}

// SignStream is an [io.Writer] that signs a message of any length in bounded memory.
type SignStream struct {
	*stream
	key *PrivateKey // which must not be collected first
}

// NewSignStream starts a message.
func (k *PrivateKey) NewSignStream(format Format) (*SignStream, error) {
	signer, err := k.signer()
	if err != nil {
		return nil, err
	}
	s, err := newStream(k.device, func() C.reply { return C.sign_init(signer, format.forSigning()) })
	if err != nil {
		runtime.KeepAlive(k)
		return nil, err
	}
	return &SignStream{s, k}, nil
}

// Sign ends the stream, and signs what was written to it.
func (s *SignStream) Sign() ([]byte, error) {
	defer runtime.KeepAlive(s.key)
	out := make([]byte, s.key.signatureRoom())
	reply, err := s.call(true, func() C.reply { return C.sign_final(s.handle, start(out), size(out)) })
	return filled(out, reply, err)
}

// VerifyStream is an [io.Writer] that verifies a message of any length in bounded memory.
type VerifyStream struct{ *stream }

// NewVerifyStream starts a message. Only [VerifyStream.Verify] gives a verdict on the signature.
func (d *Device) NewVerifyStream(key PublicKey, signature []byte, format Format) (*VerifyStream, error) {
	s, err := newStream(d, func() C.reply {
		return C.verify_init(d.handle, format.forVerifying(), start(key), size(key),
			start(signature), size(signature))
	})
	if err != nil {
		return nil, err
	}
	return &VerifyStream{s}, nil
}

// Verify ends the stream, and returns what [Device.Verify] would for all that was written to it.
func (s *VerifyStream) Verify() error {
	_, err := s.call(true, func() C.reply { return C.verify_final(s.handle) })
	return err
}
