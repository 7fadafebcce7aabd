package falconfpga_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"

	"falconfpga"
)

// One line of a file that `make vectors` writes; kat/vectors.py has the format.
type vector struct {
	format                                                        falconfpga.Format
	keySeed, nonce, signSeed, message, private, public, signature []byte
}

func readVectors(t *testing.T, algorithm falconfpga.Algorithm) (vectors []vector) {
	name := strings.ToLower(strings.ReplaceAll(algorithm.String(), "-", ""))
	text := must(os.ReadFile("../../build/kat/" + name + ".vectors"))
	for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n") {
		fields := strings.Fields(line)
		v := vector{format: falconfpga.Format(must(strconv.Atoi(fields[2])))}
		for i, field := range []*[]byte{
			&v.keySeed, &v.nonce, &v.signSeed, &v.message, &v.private, &v.public, &v.signature,
		} {
			if fields[3+i] != "-" {
				*field = must(hex.DecodeString(fields[3+i]))
			}
		}
		vectors = append(vectors, v)
	}
	wanted := 100
	if strings.HasPrefix(name, "solmae") {
		wanted = 10 // these are our own, and the driver's tests run them all
	}
	if len(vectors) < wanted {
		t.Fatalf("%s has only %d vectors", name, len(vectors))
	}
	return vectors[:wanted]
}

// Key generation takes most of the time, and this package has no part in it.
const generatedKeys = 3

func TestKnownAnswers(t *testing.T) {
	forEachAlgorithm(t, func(t *testing.T, device *falconfpga.Device, algorithm falconfpga.Algorithm) {
		for i, v := range readVectors(t, algorithm) {
			key := must(device.LoadKey(v.private))
			if !bytes.Equal(key.Bytes(), v.private) || !bytes.Equal(key.PublicKey(), v.public) || key.Algorithm() != algorithm {
				t.Fatalf("vector %d: the loaded key differs", i)
			}
			if i < generatedKeys {
				generated := must(device.NewKeyFromSeed(algorithm, v.keySeed))
				if !key.Equal(generated) || !key.PublicKey().Equal(generated.Public()) {
					t.Fatalf("vector %d: the seed gave another key", i)
				}
			}
			if !bytes.Equal(must(key.SignSeeded(v.message, v.signSeed, v.nonce, v.format)), v.signature) {
				t.Fatalf("vector %d: another signature", i)
			}
			if err := device.Verify(v.public, v.message, v.signature); err != nil {
				t.Fatalf("vector %d: %v", i, err)
			}
			if !errors.Is(device.Verify(v.public, v.message[1:], v.signature), falconfpga.ErrInvalidSignature) {
				t.Fatalf("vector %d: valid for another message", i)
			}
			succeeds(t, key.Close())
		}
	})
}
