// Hostcost sign|verify|sign-each|verify-each JOBS OPEN_KEYS KEYS_IN_BATCH makes that many requests
// of the paced design at $FALCON_FPGA_BACKEND, in one batch or one at a time, for callgrind to count.
package main

import (
	"context"
	"log"
	"os"
	"runtime"
	"strconv"

	"falconfpga"
)

// Requests take turns among this many inputs, so that none is the same as the one before.
const inputs = 64

// The counts start here, that of system calls at this one. The runtime's start varies by more than a
// short batch costs.
//
//go:noinline
func beginCounting() { os.Getppid() }

// The requests are the program's own data, so a collection that making them has started ends first.
// Any that the batch itself starts is counted.
func prepared[T any](count int, request func(int) T) []T {
	requests := make([]T, count)
	for i := range requests {
		requests[i] = request(i)
	}
	runtime.GC()
	beginCounting()
	return requests
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: hostcost OPERATION JOBS OPEN_KEYS KEYS_IN_BATCH")
	}
	jobs, keysInBatch := must(strconv.Atoi(os.Args[2])), must(strconv.Atoi(os.Args[4]))
	device := must(falconfpga.Open("", nil))
	keys := make([]*falconfpga.PrivateKey, must(strconv.Atoi(os.Args[3])))
	for i := range keys {
		encoded := make([]byte, falconfpga.PrivateKeySize512)
		encoded[0], encoded[1], encoded[2] = 0x59, byte(i), byte(i>>8)
		keys[i] = must(device.LoadKey(encoded))
	}
	public := keys[0].PublicKey()
	var messages, signatures [inputs][]byte
	for i := range inputs {
		messages[i] = make([]byte, 50)
		signatures[i] = must(keys[0].Sign(nil, messages[i], falconfpga.Padded))
	}
	switch os.Args[1] {
	case "sign":
		must(device.SignBatch(context.Background(), prepared(jobs, func(i int) falconfpga.SignRequest {
			return falconfpga.SignRequest{Key: keys[i%keysInBatch], Message: messages[i%inputs], Format: falconfpga.Padded}
		})))
	case "verify":
		must(device.VerifyBatch(context.Background(), prepared(jobs, func(i int) falconfpga.VerifyRequest {
			return falconfpga.VerifyRequest{Key: public, Message: messages[i%inputs], Signature: signatures[i%inputs]}
		})))
	case "sign-each":
		for i := range jobs {
			must(keys[i%keysInBatch].Sign(nil, messages[i%inputs], falconfpga.Padded))
		}
	case "verify-each":
		for i := range jobs {
			must(0, device.Verify(public, messages[i%inputs], signatures[i%inputs]))
		}
	default:
		log.Fatal("unknown operation")
	}
	runtime.KeepAlive(keys)
}
