package falconfpga_test

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"falconfpga"
)

var message = []byte("a message")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func succeeds(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

func fails(t *testing.T, err, kind error, cause string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want %v with %q", err, kind, cause)
	}
}

func second[T any](_ T, err error) error { return err }

func open(t *testing.T, backend string) *falconfpga.Device {
	device := must(falconfpga.Open(backend, nil))
	t.Cleanup(func() { succeeds(t, device.Close()) })
	return device
}

func openWithKey(t *testing.T) (*falconfpga.Device, *falconfpga.PrivateKey) {
	device := open(t, "model")
	return device, must(device.NewKeyFromSeed(falconfpga.Falcon512, []byte("seed")))
}

func forEachAlgorithm(t *testing.T, test func(*testing.T, *falconfpga.Device, falconfpga.Algorithm)) {
	for _, algorithm := range []falconfpga.Algorithm{
		falconfpga.Falcon512, falconfpga.Falcon1024, falconfpga.SOLMAE512, falconfpga.SOLMAE1024,
	} {
		t.Run(algorithm.String(), func(t *testing.T) { test(t, open(t, "model"), algorithm) })
	}
}

func TestRandomKeysAreSigners(t *testing.T) {
	forEachAlgorithm(t, func(t *testing.T, device *falconfpga.Device, algorithm falconfpga.Algorithm) {
		public, key, err := device.GenerateKey(algorithm, nil)
		succeeds(t, err)
		other, _, err := device.GenerateKey(algorithm, nil)
		if succeeds(t, err); public.Equal(other) {
			t.Error("two random keys are equal")
		}
		var signer crypto.Signer = key
		for _, opts := range []crypto.SignerOpts{nil, crypto.Hash(0), falconfpga.Padded} {
			signature := must(signer.Sign(nil, nil, opts))
			succeeds(t, device.Verify(signer.Public().(falconfpga.PublicKey), nil, signature))
			fails(t, device.Verify(other, nil, signature), falconfpga.ErrInvalidSignature, "does not match")
		}
		fails(t, second(signer.Sign(nil, message, crypto.SHA256)), falconfpga.ErrArgument, "SHA-256")
		fails(t, second(signer.Sign(nil, message, &ed25519.Options{Context: "invoices"})), falconfpga.ErrArgument, "ed25519")
	})
}

func TestAReaderSuppliesTheSeed(t *testing.T) {
	device, seed := open(t, "model:signers=0"), bytes.Repeat([]byte{7}, falconfpga.SeedSize)
	_, key, err := device.GenerateKey(falconfpga.Falcon512, bytes.NewReader(seed))
	if succeeds(t, err); !key.Equal(must(device.NewKeyFromSeed(falconfpga.Falcon512, seed))) {
		t.Error("the reader's bytes are not the seed")
	}
	_, _, err = device.GenerateKey(falconfpga.Falcon512, bytes.NewReader(seed[1:]))
	fails(t, err, io.ErrUnexpectedEOF, "reading the seed")
	fails(t, second(key.Sign(nil, message, nil)), falconfpga.ErrNoCore, "sign")
}

func TestFormats(t *testing.T) {
	device, key := openWithKey(t)
	for format, length := range map[falconfpga.Format]int{falconfpga.Padded: 666, falconfpga.CT: 809} {
		signature := must(key.Sign(nil, message, format))
		if len(signature) != length {
			t.Errorf("format %d has %d bytes", format, len(signature))
		}
		succeeds(t, device.VerifyFormat(key.PublicKey(), message, signature, format))
		other := falconfpga.Padded + falconfpga.CT - format
		fails(t, device.VerifyFormat(key.PublicKey(), message, signature, other), falconfpga.ErrInvalidSignature, "header")
	}
}

func TestSOLMAEHasOneFormat(t *testing.T) {
	key := must(open(t, "model").NewKeyFromSeed(falconfpga.SOLMAE1024, message))
	if length := len(must(key.Sign(nil, message, nil))); length != 1375 {
		t.Errorf("%d bytes", length)
	}
	fails(t, second(key.Sign(nil, message, falconfpga.CT)), falconfpga.ErrArgument, "SOLMAE")
}

