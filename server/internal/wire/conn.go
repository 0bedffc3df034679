package wire

import (
	"errors"
	"os"
	"sync/atomic"
	"time"

	"github.com/jackc/pgproto3/v2"

	"github.com/tributarydb/tributary/exec/engine"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// farewellTimeout is how long a client that is being disconnected has to take what it was sent.
const farewellTimeout = time.Second

var (
	errClientLost  = fatal(pgerr.ConnectionFailure, "connection to client lost")
	errIdleTooLong = fatal(pgerr.IdleInTransactionSessionTimeout, "terminating connection due to idle-in-transaction timeout")
	// errFinished ends a connection without a word.
	errFinished = errors.New("the client has finished")
)

func fatal(code pgerr.Code, format string, args ...any) *pgerr.Error {
	return pgerr.New(code, format, args...).WithSeverity(pgerr.SeverityFatal)
}

// conn is one client's connection, and the engine.Client of its session.
type conn struct {
	server  *Server
	socket  socket
	in      input
	out     output
	session *engine.Session
	link    engine.Link

	// interruptible is the session as other goroutines see it.
	interruptible atomic.Pointer[engine.Session]
	// hangup is the first reason given for ending the connection.
	hangup atomic.Pointer[pgerr.Error]
	seen   sighting

	// late is the error for missing the read deadline, and nil while there is none.
	late *pgerr.Error
	// skipping is set from an error in the extended protocol until Sync.
	skipping bool

	requests requests
	replies  replies
}

func newConn(s *Server, client stream) (*conn, error) {
	raw, err := client.SyscallConn()
	if err != nil {
		return nil, err
	}
	c := &conn{server: s, socket: socket{stream: client, raw: raw}}
	c.in.read, c.in.reserve, c.out.socket = c.read, c.reserve, &c.socket
	return c, nil
}

func (c *conn) run() {
	c.socket.open()
	defer c.socket.close()
	err := func() error {
		// First, so that a client that hears the end finds its locks and its place free. Deferred, in case an extension calls runtime.Goexit.
		defer func() {
			if c.session != nil {
				_ = pgerr.Contain(func() error { c.session.Close(); return nil })
			}
		}()
		return pgerr.Contain(c.converse)
	}()
	_ = c.socket.stream.SetWriteDeadline(time.Now().Add(farewellTimeout))
	if err != errFinished {
		c.send(errorResponse(pgerr.From(err).WithSeverity(pgerr.SeverityFatal)))
	}
	_ = c.out.flush()
}

// converse returns why the connection has to end.
func (c *conn) converse() error {
	err := c.startUp()
	for err == nil {
		err = c.serveMessage()
	}
	return err
}

// Hangup implements engine.Client.
func (c *conn) Hangup(reason *pgerr.Error) {
	if !c.hangup.CompareAndSwap(nil, reason) {
		return
	}
	if session := c.interruptible.Load(); session != nil {
		session.Interrupt(reason)
	}
	now := time.Now()
	// These fail only if the connection is closed already.
	_ = c.socket.stream.SetReadDeadline(now)
	_ = c.socket.stream.SetWriteDeadline(now.Add(farewellTimeout))
}

// read is the only place where the client is waited for, so it first sends what the client may be waiting for.
// Whatever makes it fail is a reason to hang up.
func (c *conn) read(p []byte) (n int, err error) {
	// Checked after any change of deadline, which may have undone Hangup's.
	if err = c.out.flush(); err == nil && c.hangup.Load() == nil {
		if c.out.cipher != nil {
			n, err = c.out.cipher.tls.Read(p)
		} else {
			n, err = c.socket.read(p)
		}
		if n > 0 {
			return n, nil
		}
	}
	if c.late != nil && errors.Is(err, os.ErrDeadlineExceeded) {
		c.Hangup(c.late)
	}
	c.Hangup(errClientLost)
	return 0, c.hangup.Load()
}

// Awaited reports whether the connection is waiting for its client, to send or to take. Any goroutine may ask.
func (c *conn) Awaited() bool { return c.socket.turn.Load()%2 == 1 || c.socket.behind.Load() }

// reserve comes before a large buffer is made.
func (c *conn) reserve(bytes int64) error {
	if c.session == nil { // no large message is accepted yet
		return nil
	}
	return c.session.Reserve(bytes)
}

// expectWithin ends the connection with late unless stopExpecting is called in time.
func (c *conn) expectWithin(limit time.Duration, late *pgerr.Error) {
	c.late = late
	_ = c.socket.stream.SetReadDeadline(time.Now().Add(limit))
}

func (c *conn) stopExpecting() {
	if c.late != nil {
		c.late = nil
		_ = c.socket.stream.SetReadDeadline(time.Time{})
	}
}

// serveMessage handles one message. An error ends the connection.
func (c *conn) serveMessage() error {
	kind, body, err := c.receive()
	_, refused := err.(refusal)
	switch {
	case err != nil && !refused:
		return err
	case kind == msgTerminate:
		return errFinished
	case c.skipping && kind != msgSync:
		return nil
	}
	endsExchange := kind == msgQuery || kind == msgSync || kind == msgFunctionCall
	switch {
	case !refused:
		err = c.dispatch(kind, body)
	case kind == msgCopyData: // of a COPY that has failed already
		err = nil
	default:
		err = c.session.Fail(err)
	}
	if err != nil {
		if reason := c.hangup.Load(); reason != nil {
			return reason
		}
		failure := pgerr.From(err)
		if failure.Severity == pgerr.SeverityFatal {
			return failure
		}
		c.send(errorResponse(failure))
	}
	c.skipping = err != nil && !endsExchange
	if endsExchange {
		c.ready()
	}
	return nil
}

func (c *conn) dispatch(kind byte, body []byte) error {
	switch kind {
	case msgQuery:
		if err := decode(&c.requests.query, body); err != nil {
			return err
		}
		text := c.requests.query.String
		c.requests.query.String = "" // it may be large
		return c.session.Query(text)
	case msgParse:
		return c.parse(body)
	case msgBind:
		return c.bind(body)
	case msgDescribe:
		return c.describe(body)
	case msgExecute:
		return c.execute(body)
	case msgClose:
		return c.closeObject(body)
	case msgSync:
		if err := decode(&pgproto3.Sync{}, body); err != nil {
			return err
		}
		return c.session.Sync()
	case msgFlush:
		if err := decode(&pgproto3.Flush{}, body); err != nil {
			return err
		}
		return c.out.flush()
	case msgFunctionCall:
		return c.functionCall(body)
	}
	return nil // the rest of a COPY that has failed
}

func (c *conn) ready() {
	status, idleLimit := c.session.Ready()
	c.replies.ready.TxStatus = byte(status)
	c.send(&c.replies.ready)
	if idleLimit > 0 {
		c.expectWithin(idleLimit, errIdleTooLong)
	}
}
