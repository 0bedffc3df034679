package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
)

// watch makes I/O fail once ctx ends or the server has stalled, until stop is called.
func (c *conn) watch(ctx context.Context) (stop func()) {
	if limit := c.pool.StallTimeout; limit > 0 {
		_ = c.socket.SetDeadline(time.Now().Add(limit))
	}
	interrupted := make(chan struct{})
	unwatch := context.AfterFunc(ctx, func() {
		// A write cannot be resumed, so it gets time to finish.
		_ = c.socket.SetWriteDeadline(time.Now().Add(time.Second))
		_ = c.socket.SetReadDeadline(time.Now())
		close(interrupted)
	})
	return func() {
		if !unwatch() {
			<-interrupted
			_ = c.socket.SetDeadline(time.Time{})
		}
	}
}

// send ends the request and writes it.
func (c *conn) send(ctx context.Context) error {
	if c.lost != nil {
		return c.lost
	}
	defer c.watch(ctx)()
	return c.sendError(ctx, c.flush())
}

// exchange is send for a request whose answer is read next. It writes from inside a read of the socket, where the
// answer can be waited for without first trying, and failing, to read it.
func (c *conn) exchange(ctx context.Context) (err error) {
	if c.raw == nil || c.lost != nil || c.in.Buffered() > 0 {
		return c.send(ctx)
	}
	defer c.watch(ctx)()
	c.waitingSince.Store(int64(time.Since(processStart)))
	defer c.waitingSince.Store(0)
	sent := false
	waitErr := c.raw.Read(func(uintptr) (done bool) {
		if sent {
			return true
		}
		sent, err = true, c.flush()
		return err != nil
	})
	if !sent {
		err = c.flush()
	} else if err == nil && waitErr == nil {
		_, waitErr = c.in.Peek(1)
	}
	if err == nil && ctx.Err() == nil {
		err = waitErr
	}
	return c.sendError(ctx, err)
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
