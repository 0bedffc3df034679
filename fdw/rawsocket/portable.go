//go:build !linux || race

package rawsocket

import "syscall"

// Receive and Send are the usual calls, from which the race detector learns that a send comes before its receipt.
var Receive, Send = syscall.Read, syscall.Write
