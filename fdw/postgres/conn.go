package postgres

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/threshold"
)

var readBufferSize = threshold.Of(64<<10, 64)

const (
	headerSize     = 5
	maxMessageSize = 1<<30 + headerSize

	// drainGrace is how long an unwanted result may take to end by itself, which is cheaper than a cancel request.
	drainGrace = 2 * time.Millisecond
	// cancelInterval is the wait before a cancel request is repeated: one that overtakes its query is ignored.
	cancelInterval = 200 * time.Millisecond
	// stopTimeout is how long a server gets to stop or roll back, before its connection is closed instead.
	stopTimeout = 5 * time.Second
)

// The backend messages that receive returns.
const (
	commandComplete = 'C'
	dataRow         = 'D'
	rowDescription  = 'T'
	readyForQuery   = 'Z'
)

// noData is what receive returns for a row that is not the caller's.
var noData = []byte{'n', 0, 0, 0, 4}

// conn is a connection, used by one goroutine at a time. It has at most one request under way: messages up to a Sync.
// It reads messages itself, because pgconn cannot tell whether the next row has arrived, nor resume an interrupted read.
type conn struct {
	pool   *pool
	pg     *pgconn.PgConn // for cancel requests, and the settings reported at the start
	socket net.Conn
	opened time.Time
	raw    syscall.RawConn // nil under TLS
	stream stream
	in     *bufio.Reader
	out    *pgproto3.Frontend
	// The method values are made once, as each would cost every request an allocation.
	onInterrupt func()
	onReady     func(fd uintptr) bool
	interrupted chan struct{}
	// sent is set once an exchange has written its request. exchangeErr is its failure to, or to read the answer.
	sent        bool
	exchangeErr error
	// large collects a message that in cannot hold.
	large []byte
	statementCache
	backend
	// settled is set once its server is known to lack no commit, and standby if that was one when last asked.
	settled, standby bool
	// intact has the tables that its transaction has locked, and found not to have been rewritten since its snapshot.
	intact []string
	// zoned is set if its transaction may have another time zone than UTC.
	zoned bool
	// portals counts those that it has named.
	portals int

	// client is whom it works for, and waitingSince when it began to wait for the server, or 0. The deadlock check reads them.
	client       atomic.Pointer[client]
	waitingSince atomic.Int64

	reused bool // it has been idle in the pool, and not answered since
	busy   bool // ReadyForQuery is still to come
	status byte // of the transaction, as of the last ReadyForQuery
	// controls counts the transaction commands at the start of the request that are not yet acknowledged.
	controls int
	// onlyBegins is set if they are one BEGIN, which a cancel request may hit, and so is not acknowledged ahead of the rest.
	onlyBegins bool
	tag        string       // of the request's last statement
	failure    *pgerr.Error // of the request
	lost       error        // why it is closed
	// resolving is set during the second phase of a commit.
	resolving bool
	// unreplicated is set when the server warns that it has stopped waiting for a synchronous standby.
	unreplicated bool
	// onTag, if set, is told the tag of each of the request's statements. onRow is shown their DataRow messages.
	onTag func(tag string)
	onRow func(message []byte)
}

func newConn(p *pool, pg *pgconn.PgConn) *conn {
	socket := pg.Conn()
	c := &conn{
		pool:   p,
		pg:     pg,
		socket: socket,
		opened: time.Now(),
		status: 'I',
		stream: stream{socket: socket, fd: noDescriptor},
		// It has room for the one notice that a watch can give.
		interrupted: make(chan struct{}, 1),
	}
	c.in, c.out = bufio.NewReaderSize(&c.stream, readBufferSize), pgproto3.NewFrontend(nil, &c.stream)
	c.onInterrupt, c.onReady = c.interrupt, c.step
	if tcp, ok := socket.(*net.TCPConn); ok {
		c.raw, _ = tcp.SyscallConn() // it can do without
	}
	return c
}

// close says goodbye if the server is listening.
func (c *conn) close() {
	if c.lost == nil && !c.busy {
		c.out.Send(&pgproto3.Terminate{})
		_ = c.socket.SetWriteDeadline(time.Now().Add(cancelInterval))
		_ = c.out.Flush()
	}
	_ = c.lose(net.ErrClosed)
}

