package postgres

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/connect"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

// A scan runs under a savepoint, so that it can be canceled, or fail, without aborting the remote transaction.
// One that locks rows must keep its locks, so it runs to its end unless its statement fails.
const (
	guardScan   = "SAVEPOINT scan"
	undoScan    = "ROLLBACK TO SAVEPOINT scan"
	releaseScan = "RELEASE SAVEPOINT scan"
)

// session is a transaction's share of one server: a remote transaction on a pinned connection, from first use.
type session struct {
	pool *pool
	txn  *txn.Txn
	role string // the local user that first used it

	// These belong to the goroutine of the client's connection.
	levels []level
	ended  bool
	// mayBePrepared is set once PREPARE TRANSACTION has been sent, unless the server has refused it.
	mayBePrepared bool

	// turn has an element while someone is using the fields below it.
	turn chan struct{}
	conn *conn
	// owed are the transaction commands that the next request starts with.
	owed []string
	// sent counts the commands of setup that the connection has had.
	sent int
	// quiet is set for a request that needs no early word of its BEGIN.
	quiet bool
	// failure is that of a write. It stands until a rollback.
	failure error
	// lockTimeout is the command that set it last, unknownTimeout if that may have been undone, or empty if there has been none.
	lockTimeout string

	rowIDs   rowIDs
	accesses accesses
	// imported is set if its snapshot is another transaction's.
	imported *sharedSnapshot

	mu sync.Mutex
	// portals has those that were bound and never run.
	portals []string
	// setup has the commands that the levels need before any other.
	setup   []string
	results []*result // that are open
	reader  *result   // that has the turn
	waiting int       // for the turn
}

// level stands for the writes and row locks since a local savepoint, or since the start of the transaction.
type level struct {
	since txn.Savepoint // the place in the transaction's log just before it began
	first uint32        // the command that began it
	// written has the last command that wrote each remote table.
	written map[string]uint32
	setup   int // where its commands start in the session's
	// keepsVersions is set once the server keeps the old versions of rows.
	keepsVersions bool
}

func findSession(t *txn.Txn, as connect.Login) *session {
	for _, remote := range t.Remotes() {
		if s, ok := remote.(*session); ok && s.pool.Login == as {
			return s
		}
	}
	return nil
}

func (w *wrapper) joinSession(statement *fdw.Statement, p *pool) *session {
	s := findSession(statement.Txn, p.Login)
	if s == nil {
		s = &session{pool: p, txn: statement.Txn, role: statement.User, turn: make(chan struct{}, 1)}
		s.txn.Join(s)
	}
	return s
}

// sessionToRead returns the session that a scan must use, or nil if any connection will do.
func (w *wrapper) sessionToRead(statement *fdw.Statement, p *pool, q *query) (*session, error) {
	if s := findSession(statement.Txn, p.Login); !q.Locks() && statement.Txn.Isolation == txn.ReadCommitted && (s == nil || !s.serves(statement)) {
		return nil, nil
	}
	s := w.joinSession(statement, p)
	for _, table := range q.tables {
		s.noteAccess(table.Qualified, reading)
	}
	if q.writes { // its statement reads nothing else
		s.noteWrite(statement.Command, q.written)
		return s, nil
	}
	for _, table := range q.tables {
		if s.writtenSince(statement.Command, table.Qualified) {
			return nil, pgerr.Unsupported(`starting to read foreign table "%s" after a write that the statement must not see`, table.LocalName)
		}
	}
	if q.Locks() {
		s.enterLevel(statement.Command)
	}
	if q.findsRows && !q.locks {
		s.keepVersions()
	}
	return s, nil
}

// serves reports whether a statement's scans use the pinned connection. Others cannot see the statement's own writes.
func (s *session) serves(statement *fdw.Statement) bool {
	return s.txn.Isolation != txn.ReadCommitted || len(s.levels) > 0 && s.levels[0].first < statement.Command
}

func (s *session) enroll(r *result) *result {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.results = append(s.results, r)
	return r
}

func (s *session) withdraw(r *result) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.results = without(s.results, r)
	if r.portal != "" && r.inherits {
		s.portals = append(s.portals, r.portal)
	}
}

func (s *session) openResults() []*result {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.results), func(r *result) bool { return r.dormant.Load() })
}

