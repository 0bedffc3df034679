// Package peer asks the operating system which account is at the other end of a connection.
package peer

import (
	"errors"
	"net"
	"os"
	"syscall"
)

// Conn is a TCP connection or a Unix socket.
type Conn interface {
	net.Conn
	syscall.Conn
}

// ErrUnknown means that the other end is on another machine, has closed its socket, or cannot be seen from here.
var ErrUnknown = errors.New("the client's account is not known")

// UID returns the account that opened the other end.
func UID(c Conn) (uid int, err error) {
	if remote, overTCP := c.RemoteAddr().(*net.TCPAddr); overTCP {
		return tcpOwner(remote.AddrPort(), c.LocalAddr().(*net.TCPAddr).AddrPort())
	}
	raw, err := c.SyscallConn()
	if err != nil {
		return 0, err
	}
	if failure := raw.Control(func(fd uintptr) { uid, err = unixPeer(int(fd)) }); failure != nil {
		return 0, failure
	}
	return uid, err
}

// IsOwner reports whether the other end is known to belong to the account that runs this process.
func IsOwner(c Conn) bool {
	uid, err := UID(c)
	return err == nil && uid == os.Geteuid()
}

// WorksOverTCP connects to a listener on this machine, and reports whether the system can tell who did.
func WorksOverTCP(listener *net.TCPAddr) bool {
	c, err := net.DialTCP("tcp", nil, listener)
	if err != nil {
		return false
	}
	defer func() { _ = c.Close() }() // nothing was sent
	uid, err := tcpOwner(c.LocalAddr().(*net.TCPAddr).AddrPort(), c.RemoteAddr().(*net.TCPAddr).AddrPort())
	return err == nil && uid == os.Geteuid()
}
