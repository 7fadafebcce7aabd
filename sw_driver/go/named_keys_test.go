package falconfpga_test

import (
	"os"
	"syscall"
	"testing"
	"time"

	"falconfpga"
)

func TestAServersKeyIsAnOrdinarySigner(t *testing.T) {
	model, folder := must(falconfpga.Open("model", nil)), t.TempDir()
	defer model.Close()
	own := must(model.NewKeyFromSeed(falconfpga.SOLMAE512, message))
	succeeds(t, os.WriteFile(folder+"/web.key", own.Bytes(), 0o600))
	_, backend := startServer(t, "model", "--keys", folder)
	device := must(falconfpga.Open(backend, nil))
	defer device.Close()

	key := must(device.OpenKey("web"))
	succeeds(t, model.Verify(own.PublicKey(), message, must(key.Sign(nil, message, nil))))
	other := must(model.NewKeyFromSeed(falconfpga.Falcon512, message))
	if key.Algorithm() != falconfpga.SOLMAE512 || key.Bytes() != nil || !key.Equal(own) || key.Equal(other) {
		t.Errorf("%v is not the key in the folder, or gives its bytes", key)
	}
	fails(t, second(device.OpenKey("other")), falconfpga.ErrKey, "no key 'other'")
	fails(t, second(device.OpenKey("web\x00")), falconfpga.ErrArgument, "NUL")
	succeeds(t, key.Close())
	fails(t, second(key.Sign(nil, message, nil)), falconfpga.ErrClosed, "closed")
}

func TestWaitsForAServerThatHasGoneDoNotAddUp(t *testing.T) {
	server, backend := startServer(t, "model")
	device := must(falconfpga.Open(backend, &falconfpga.Options{Timeout: time.Second}))
	calls := waitingCalls(device, must(device.NewKeyFromSeed(falconfpga.Falcon512, message)))
	succeeds(t, server.Signal(syscall.SIGKILL))
	time.Sleep(100 * time.Millisecond)
	start := time.Now()
	inGoroutines(3000, calls, func(err error) { fails(t, err, falconfpga.ErrBackend, "") }).Wait()
	if elapsed := time.Since(start); elapsed > 20*time.Second { // one after another takes minutes
		t.Errorf("they took %v", elapsed)
	}
}
