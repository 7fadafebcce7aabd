package falconfpga

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// The kernel's flags for the mapping that holds an address; none if there is none.
func flagsAt(t *testing.T, address uintptr) []string {
	mappings, err := os.ReadFile("/proc/self/smaps")
	check(t, err)
	isInside := false
	for _, line := range strings.Split(string(mappings), "\n") {
		var start, end uintptr
		if _, err := fmt.Sscanf(line, "%x-%x ", &start, &end); err == nil {
			isInside = start <= address && address < end
		}
		if isInside && strings.HasPrefix(line, "VmFlags:") {
			return strings.Fields(line)
		}
	}
	return nil
}

// What is at an address now, even if nothing is mapped there.
func memoryAt(t *testing.T, address uintptr) []byte {
	memory, err := os.Open("/proc/self/mem")
	check(t, err)
	defer memory.Close()
	found := make([]byte, PrivateKeySize512)
	length, _ := memory.ReadAt(found, int64(address))
	return found[:length]
}

func newKey(t *testing.T) (key *PrivateKey, encoded []byte, address uintptr) {
	device, err := Open("model", nil)
	check(t, err)
	t.Cleanup(func() { check(t, device.Close()) })
	_, key, err = device.GenerateKey(Falcon512, nil)
	check(t, err)
	encoded, address = key.Bytes(), uintptr(unsafe.Pointer(&key.secret.encoded[0]))
	if !bytes.Equal(memoryAt(t, address), encoded) {
		t.Fatal("the key is not where it should be")
	}
	runtime.KeepAlive(key)
	return key, encoded, address
}

func TestAKeyIsNotDumpedAndCloseWipesIt(t *testing.T) {
	key, encoded, address := newKey(t)
	if flags := flagsAt(t, address); !slices.Contains(flags, "dd") {
		t.Errorf("the key's memory has %v", flags)
	}
	check(t, key.Close())
	if bytes.Equal(memoryAt(t, address), encoded) || key.Bytes() != nil {
		t.Error("the key is still there")
	}
}

func TestTheCollectorWipesAKey(t *testing.T) {
	_, encoded, address := newKey(t)
	for deadline := time.Now().Add(time.Minute); bytes.Equal(memoryAt(t, address), encoded); runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatal("the key is still there")
		}
	}
}
