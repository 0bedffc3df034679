package wire

import "golang.org/x/sys/unix"

// hungUp sees the peer's close even behind unread bytes, such as a Terminate message.
func hungUp(fd int) bool {
	n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLRDHUP}}, 0)
	return err == nil && n > 0
}