// lose closes the connection, and returns the error that says why.
func (c *conn) lose(cause error) error {
	if c.lost != nil {
		return c.lost
	}
	_ = c.socket.Close()
	code := pgerr.ConnectionFailure
	if remote, ok := errors.AsType[*pgerr.Error](cause); ok {
		code = remote.Code
	} else if errors.Is(cause, io.EOF) {
		cause = errors.New("it closed the connection unexpectedly")
	} else if errors.Is(cause, os.ErrDeadlineExceeded) {
		cause, c.reused = errors.New("it did not answer in time"), false
		if !c.resolving {
			c.pool.wrapper.background.Go(c.cancelQuery) // a query that waits would not notice that the socket is closed
		}
	}
	c.busy, c.lost = false, pgerr.New(code, `connection to server "%s" was lost: %v`, c.pool.Name, cause)
	return c.lost
}

func (c *conn) cancelQuery() {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	_ = c.pg.CancelRequest(ctx)
}

// contain closes the connection if work panics, as its place in the protocol is then unknown.
func (c *conn) contain(work func()) {
	if err := pgerr.Contain(func() error { work(); return nil }); err != nil {
		_ = c.lose(err)
	}
}

// diedIdle reports whether the connection ended before the request, which can then be tried on another.
func (c *conn) diedIdle() bool { return c.lost != nil && c.reused }

func messageSize(header []byte) int { return 1 + int(binary.BigEndian.Uint32(header[1:])) }

// read returns the next message, which lasts until the next read. After a timeout it may be called again.
func (c *conn) read() ([]byte, error) {
	if c.large == nil {
		header, err := c.in.Peek(headerSize)
		if err != nil {
			return nil, err
		}
		size := messageSize(header)
		if size < headerSize || size > maxMessageSize {
			return nil, errMalformed
		}
		if size <= readBufferSize {
			message, err := c.in.Peek(size)
			if err == nil {
				_, err = c.in.Discard(size)
			}
			return message, err
		}
		c.large = slices.Clone(header)
		_, _ = c.in.Discard(headerSize)
	}
	for size := messageSize(c.large); len(c.large) < size; {
		c.large = slices.Grow(c.large, min(size-len(c.large), readBufferSize))
		n, err := c.in.Read(c.large[len(c.large):min(size, cap(c.large))])
		c.large = c.large[:len(c.large)+n]
		if err != nil {
			return nil, err
		}
	}
	message := c.large
	c.large = nil
	return message, nil
}

var errMalformed = pgerr.New(pgerr.ProtocolViolation, "it sent a malformed message")

// buffered returns the bytes that have arrived and are not yet read.
func (c *conn) buffered() []byte {
	data, _ := c.in.Peek(c.in.Buffered())
	return data
}

func startsWithMessage(data []byte) bool {
	return len(data) >= headerSize && messageSize(data) >= headerSize && messageSize(data) <= len(data)
}

// receive reads one message, and notes what it says of the request. Its error is ctx's, or that of a lost connection.
func (c *conn) receive(ctx context.Context) ([]byte, error) {
	if c.lost != nil {
		return nil, c.lost
	}
	if !startsWithMessage(c.buffered()) {
		c.waitingSince.Store(int64(time.Since(processStart)))
		defer c.waitingSince.Store(0)
		defer c.unwatch(c.watch(ctx))
	}
	message, err := c.read()
	if errors.Is(err, os.ErrDeadlineExceeded) && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, c.lose(err)
	}
	switch body := message[headerSize:]; message[0] {
	case 'N':
		var notice pgproto3.NoticeResponse
		// The warning has no SQLSTATE of its own, and its message may be translated.
		c.unreplicated = c.unreplicated || notice.Decode(body) == nil && notice.Routine == "SyncRepWaitForLSN"
		return message, nil
	case 'S', 'A': // settings and notifications
		return message, nil
	case 'E':
		return message, c.noteError(body)
	case commandComplete:
		if c.controls > 0 {
			c.controls--
		} else if len(body) > 0 {
			if c.tag = string(body[:len(body)-1]); c.onTag != nil {
				c.onTag(c.tag)
			}
		}
	case readyForQuery:
		if len(body) != 1 {
			return nil, c.lose(errMalformed)
		}
		c.busy, c.status, c.onlyBegins, c.onTag, c.onRow = false, body[0], false, nil, nil
		c.zoned = c.zoned && c.status != 'I'
		c.settle(c.failure)
		if c.status == 'I' && c.pooled() {
			c.pid.Store(0)
		}
	case dataRow:
		if c.controls > 0 {
			return noData, c.noteProcess(body)
		} else if c.onRow != nil {
			c.onRow(message)
		}
	case '1', '2', '3', 'n', 't', 'G', rowDescription:
	default:
		return nil, c.lose(errMalformed)
	}
	c.reused = false
	return message, nil
}

