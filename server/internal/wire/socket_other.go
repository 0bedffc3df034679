//go:build !linux

package wire

import "syscall"

// hungUp sees the peer's close only if no unread bytes precede it.
func hungUp(fd int) bool {
	n, _, err := syscall.Recvfrom(fd, make([]byte, 1), syscall.MSG_PEEK)
	return err == nil && n == 0 || err == syscall.ECONNRESET
}
