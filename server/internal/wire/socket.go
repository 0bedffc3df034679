package wire

import (
	"io"
	"iter"
	"net"
	"sync/atomic"
	"syscall"

	"github.com/tributarydb/tributary/exec/engine"
	"github.com/tributarydb/tributary/fdw/rawsocket"
)

// stream is a TCP or a Unix connection.
type stream interface {
	net.Conn
	syscall.Conn
	CloseRead() error
}

// socket reads a connection with one system call for each request. net.Conn takes two: it forgets
// earlier readiness at each Read, so it has to try, and fail, before it may wait. Here a coroutine stays
// inside one RawConn.Read for the connection's life, where no readiness is lost and waiting can come first.
type socket struct {
	stream stream
	raw    syscall.RawConn
	// turn counts the starts and ends of waits, so it is odd while the client is waited for.
	turn atomic.Uint64
	// behind is set while a write waits for the client.
	behind atomic.Bool

	next    func() (uintptr, bool) // waits until the descriptor may be readable
	stop    func()
	fd      int   // valid while the coroutine runs
	err     error // why the coroutine ended
	drained bool  // the last read took all there was
}

func (s *socket) open() {
	s.next, s.stop = iter.Pull(func(yield func(uintptr) bool) {
		s.err = s.raw.Read(func(fd uintptr) (done bool) { return !yield(fd) })
	})
	fd, _ := s.next() // the first call does not wait
	s.fd = int(fd)
}

// read waits for at least one byte. A read deadline that passes ends reading for good.
func (s *socket) read(p []byte) (int, error) {
	for s.err == nil {
		if s.drained {
			s.turn.Add(1)
			_, ok := s.next()
			s.turn.Add(1)
			if !ok {
				break
			}
		}
		n, err := rawsocket.Receive(s.fd, p)
		s.drained = n < len(p) && err != syscall.EINTR
		switch {
		case n > 0:
			return n, nil
		case err == nil:
			return 0, io.EOF
		case err != syscall.EAGAIN && err != syscall.EINTR:
			return 0, err
		}
	}
	return 0, s.err
}

func (s *socket) close() {
	s.stop()
	_ = s.stream.Close() // there is no one left to tell
}

// write is for the connection's own goroutine. It waits only if the client is behind.
func (s *socket) write(p []byte) (err error) {
	if n, _ := rawsocket.Send(s.fd, p); n < len(p) {
		s.behind.Store(true)
		_, err = s.stream.Write(p[max(n, 0):])
		s.behind.Store(false)
	}
	return err
}

// tryWrite writes what fits without waiting. Errors are left for the next real write to find.
func (s *socket) tryWrite(p []byte) (n int) {
	_ = s.raw.Control(func(fd uintptr) { n, _ = syscall.Write(int(fd), p) })
	return max(n, 0)
}

// peerClosed reports, without waiting, whether the client will send no more.
func (s *socket) peerClosed() (closed bool) {
	return s.raw.Control(func(fd uintptr) { closed = hungUp(int(fd)) }) == nil && closed
}

// wakeIfPeerClosed covers the one event that read can miss: an end of file that
// came together with the last bytes raises no readiness of its own.
func (s *socket) wakeIfPeerClosed() {
	if s.peerClosed() {
		_ = s.stream.CloseRead() // fails only after a reset, which wakes the reader too
	}
}

// Link describes the connection, for pg_stat_activity and pg_stat_ssl. Other sessions call it.
func (c *conn) Link() engine.Link { return c.link }

// describeLink is called once start-up has settled whether TLS is used.
func (c *conn) describeLink() {
	client, _ := c.socket.stream.RemoteAddr().(*net.TCPAddr)
	server, _ := c.socket.stream.LocalAddr().(*net.TCPAddr)
	c.link = engine.Link{Client: client.AddrPort(), Server: server.AddrPort()}
	if c.out.cipher != nil {
		state := c.out.cipher.tls.ConnectionState()
		c.link.TLSVersion, c.link.CipherSuite = state.Version, state.CipherSuite
	}
}