func (c *conn) noteError(body []byte) error {
	var m pgproto3.ErrorResponse
	if m.Decode(body) != nil || len(m.Code) != 5 {
		return c.lose(errMalformed)
	}
	e := pgerr.New(pgerr.Code(m.Code), "%s", m.Message).WithObject(m.SchemaName, m.TableName, m.ColumnName, m.ConstraintName)
	e.Detail, e.Hint, e.Where = m.Detail, m.Hint, m.Where
	// After a failed transaction command we no longer know what the transaction holds.
	if m.SeverityUnlocalized == "FATAL" || m.SeverityUnlocalized == "PANIC" || m.Severity == "FATAL" || c.controls > 0 {
		return c.lose(e)
	}
	if c.reused, c.failure = false, e; c.speaksForUs(e) {
		e.Where = ""
	} else {
		c.failure = e.WithWhere(`foreign server "%s"`, c.pool.Name)
	}
	return nil
}

// speaksForUs reports whether an error is about a distributed table's data, and so the same as a local table would give.
func (c *conn) speaksForUs(e *pgerr.Error) bool {
	return c.pool.HoldsShards && (e.Code[:2] == "22" || e.Code[:2] == "23")
}

// outcome is the error of a request that has ended.
func (c *conn) outcome() error {
	if c.lost == nil && c.failure != nil {
		return c.failure
	}
	return c.lost
}

// finish reads the rest of the reply, and returns the request's error.
func (c *conn) finish(ctx context.Context) error {
	for c.busy {
		message, err := c.receive(ctx)
		if err != nil {
			return err
		}
		if message[0] == dataRow && ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return c.outcome()
}

// roundTrip sends the request and waits for its end.
func (c *conn) roundTrip(ctx context.Context) error {
	if err := c.exchange(ctx); err != nil {
		return err
	}
	return c.finish(ctx)
}

// appendRows waits for a DataRow, and appends it to dst with all that have arrived behind it.
// It appends none only at the end of the reply, which it also reads if that has arrived.
func (c *conn) appendRows(ctx context.Context, dst []byte) ([]byte, error) {
	for c.busy {
		data, size := c.buffered(), 0
		for startsWithMessage(data[size:]) && data[size] == dataRow && c.large == nil && c.controls == 0 {
			size += messageSize(data[size:])
		}
		dst = append(dst, data[:size]...)
		_, _ = c.in.Discard(size)
		if len(dst) > 0 && !startsWithMessage(data[size:]) {
			break
		}
		message, err := c.receive(ctx)
		if err != nil {
			return dst, err
		}
		if message[0] == dataRow {
			dst = append(dst, message...)
		}
	}
	return dst, nil
}

func (c *conn) finishWithin(limit time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	_ = c.finish(ctx)
}

// stop ends the request under way, by a cancel request or else by closing the connection.
func (c *conn) stop() {
	if !c.busy {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	for c.finishWithin(drainGrace); c.busy; c.finishWithin(cancelInterval) {
		err := ctx.Err()
		if err == nil && (c.controls == 0 || c.onlyBegins) {
			// It returns once the server has acted on it, or else when ctx ends.
			err = errors.Join(c.pg.CancelRequest(ctx), ctx.Err())
		}
		if err != nil {
			_ = c.lose(errors.New("its query could not be canceled"))
		}
	}
}

// rollBack stops the request under way, and runs commands that undo the transaction's work, or else closes the connection.
func (c *conn) rollBack(commands ...string) {
	c.stop()
	c.intact = nil // its locks may go
	if c.lost != nil || c.status == 'I' {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	c.control(commands)
	if err := c.roundTrip(ctx); err != nil {
		_ = c.lose(err)
	}
}

// converse sends the request, and passes the rest of its answer to handle, from after the transaction commands.
func (c *conn) converse(ctx context.Context, handle func(kind byte, body []byte) error) error {
	err := c.exchange(ctx)
	for err == nil && c.busy {
		var message []byte
		controlling := c.controls > 0
		if message, err = c.receive(ctx); err == nil && !controlling {
			err = handle(message[0], message[headerSize:])
		}
	}
	if err != nil {
		return err
	}
	return c.outcome()
}
