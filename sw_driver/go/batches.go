package falconfpga

// #include "calls.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"unsafe"
)

// Until the library has answered a request, it must not read as a success.
const unanswered = C.FALCON_FPGA_ERROR_CANCELLED

// SignRequest is one message of a batch. Its key must be of the device that runs the batch.
type SignRequest struct {
	Key     *PrivateKey
	Message []byte
	Format  Format
}

// SignResult holds a signature, or the reason why there is none.
type SignResult struct {
	Signature []byte
	Err       error
}

// SignBatch keeps all the cores busy, and returns one result for each request, in order. The error
// is nil only if all succeeded. If ctx ends first, the unfinished requests have its error.
//
// The signatures share one allocation. To keep only a few of a large batch, clone those.
func (d *Device) SignBatch(ctx context.Context, requests []SignRequest) ([]SignResult, error) {
	results := d.signAll(ctx, requests)
	for i := range results {
		if results[i].Err != nil {
			return results, inRequest(i, results[i].Err)
		}
	}
	return results, nil
}

func (d *Device) signAll(ctx context.Context, requests []SignRequest) []SignResult {
	b, raw := newBatch[C.falcon_fpga_sign_request](len(requests))
	defer b.free()
	b.raw.sign_requests = unsafe.SliceData(raw)
	var messages lender
	keyErrors := map[int]error{}
	// Only the keys must outlive the batch, and the collector need not look at the requests again.
	keys := map[*PrivateKey]struct{}{}
	defer runtime.KeepAlive(keys)
	var last *PrivateKey
	var signer *C.falcon_fpga_signer
	var longest, bytes int
	for i := range requests {
		request, to := &requests[i], &raw[i]
		to.format, to.status = request.Format.forSigning(), unanswered
		to.message, to.message_bytes = messages.lend(b, request.Message), size(request.Message)
		if request.Key != last || signer == nil {
			var err error
			if signer, err = signerFor(ctx, request.Key); err != nil {
				keyErrors[i] = err // without a signer the library refuses only this request
				continue
			}
			last, longest = request.Key, request.Key.signatureRoom()
			keys[last] = struct{}{}
		}
		to.signer, to.signature_bytes = signer, C.size_t(longest)
		bytes += longest
	}
	// Last, and all at once: a collection that this starts then runs once, and beside the hardware.
	room := make([]byte, bytes+1)
	b.pins.Pin(&room[0])
	C.place_signatures(b.raw, start(room))
	b.run(ctx, d)
	results := make([]SignResult, len(raw))
	for i := range raw {
		if made := &raw[i]; made.status == C.FALCON_FPGA_OK {
			results[i].Signature = unsafe.Slice((*byte)(made.signature), made.signature_bytes)
		} else if results[i].Err = keyErrors[i]; results[i].Err == nil {
			results[i].Err = b.errorOf(ctx, i, made.status)
		}
	}
	return results
}

// A key may have to be loaded first, and many such loads must not outlast ctx.
func signerFor(ctx context.Context, key *PrivateKey) (*C.falcon_fpga_signer, error) {
	if key == nil {
		return nil, failure(ErrArgument, "the key is nil")
	}
	if signer := key.secret.loaded(); signer != nil {
		return signer, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return key.signer()
}

// VerifyRequest is one signature of a batch.
type VerifyRequest struct {
	Key                PublicKey
	Message, Signature []byte
	Format             Format
}

// VerifyBatch keeps all the cores busy, and returns for each request what [Device.Verify] would. If
// ctx ends first, the unfinished requests have its error. The last result is nil only if all the
// signatures are valid, and [ErrInvalidSignature] only if every request has a verdict.
func (d *Device) VerifyBatch(ctx context.Context, requests []VerifyRequest) ([]error, error) {
	verdicts := d.verifyAll(ctx, requests)
	var invalid error
	for i, verdict := range verdicts {
		if verdict != nil && !errors.Is(verdict, ErrInvalidSignature) {
			return verdicts, inRequest(i, verdict)
		}
		if verdict != nil && invalid == nil {
			invalid = inRequest(i, verdict)
		}
	}
	return verdicts, invalid
}

func (d *Device) verifyAll(ctx context.Context, requests []VerifyRequest) []error {
	b, raw := newBatch[C.falcon_fpga_verify_request](len(requests))
	defer b.free()
	b.raw.verify_requests = unsafe.SliceData(raw)
	var keys, messages, signatures lender
	for i := range requests {
		request, to := &requests[i], &raw[i]
		to.format, to.status = request.Format.forVerifying(), unanswered
		to.public_key, to.public_key_bytes = keys.lend(b, request.Key), size(request.Key)
		to.message, to.message_bytes = messages.lend(b, request.Message), size(request.Message)
		to.signature, to.signature_bytes = signatures.lend(b, request.Signature), size(request.Signature)
	}
	b.run(ctx, d)
	verdicts := make([]error, len(raw))
	for i := range raw {
		if raw[i].status != C.FALCON_FPGA_OK {
			verdicts[i] = b.errorOf(ctx, i, raw[i].status)
		}
	}
	return verdicts
}

func inRequest(index int, err error) error { return fmt.Errorf("request %d: %w", index, err) }
