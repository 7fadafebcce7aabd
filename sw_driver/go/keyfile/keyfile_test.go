package keyfile_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"falconfpga"
	"falconfpga/keyfile"
)

const cases = "../../../host_tests/files/cases/"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestFilesAreReadAndWritten(t *testing.T) {
	device := must(falconfpga.Open("model", nil))
	defer device.Close()
	public, message := must(keyfile.ReadPublicKey(cases+"cert512.pem")), must(os.ReadFile(cases+"message.txt"))
	if err := device.Verify(public, message, must(keyfile.ReadSignature(cases+"raw512.sig"))); err != nil {
		t.Fatal(err)
	}
	if _, format, err := keyfile.Load(device, cases+"pkcs8-pair1024-padded.der", nil); format != falconfpga.Padded {
		t.Fatal(format, err)
	}
	key, format, err := keyfile.Load(device, cases+"ssh512.key", nil)
	if err != nil || format != falconfpga.Compressed ||
		!bytes.Equal(must(keyfile.PrivateKeyPEM(key, nil)), must(os.ReadFile(cases+"pkcs8-pair512.pem"))) ||
		!bytes.Equal(must(keyfile.PublicKeyPEM(public)), must(os.ReadFile(cases+"spki512.pem"))) {
		t.Fatal("another file than oqs-provider's", format, err)
	}

	path := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(path, must(keyfile.PrivateKeyPEM(key, []byte("sesame"))), 0o600); err != nil {
		t.Fatal(err)
	}
	if again, _, err := keyfile.Load(device, path, []byte("sesame")); err != nil || !again.Equal(key) {
		t.Fatal(err)
	}
	if _, _, err := keyfile.Load(device, path, nil); !errors.Is(err, falconfpga.ErrKey) || !strings.Contains(err.Error(), "passphrase") {
		t.Fatal(err)
	}
}
