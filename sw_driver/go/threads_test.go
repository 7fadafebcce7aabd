package falconfpga_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"runtime/pprof"
	"sync"
	"syscall"
	"testing"
	"time"

	"falconfpga"
)

// startServer runs the checkout's server, and gives its process and its backend.
func startServer(t *testing.T, backend string, options ...string) (*os.Process, string) {
	folder := must(os.MkdirTemp("", "falcon-"))
	server := exec.Command("../../build/bin/falcon-fpga-server", "--backend", backend, "--socket", folder+"/s")
	server.Args = append(server.Args, options...)
	log := must(server.StderrPipe())
	must(0, server.Start())
	t.Cleanup(func() {
		succeeds(t, server.Process.Kill())
		_ = server.Wait()
		succeeds(t, os.RemoveAll(folder))
	})
	must(bufio.NewReader(log).ReadString('\n'))
	return server.Process, "server:socket=" + folder + "/s"
}

// Goroutines take turns at every kind of call that waits.
func waitingCalls(device *falconfpga.Device, key *falconfpga.PrivateKey) []func() error {
	public, signature := key.PublicKey(), must(key.Sign(nil, message, nil))
	encoded := key.Bytes()
	return []func() error{
		func() error { return second(key.Sign(nil, message, nil)) },
		func() error { return device.Verify(public, message, signature) },
		func() error {
			requests := []falconfpga.SignRequest{{Key: key}, {Key: key, Message: message}}
			return second(device.SignBatch(context.Background(), requests))
		},
		func() error { return second(device.Info()) },
		func() error {
			loaded, err := device.LoadKey(encoded)
			if err != nil {
				return err
			}
			return loaded.Close()
		},
		func() error {
			stream, err := key.NewSignStream(falconfpga.Padded)
			if err != nil {
				return err
			}
			return second(stream.Sign())
		},
	}
}

func inGoroutines(count int, calls []func() error, judge func(error)) *sync.WaitGroup {
	var group sync.WaitGroup
	for i := range count {
		group.Add(1)
		go func() {
			defer group.Done()
			judge(calls[i%len(calls)]())
		}()
	}
	return &group
}

func TestTenThousandWaitingGoroutinesNeedFewThreads(t *testing.T) {
	server, backend := startServer(t, "rtl:library=../../build/sim/libfalcon_sim_paced.so")
	device := must(falconfpga.Open(backend, &falconfpga.Options{Timeout: time.Minute}))
	encoded := make([]byte, falconfpga.PrivateKeySize512)
	encoded[0] = 0x59
	calls := waitingCalls(device, must(device.LoadKey(encoded)))[:5] // streams have a limit of their own
	before := pprof.Lookup("threadcreate").Count()
	succeeds(t, server.Signal(syscall.SIGSTOP))
	group := inGoroutines(10_000, calls, func(err error) { succeeds(t, err) })
	time.Sleep(time.Second)
	succeeds(t, server.Signal(syscall.SIGCONT))
	group.Wait()
	if threads := pprof.Lookup("threadcreate").Count() - before; threads > 64+runtime.GOMAXPROCS(0) {
		t.Errorf("they took %d threads", threads)
	}
	var report struct{ Counts struct{ Signatures int } }
	succeeds(t, json.Unmarshal(must(device.ServerReport()), &report))
	if report.Counts.Signatures != 1+3*2000 {
		t.Errorf("%d signatures", report.Counts.Signatures)
	}
	succeeds(t, device.Close())
}

func TestTimeoutsDoNotAddUpBehindTheBoundOnThreads(t *testing.T) {
	server, backend := startServer(t, "model")
	device := must(falconfpga.Open(backend, &falconfpga.Options{Timeout: time.Second}))
	calls := waitingCalls(device, must(device.NewKeyFromSeed(falconfpga.Falcon512, message)))
	unloaded := must(device.NewKeyFromSeed(falconfpga.Falcon512, []byte("seed")))
	calls = append(calls, func() error { return second(unloaded.Sign(nil, message, nil)) })
	succeeds(t, server.Signal(syscall.SIGSTOP))
	time.Sleep(100 * time.Millisecond)
	start := time.Now()
	inGoroutines(3000, calls, func(err error) { fails(t, err, falconfpga.ErrTimeout, "") }).Wait()
	if elapsed := time.Since(start); elapsed > 20*time.Second { // one after another takes minutes
		t.Errorf("they took %v", elapsed)
	}
}

func TestQueuedCallsGetTheirOwnResultsAndEndOnClose(t *testing.T) {
	device, key := openWithKey(t)
	inGoroutines(200, []func() error{func() error {
		own := []byte(time.Now().String())
		signature := must(key.Sign(nil, own, nil))
		fails(t, device.Verify(key.PublicKey(), message, signature), falconfpga.ErrInvalidSignature, "not match")
		return device.Verify(key.PublicKey(), own, signature)
	}}, func(err error) { succeeds(t, err) }).Wait()

	group := inGoroutines(2000, waitingCalls(device, key), func(err error) {
		if err != nil && !errors.Is(err, falconfpga.ErrClosed) {
			t.Error(err)
		}
	})
	succeeds(t, device.Close())
	group.Wait()
}
