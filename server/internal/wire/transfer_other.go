//go:build !linux || race

package wire

import "syscall"

// The race detector learns from these that a send comes before its receipt.
var receiveNow, sendNow = syscall.Read, syscall.Write
