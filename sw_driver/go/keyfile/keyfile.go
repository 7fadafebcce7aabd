// Package keyfile reads keys and signatures in every form that the falcon-fpga command does, and
// writes keys as PEM.
//
// It calls the C library libfalcon_fpga_keys, which pkg-config must find as falcon-fpga-keys. A nil
// passphrase is none. No call leaves a copy of a private key or a passphrase behind.
package keyfile

// #cgo pkg-config: falcon-fpga-keys
// #include <falcon_fpga_keys.h>
import "C"

import (
	"bytes"
	"runtime"
	"unsafe"

	"falconfpga"
)

// Load reads a private key, or the file that names a server's, and checks that any public half in
// the file is the key's own. The format is the one that the file's algorithm signs in.
func Load(device *falconfpga.Device, path string, passphrase []byte) (*falconfpga.PrivateKey, falconfpga.Format, error) {
	file, err := read(path, C.FALCON_FPGA_READ_PRIVATE_KEY|C.FALCON_FPGA_READ_OR_NAME, passphrase)
	if err != nil {
		return nil, 0, err
	}
	defer C.falcon_fpga_key_file_clear(file)
	var key *falconfpga.PrivateKey
	if name := C.GoString(&file.name[0]); name != "" {
		key, err = device.OpenKey(name)
	} else {
		key, err = device.LoadKey(view(file.private_key, file.private_key_bytes))
	}
	if err != nil {
		return nil, 0, err
	}
	if public := publicKeyIn(file); len(public) > 0 && !public.Equal(key.Public()) {
		_ = key.Close() // the first error is the one to report
		return nil, 0, &falconfpga.Error{Kind: falconfpga.ErrKey, Cause: "the public key in the file does not belong to its private key"}
	}
	if file.padded != 0 {
		return key, falconfpga.Padded, nil
	}
	return key, falconfpga.Compressed, nil
}

// ReadPublicKey reads a public key, also from a certificate.
func ReadPublicKey(path string) (falconfpga.PublicKey, error) {
	file, err := read(path, C.FALCON_FPGA_READ_PUBLIC_KEY, nil)
	if err != nil {
		return nil, err
	}
	return publicKeyIn(file), nil
}

// ReadSignature reads a detached signature. A damaged one is returned, for verification to refuse.
func ReadSignature(path string) ([]byte, error) {
	file, err := read(path, C.FALCON_FPGA_READ_SIGNATURE, nil)
	if err != nil {
		return nil, err
	}
	defer C.falcon_fpga_key_file_clear(file)
	return bytes.Clone(view(file.signature, file.signature_bytes)), nil
}

// PrivateKeyPEM returns PKCS#8, which is encrypted if there is a passphrase. The result is in
// ordinary memory.
func PrivateKeyPEM(key *falconfpga.PrivateKey, passphrase []byte) ([]byte, error) {
	private := key.Bytes()
	defer clear(private)
	if private == nil {
		return nil, badArgument("the key is closed, or a server holds it")
	}
	return toPEM(private, key.PublicKey(), passphrase)
}

// PublicKeyPEM returns SubjectPublicKeyInfo.
func PublicKeyPEM(key falconfpga.PublicKey) ([]byte, error) { return toPEM(nil, key, nil) }

func toPEM(private, public, passphrase []byte) ([]byte, error) {
	file := new(C.falcon_fpga_key_file)
	if copy(view(&file.public_key[0], C.size_t(len(file.public_key))), public) < len(public) {
		return nil, badArgument("the public key is too long")
	}
	file.public_key_bytes = C.size_t(len(public))
	if private != nil {
		var pinner runtime.Pinner
		pinner.Pin(&private[0])
		defer pinner.Unpin()
		file.private_key, file.private_key_bytes = (*C.uint8_t)(&private[0]), C.size_t(len(private))
	}
	text, length := make([]byte, C.FALCON_FPGA_MAX_ENCODED_KEY_BYTES), C.size_t(C.FALCON_FPGA_MAX_ENCODED_KEY_BYTES)
	if err := call(passphrase, func(passphrase *C.char) C.falcon_fpga_status {
		return C.falcon_fpga_encode_key_file(file, C.FALCON_FPGA_ENCODING_PEM, passphrase, unsafe.Pointer(&text[0]), &length)
	}); err != nil {
		return nil, err
	}
	return text[:length], nil
}

func read(path string, flags C.uint, passphrase []byte) (*C.falcon_fpga_key_file, error) {
	name, file := append([]byte(path), 0), new(C.falcon_fpga_key_file)
	if bytes.IndexByte(name, 0) < len(path) {
		return nil, badArgument("the path holds a NUL byte")
	}
	return file, call(passphrase, func(passphrase *C.char) C.falcon_fpga_status {
		return C.falcon_fpga_read_key_file((*C.char)(unsafe.Pointer(&name[0])), flags, passphrase, file)
	})
}

// call gives do the passphrase as C's string in secret memory, and fetches the error from do's thread.
func call(passphrase []byte, do func(*C.char) C.falcon_fpga_status) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var text *C.char
	if passphrase != nil {
		if text = (*C.char)(C.falcon_fpga_secret_alloc(C.size_t(len(passphrase) + 1))); text == nil {
			return &falconfpga.Error{Kind: falconfpga.ErrSystem, Cause: "out of memory"}
		}
		defer C.falcon_fpga_secret_free(unsafe.Pointer(text))
		for i, b := range passphrase {
			if b == 0 {
				return badArgument("the passphrase holds a NUL byte")
			}
			unsafe.Slice(text, len(passphrase))[i] = C.char(b)
		}
	}
	if status := do(text); status != C.FALCON_FPGA_OK {
		return &falconfpga.Error{Kind: falconfpga.Kind(status), Cause: C.GoString(C.falcon_fpga_last_error())}
	}
	return nil
}

func publicKeyIn(file *C.falcon_fpga_key_file) falconfpga.PublicKey {
	return bytes.Clone(view(&file.public_key[0], file.public_key_bytes))
}

func view(start *C.uint8_t, length C.size_t) []byte { return unsafe.Slice((*byte)(start), length) }

func badArgument(cause string) error {
	return &falconfpga.Error{Kind: falconfpga.ErrArgument, Cause: cause}
}