func TestStreams(t *testing.T) {
	forEachAlgorithm(t, func(t *testing.T, device *falconfpga.Device, algorithm falconfpga.Algorithm) {
		key, long := must(device.NewKeyFromSeed(algorithm, message)), bytes.Repeat(message, 20_001)
		signing := must(key.NewSignStream(falconfpga.Padded))
		must(io.Copy(signing, iotest.HalfReader(bytes.NewReader(long))))
		signature := must(signing.Sign())
		succeeds(t, device.Verify(key.PublicKey(), long, signature))
		fails(t, second(signing.Sign()), falconfpga.ErrClosed, "ended")
		fails(t, second(signing.Write(message)), falconfpga.ErrClosed, "ended")
		for cut, want := range []error{nil, falconfpga.ErrInvalidSignature} {
			checking := must(device.NewVerifyStream(key.PublicKey(), signature, falconfpga.AnyFormat))
			must(checking.Write(long[cut:]))
			if err := checking.Verify(); !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
			succeeds(t, checking.Close())
		}
	})
}

func TestEachRequestOfABatchHasItsOwnFate(t *testing.T) {
	forEachAlgorithm(t, func(t *testing.T, device *falconfpga.Device, algorithm falconfpga.Algorithm) {
		key, ctx := must(device.NewKeyFromSeed(algorithm, message)), context.Background()
		signed, err := device.SignBatch(ctx, []falconfpga.SignRequest{
			{Key: key, Message: message}, {Key: key, Format: 9}, {}, {Key: key, Format: falconfpga.Padded},
		})
		fails(t, err, falconfpga.ErrArgument, "request 1: falconfpga: ")
		fails(t, signed[1].Err, falconfpga.ErrArgument, "format")
		fails(t, signed[2].Err, falconfpga.ErrArgument, "nil")
		requests := []falconfpga.VerifyRequest{
			{Key: key.PublicKey(), Message: message, Signature: signed[0].Signature},
			{Key: key.PublicKey(), Signature: signed[3].Signature},
			{Key: key.PublicKey(), Signature: signed[0].Signature},
			{Key: key.PublicKey()[1:], Signature: signed[3].Signature},
		}
		succeeds(t, second(device.VerifyBatch(ctx, requests[:2])))
		fails(t, second(device.VerifyBatch(ctx, requests[:3])), falconfpga.ErrInvalidSignature, "request 2")
		verdicts, err := device.VerifyBatch(ctx, requests)
		fails(t, err, falconfpga.ErrKey, "request 3")
		succeeds(t, errors.Join(verdicts[:2]...))
		fails(t, verdicts[2], falconfpga.ErrInvalidSignature, "")
		succeeds(t, second(device.SignBatch(ctx, nil)))
		succeeds(t, second(device.VerifyBatch(ctx, nil)))
	})
}

func TestAContextEndsABatch(t *testing.T) {
	device, key := openWithKey(t)
	requests := make([]falconfpga.SignRequest, 30_000) // tens of seconds on the model
	for i := range requests {
		requests[i] = falconfpga.SignRequest{Key: key, Message: message}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 300*time.Millisecond)
	defer cancel()
	results, err := device.SignBatch(ctx, requests)
	fails(t, err, context.DeadlineExceeded, "")
	for _, result := range results {
		if result.Err == nil {
			succeeds(t, device.Verify(key.PublicKey(), message, result.Signature))
		} else if result.Signature != nil || result.Err != context.DeadlineExceeded {
			t.Fatalf("an unfinished request has %d bytes and %v", len(result.Signature), result.Err)
		}
	}
	valid := falconfpga.VerifyRequest{Key: key.PublicKey(), Signature: must(key.Sign(nil, nil, nil))}
	verdicts, _ := device.VerifyBatch(ctx, []falconfpga.VerifyRequest{valid})
	fails(t, verdicts[0], context.DeadlineExceeded, "")
}

