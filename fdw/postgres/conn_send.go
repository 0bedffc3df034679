package postgres

import (
	"context"
	"errors"
	"io"
	"net"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/fdw/rawsocket"
)

// stream is a connection's socket. During an exchange it uses the descriptor itself, and a read then does not wait.
type stream struct {
	socket net.Conn
	fd     int
}

const noDescriptor = -1

func (s *stream) Read(p []byte) (int, error) {
	if s.fd == noDescriptor {
		return s.socket.Read(p)
	}
	n, err := rawsocket.Receive(s.fd, p)
	if n == 0 && err == nil {
		err = io.EOF
	}
	return max(n, 0), err
}

func (s *stream) Write(p []byte) (int, error) {
	n := 0
	if s.fd != noDescriptor {
		if n, _ = rawsocket.Send(s.fd, p); n == len(p) {
			return n, nil
		}
		n = max(n, 0)
	}
	more, err := s.socket.Write(p[n:])
	return n + more, err
}

// watch makes I/O fail once ctx ends or the server has stalled, until its result is passed to unwatch.
func (c *conn) watch(ctx context.Context) (stop func() bool) {
	if limit := c.pool.StallTimeout; limit > 0 {
		_ = c.socket.SetDeadline(time.Now().Add(limit))
	}
	return context.AfterFunc(ctx, c.onInterrupt)
}

func (c *conn) interrupt() {
	// A write cannot be resumed, so it gets time to finish.
	_ = c.socket.SetWriteDeadline(time.Now().Add(time.Second))
	_ = c.socket.SetReadDeadline(time.Now())
	c.interrupted <- struct{}{}
}

func (c *conn) unwatch(stop func() bool) {
	if !stop() {
		<-c.interrupted
		_ = c.socket.SetDeadline(time.Time{})
	}
}

// send ends the request and writes it.
func (c *conn) send(ctx context.Context) error {
	if c.lost != nil {
		return c.lost
	}
	defer c.unwatch(c.watch(ctx))
	return c.sendError(ctx, c.flush())
}

// exchange is send for a request whose answer is read next. It writes from inside a read of the socket, where the
// answer can be waited for without first trying, and failing, to read it.
func (c *conn) exchange(ctx context.Context) error {
	if c.raw == nil || c.lost != nil || c.in.Buffered() > 0 {
		return c.send(ctx)
	}
	defer c.unwatch(c.watch(ctx))
	c.waitingSince.Store(int64(time.Since(processStart)))
	defer c.waitingSince.Store(0)
	c.sent, c.exchangeErr = false, nil
	waitErr := c.raw.Read(c.onReady)
	err := c.exchangeErr
	if !c.sent {
		err = c.flush()
	}
	if err == nil && ctx.Err() == nil {
		err = waitErr
	}
	return c.sendError(ctx, err)
}

// step writes an exchange's request the first time that it is called, and later reads what has arrived.
func (c *conn) step(fd uintptr) (done bool) {
	c.stream.fd = int(fd)
	defer func() { c.stream.fd = noDescriptor }()
	if !c.sent {
		c.sent, c.exchangeErr = true, c.flush()
		return c.exchangeErr != nil
	}
	_, err := c.in.Peek(1)
	if errors.Is(err, syscall.EAGAIN) {
		return false
	} else if !errors.Is(err, syscall.EINTR) { // the next read tries again
		c.exchangeErr = err
	}
	return true
}

func (c *conn) flush() error {
	c.out.SendSync(&pgproto3.Sync{})
	c.busy, c.tag, c.failure = true, "", nil
	if by := c.client.Load(); by != nil && by.owner != nil {
		by.owner.Traffic.RoundTrips.Add(1)
	}
	return c.out.Flush()
}

func (c *conn) sendError(ctx context.Context, err error) error {
	if err != nil {
		_ = c.lose(err)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return c.lost
}
