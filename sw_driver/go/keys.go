package falconfpga

// #include "calls.h"
import "C"

import (
	"bytes"
	"context"
	"crypto"
	"crypto/subtle"
	"fmt"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Algorithm is a scheme at one degree.
type Algorithm struct {
	scheme C.falcon_fpga_scheme
	degree C.uint
}

// The algorithms.
var (
	Falcon512  = Algorithm{C.FALCON_FPGA_SCHEME_FALCON, 512}
	Falcon1024 = Algorithm{C.FALCON_FPGA_SCHEME_FALCON, 1024}
	SOLMAE512  = Algorithm{C.FALCON_FPGA_SCHEME_SOLMAE, 512}
	SOLMAE1024 = Algorithm{C.FALCON_FPGA_SCHEME_SOLMAE, 1024}
)

// Sizes in bytes, for both schemes.
const (
	PublicKeySize512   = C.PUBLIC_KEY_BYTES_512
	PublicKeySize1024  = C.PUBLIC_KEY_BYTES_1024
	PrivateKeySize512  = C.PRIVATE_KEY_BYTES_512
	PrivateKeySize1024 = C.PRIVATE_KEY_BYTES_1024
	SeedSize           = 48 // what [Device.GenerateKey] reads
	NonceSize          = C.FALCON_FPGA_NONCE_BYTES
)

func (a Algorithm) String() string {
	if a.scheme == C.FALCON_FPGA_SCHEME_SOLMAE {
		return fmt.Sprint("SOLMAE-", a.degree)
	}
	return fmt.Sprint("Falcon-", a.degree)
}

func (a Algorithm) choose(for512, for1024 int) int {
	if a.degree == 512 {
		return for512
	}
	return for1024
}

// PublicKey is a public key in its standard encoding.
type PublicKey []byte

// Equal reports whether other is the same public key.
func (p PublicKey) Equal(other crypto.PublicKey) bool {
	o, ok := other.(PublicKey)
	return ok && bytes.Equal(p, o)
}

// PrivateKey is a private key on a device. No core dump holds it. It is wiped by [PrivateKey.Close],
// or else when the garbage collector finds it unreachable.
type PrivateKey struct {
	device    *Device
	algorithm Algorithm
	public    PublicKey
	secret    *secret // behind a pointer, which package fmt does not follow
}

type secret struct {
	mutex   sync.Mutex
	encoded secretBytes    // nil once closed; empty if a server holds the key
	signer  unsafe.Pointer // a falcon_fpga_signer; nil until the key is first needed on a core
}

func newSecret(length int) (*secret, error) {
	encoded, err := newSecretBytes(length)
	if err != nil {
		return nil, err
	}
	s := &secret{encoded: encoded}
	runtime.SetFinalizer(s, func(s *secret) {
		s.encoded.free()
		C.falcon_fpga_signer_close(s.loaded())
	})
	return s, nil
}

func (s *secret) loaded() *C.falcon_fpga_signer {
	return (*C.falcon_fpga_signer)(atomic.LoadPointer(&s.signer))
}

// GenerateKey makes a key pair from [SeedSize] bytes of rand or, if rand is nil, of the operating
// system's randomness.
func (d *Device) GenerateKey(algorithm Algorithm, rand io.Reader) (PublicKey, *PrivateKey, error) {
	var seed secretBytes
	if rand != nil {
		var err error
		if seed, err = newSecretBytes(SeedSize); err != nil {
			return nil, nil, err
		}
		defer seed.free()
		if _, err := io.ReadFull(rand, seed); err != nil {
			return nil, nil, fmt.Errorf("falconfpga: reading the seed: %w", err)
		}
	}
	key, err := d.generate(algorithm, seed)
	if err != nil {
		return nil, nil, err
	}
	return bytes.Clone(key.public), key, nil
}

// NewKeyFromSeed derives a key from a seed of 1 to 4,096 bytes, which is as secret as the key. For
// Falcon it is the key that the reference derives from SHAKE256(seed).
func (d *Device) NewKeyFromSeed(algorithm Algorithm, seed []byte) (*PrivateKey, error) {
	if len(seed) == 0 {
		return nil, failure(ErrArgument, "the seed is empty")
	}
	return d.generate(algorithm, seed)
}

func (d *Device) generate(algorithm Algorithm, seed []byte) (*PrivateKey, error) {
	s, err := newSecret(algorithm.choose(PrivateKeySize512, PrivateKeySize1024))
	if err != nil {
		return nil, err
	}
	key := &PrivateKey{d, algorithm, make([]byte, algorithm.choose(PublicKeySize512, PublicKeySize1024)), s}
	if _, err := d.call(func() C.reply {
		return C.generate(d.handle, algorithm.scheme, algorithm.degree, start(seed), size(seed),
			start(s.encoded), size(s.encoded), start(key.public), size(key.public))
	}); err != nil {
		_ = key.Close() // which cannot fail, with nothing on a core
		return nil, err
	}
	return key, nil
}

// LoadKey checks an encoded private key, and computes its public key. It keeps a copy of encoded.
func (d *Device) LoadKey(encoded []byte) (*PrivateKey, error) {
	s, err := newSecret(len(encoded))
	if err != nil {
		return nil, err
	}
	copySecret(s.encoded, encoded)
	return d.keyOf(s)
}

// keyOf loads a key if it has no signer yet, and learns its public half and algorithm.
func (d *Device) keyOf(s *secret) (*PrivateKey, error) {
	key, public := &PrivateKey{device: d, secret: s}, make([]byte, PublicKeySize1024)
	signer, err := key.signer()
	if err == nil {
		reply := C.public_key_of(signer, start(public), size(public))
		public, err = filled(public, reply, errorIn(reply))
	}
	if err != nil {
		_ = key.Close() // the first error is the one to report
		return nil, err
	}
	key.public = public
	key.algorithm = Algorithm{C.falcon_fpga_key_scheme(unsafe.Pointer(start(public)), size(public)), 1024}
	if len(public) == PublicKeySize512 {
		key.algorithm.degree = 512
	}
	return key, nil
}

// The handle is valid for as long as k is kept alive, even if it is closed.
func (k *PrivateKey) signer() (*C.falcon_fpga_signer, error) {
	defer runtime.KeepAlive(k)
	s, d := k.secret, k.device
	if signer := s.loaded(); signer != nil {
		return signer, nil
	}
	err := d.inTurn(&s.mutex, func() error {
		if s.loaded() != nil {
			return nil
		}
		if s.encoded == nil {
			return failure(ErrClosed, "the key has been closed")
		}
		reply, err := d.call(func() C.reply { return C.load_key(d.handle, start(s.encoded), size(s.encoded)) })
		atomic.StorePointer(&s.signer, reply.handle)
		return err
	})
	return s.loaded(), err
}

// Close wipes the key from this package, the C library and the cores. An error means that a core
// may still hold it.
func (k *PrivateKey) Close() error {
	defer runtime.KeepAlive(k)
	s := k.secret
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.encoded.free()
	s.encoded = nil
	if s.loaded() == nil {
		return nil
	}
	k.device.wiping.Lock()
	defer k.device.wiping.Unlock()
	return errorIn(C.signer_shut_down(s.loaded()))
}

// Bytes returns a copy of the key's standard encoding, or nil if the key has been closed or is a
// server's. The copy is in ordinary memory, and is the caller's to wipe.
func (k *PrivateKey) Bytes() []byte {
	defer runtime.KeepAlive(k)
	k.secret.mutex.Lock()
	defer k.secret.mutex.Unlock()
	if len(k.secret.encoded) == 0 {
		return nil
	}
	encoded := make([]byte, len(k.secret.encoded))
	copySecret(encoded, k.secret.encoded)
	return encoded
}

// Algorithm returns the key's scheme and degree.
func (k *PrivateKey) Algorithm() Algorithm { return k.algorithm }

// PublicKey returns the key's public half.
func (k *PrivateKey) PublicKey() PublicKey { return bytes.Clone(k.public) }

// Public returns [PrivateKey.PublicKey], for [crypto.Signer].
func (k *PrivateKey) Public() crypto.PublicKey { return k.PublicKey() }

// Equal reports whether other is the same private key. A closed key equals none.
func (k *PrivateKey) Equal(other crypto.PrivateKey) bool {
	o, ok := other.(*PrivateKey)
	if !ok {
		return false
	}
	// Secrets are locked in the order of their addresses, so two comparisons cannot deadlock.
	a, b := k.secret, o.secret
	if uintptr(unsafe.Pointer(a)) > uintptr(unsafe.Pointer(b)) {
		a, b = b, a
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a != b {
		b.mutex.Lock()
		defer b.mutex.Unlock()
	}
	if a.encoded == nil || b.encoded == nil {
		return false
	}
	if len(a.encoded) == 0 || len(b.encoded) == 0 { // a server's key
		return k.public.Equal(o.public)
	}
	return subtle.ConstantTimeCompare(a.encoded, b.encoded) == 1
}

// Format prints only the key's algorithm, whatever the verb.
func (k PrivateKey) Format(out fmt.State, _ rune) { fmt.Fprint(out, k.algorithm, " private key") }

func (k *PrivateKey) signatureRoom() int {
	return k.algorithm.choose(C.SIGNATURE_BYTES_512, C.SIGNATURE_BYTES_1024)
}

// Sign signs a whole message, as [crypto/ed25519] does: opts is a [Format], or nil or crypto.Hash(0)
// for [Compressed]. The first argument is ignored. Randomness comes from the operating system,
// because a source that repeats itself would reveal the key.
func (k *PrivateKey) Sign(_ io.Reader, message []byte, opts crypto.SignerOpts) ([]byte, error) {
	defer runtime.KeepAlive(k)
	if opts != nil && opts.HashFunc() != 0 {
		return nil, failure(ErrArgument, "cannot sign a %v digest: pass the message and crypto.Hash(0)",
			opts.HashFunc())
	}
	format, isFormat := opts.(Format)
	if _, isHash := opts.(crypto.Hash); opts != nil && !isFormat && !isHash {
		// Such as a context, which Falcon has no place for.
		return nil, failure(ErrArgument, "cannot honour options of type %T: pass a Format", opts)
	}
	signer, err := k.signer()
	if err != nil {
		return nil, err
	}
	if !k.device.direct.tryTake() {
		result := k.device.signAll(context.Background(), []SignRequest{{k, message, format}})[0]
		return result.Signature, result.Err
	}
	defer k.device.direct.Unlock()
	out := make([]byte, k.signatureRoom())
	reply := C.sign(signer, format.forSigning(), start(message), size(message), start(out), size(out))
	return filled(out, reply, errorIn(reply))
}

// SignSeeded is FOR TESTS ONLY: a seed or nonce that is known or used twice can reveal the key.
// A nil nonce means the first [NonceSize] bytes of SHAKE256(seed).
func (k *PrivateKey) SignSeeded(message, seed, nonce []byte, format Format) ([]byte, error) {
	defer runtime.KeepAlive(k)
	if nonce != nil && len(nonce) != NonceSize {
		return nil, failure(ErrArgument, "a nonce has %d bytes, not %d", NonceSize, len(nonce))
	}
	signer, err := k.signer()
	if err != nil {
		return nil, err
	}
	out := make([]byte, k.signatureRoom())
	reply, err := k.device.call(func() C.reply {
		return C.sign_seeded(signer, format.forSigning(), start(message), size(message),
			start(seed), size(seed), start(nonce), start(out), size(out))
	})
	return filled(out, reply, err)
}

func filled(out []byte, reply C.reply, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return out[:reply.bytes], nil
}