func TestErrorsNameTheirCause(t *testing.T) {
	device, key := openWithKey(t)
	fails(t, second(falconfpga.Open("abacus", nil)), falconfpga.ErrArgument, "abacus")
	fails(t, second(falconfpga.Open("rtl:library=absent.so", nil)), falconfpga.ErrBackend, "absent.so")
	fails(t, second(falconfpga.Open("model\x00", nil)), falconfpga.ErrArgument, "NUL")
	fails(t, second(falconfpga.Open("model", &falconfpga.Options{Timeout: -1})), falconfpga.ErrArgument, "time-out")
	fails(t, second(device.LoadKey(nil)), falconfpga.ErrKey, "0 bytes")
	fails(t, second(device.LoadKey(key.PublicKey())), falconfpga.ErrKey, "key")
	fails(t, second(device.NewKeyFromSeed(falconfpga.Falcon512, nil)), falconfpga.ErrArgument, "empty")
	fails(t, second(device.NewKeyFromSeed(falconfpga.Algorithm{}, message)), falconfpga.ErrArgument, "0")
	fails(t, second(key.SignSeeded(message, message, []byte{}, 0)), falconfpga.ErrArgument, "40 bytes")
	fails(t, device.Verify(key.PublicKey(), message, nil), falconfpga.ErrInvalidSignature, "0 bytes")
}

func TestBackendsAndOptions(t *testing.T) {
	t.Setenv("FALCON_FPGA_BACKEND", "model:signers=3")
	device := must(falconfpga.Open("", &falconfpga.Options{SkipVerifyAfterSign: true}))
	if info := must(device.Info()); info.Backend != "model" || info.Signers != 3 || info.VerifiesAfterSign || !info.HasFalcon {
		t.Errorf("got %+v", info)
	}
	succeeds(t, device.SelfTest())
	succeeds(t, device.CheckHealth())
	fails(t, second(device.ServerReport()), falconfpga.ErrArgument, "server")
	succeeds(t, device.Close())
}

func TestEachGoroutineGetsItsOwnError(t *testing.T) {
	device, key := openWithKey(t)
	var group sync.WaitGroup
	for length := 1; length <= 16; length++ {
		group.Add(1)
		go func() {
			defer group.Done()
			for range 20 {
				signature := must(key.Sign(nil, message, nil))
				succeeds(t, device.Verify(key.PublicKey(), message, signature))
				fails(t, device.Verify(key.PublicKey(), message, signature[:length]),
					falconfpga.ErrInvalidSignature, fmt.Sprintf(" %d bytes", length))
			}
		}()
	}
	group.Wait()
}

func TestClosingWhileOthersSign(t *testing.T) {
	for _, closeKey := range []bool{true, false} {
		device, key := openWithKey(t)
		stream, errs := must(key.NewSignStream(falconfpga.CT)), make(chan error)
		for range 4 {
			go func() {
				for err := error(nil); !errors.Is(err, falconfpga.ErrClosed); errs <- err {
					_, err = key.Sign(nil, message, nil)
				}
			}()
		}
		succeeds(t, <-errs)
		if closeKey {
			succeeds(t, key.Close())
		} else {
			succeeds(t, device.Close())
		}
		for ended := 0; ended < 4; {
			if err := <-errs; err != nil {
				fails(t, err, falconfpga.ErrClosed, "")
				ended++
			}
		}
		fails(t, second(stream.Sign()), falconfpga.ErrClosed, "")
		fails(t, second(device.SignBatch(context.Background(), []falconfpga.SignRequest{{Key: key}})), falconfpga.ErrClosed, "")
	}
}

func TestAKeyDoesNotPrintItself(t *testing.T) {
	_, key := openWithKey(t)
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%x", "%d"} {
		if text := fmt.Sprintf(verb+verb, key, *key); text != strings.Repeat("Falcon-512 private key", 2) {
			t.Errorf("%s prints %q", verb, text)
		}
	}
}