// takeTurn waits for the connection, and has the scan that holds it spool its rows. reader is nil for a write.
func (s *session) takeTurn(ctx context.Context, reader *result) (err error) {
	s.mu.Lock()
	s.waiting++
	if s.reader != nil {
		s.reader.spoolRest()
	}
	s.mu.Unlock()
	select {
	case s.turn <- struct{}{}:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting--
	if err == nil && reader != nil {
		s.reader = reader
		if s.waiting > 0 {
			reader.spoolRest()
		}
	}
	return err
}

func (s *session) endTurn() {
	s.mu.Lock()
	s.reader = nil
	s.mu.Unlock()
	<-s.turn
}

// awaitWrite waits for the answer to the last write. The caller has the turn.
func (s *session) awaitWrite(ctx context.Context) error {
	c := s.conn
	if c == nil || s.failure != nil {
		return s.failure
	}
	if !c.busy {
		return c.lost
	}
	err := c.finish(ctx)
	if !c.busy {
		s.failure = err
	}
	return err
}

// wait is awaitWrite for a caller that does not have the turn.
func (s *session) wait(ctx context.Context) error {
	if err := s.takeTurn(ctx, nil); err != nil {
		return err
	}
	defer s.endTurn()
	return s.awaitWrite(ctx)
}

// request starts a request with the commands that are owed, and then with more. The caller has the turn.
func (s *session) request(ctx context.Context, more ...string) (*conn, error) {
	if err := s.awaitWrite(ctx); err != nil {
		return nil, err
	}
	if s.conn == nil {
		if err := s.begin(ctx); err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	s.owed = append(s.owed, s.setup[s.sent:]...)
	s.sent = len(s.setup)
	for _, name := range s.portals {
		s.conn.out.SendClose(&pgproto3.Close{ObjectType: 'P', Name: name})
	}
	s.portals = nil
	s.mu.Unlock()
	s.followLockTimeout()
	s.conn.tidy()
	s.conn.onlyBegins = (s.reader != nil || s.quiet) && len(more) == 0 && isPlainBegin(s.owed)
	s.conn.control(append(s.owed, more...))
	s.owed = s.owed[:0]
	return s.conn, nil
}

const unknownTimeout = "?"

// followLockTimeout gives the remote transaction the client's lock_timeout. The caller has the turn.
func (s *session) followLockTimeout() {
	var limit time.Duration
	if s.reader != nil && s.reader.client.owner != nil { // its client may have gone on to other work
		limit = s.reader.client.lockTimeout
	} else {
		limit = s.txn.Owner().LockTimeout
	}
	if limit == 0 && s.lockTimeout == "" {
		return
	}
	if command := setLockTimeout(limit); command != s.lockTimeout {
		s.owed, s.lockTimeout = append(s.owed, command), command
	}
}

// begin pins a connection. Above READ COMMITTED it also takes the transaction's snapshot of the server.
func (s *session) begin(ctx context.Context) (err error) {
	if s.imported != nil {
		return s.beginImported(ctx)
	}
	level := s.txn.Isolation
	for retried := false; ; retried = true {
		if level != txn.ReadCommitted {
			if err := s.txn.Manager().SecondPhases().Await(ctx, []txn.Place{s.pool.place()}, txn.AnyChanges); err != nil {
				return err
			}
			s.accesses.before = s.txn.Manager().Now() // whatever had ended by now is delivered next
			if err := s.txn.Manager().CatchUp(ctx, s.pool.place()); err != nil {
				return err
			}
		}
		if s.conn, err = s.pool.pin(ctx, clientOf(s.txn)); err != nil {
			return err
		} else if level == txn.ReadCommitted {
			s.owed = s.conn.begin(level)
			return nil
		}
		s.txn.Cut().Taking(s.pool.place())
		s.conn.control(s.conn.begin(level))
		if err = s.takeSnapshot(ctx); err == nil {
			err = s.txn.Cut().Took(s.pool.place())
		}
		if err == nil {
			return nil
		}
		again := s.conn.diedIdle() && !retried
		s.release()
		if !again {
			return err
		}
	}
}

// release gives the connection up. If a transaction is open on it, that is rolled back.
func (s *session) release() {
	if s.conn != nil {
		s.pool.unpin(s.conn)
	}
	s.conn, s.owed, s.sent, s.failure, s.lockTimeout = nil, nil, 0, nil, ""
}

// lend implements lender.
func (s *session) lend(ctx context.Context, r *result) (*conn, error) {
	if err := r.catchUp(s.pool); err != nil {
		return nil, err
	}
	if err := s.takeTurn(ctx, r); err != nil {
		return nil, err
	}
	guard := []string{guardScan}
	if r.query.Locks() {
		guard, r.final = nil, s.conn != nil
	}
	c, err := s.request(ctx, guard...)
	if err != nil {
		s.endTurn()
	}
	return c, err
}

// takeBack implements lender.
func (s *session) takeBack(c *conn, r *result) {
	defer s.endTurn()
	if !r.query.Locks() {
		c.stop()
	}
	switch {
	case c.diedIdle():
		s.release()
	case r.query.Locks() && r.repeating:
		s.rollBack()
	case r.query.Locks():
		s.failure = c.outcome()
	case c.status == 'E':
		s.owed, c.intact = append(s.owed, undoScan, releaseScan), nil
	default:
		s.owed = append(s.owed, releaseScan)
	}
}

// seize ends every scan, and takes the turn.
func (s *session) seize() {
	results := s.openResults()
	for _, r := range results {
		r.abort(errClosed)
	}
	s.turn <- struct{}{}
}

// undo stops the request under way, and runs commands that roll back. The caller has the turn.
func (s *session) undo(commands ...string) {
	s.owed, s.failure = s.owed[:0], nil
	if s.lockTimeout != "" {
		s.lockTimeout = unknownTimeout
	}
	s.conn.rollBack(commands...)
}

func (s *session) rollBack() {
	if c := s.conn; c != nil && (c.busy || c.status != 'I') {
		s.undo("ROLLBACK")
	}
	s.release()
}
