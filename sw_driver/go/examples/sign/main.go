// Sign signs a file of any length with a private key, and writes the signature to standard output.
package main

import (
	"fmt"
	"io"
	"os"

	"falconfpga"
	"falconfpga/keyfile"
)

func sign(backend, keyPath, messagePath string) error {
	device, err := falconfpga.Open(backend, nil)
	if err != nil {
		return err
	}
	defer device.Close()
	key, format, err := keyfile.Load(device, keyPath, nil)
	if err != nil {
		return err
	}
	defer key.Close()
	message, err := os.Open(messagePath)
	if err != nil {
		return err
	}
	defer message.Close()

	stream, err := key.NewSignStream(format)
	if err != nil {
		return err
	}
	defer stream.Close()
	if _, err := io.Copy(stream, message); err != nil {
		return err
	}
	signature, err := stream.Sign()
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(signature)
	return err
}

func main() {
	if len(os.Args) != 4 {
		fmt.Fprintln(os.Stderr, "usage: sign-go BACKEND KEYFILE MESSAGEFILE")
		os.Exit(2)
	}
	if err := sign(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		fmt.Fprintln(os.Stderr, "sign-go:", err)
		os.Exit(1)
	}
}
