package postgres

import (
	"context"
	"slices"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/txn"
)

// Participant implements txn.Remote.
func (s *session) Participant() txn.Participant {
	return txn.Participant{Server: uint32(s.pool.Server), Mapping: uint32(s.pool.Mapping), User: s.role}
}

// Wrote implements txn.Remote.
func (s *session) Wrote() bool {
	// A serializable transaction can fail as it commits, which must come before the decision.
	return slices.ContainsFunc(s.levels, func(l level) bool { return l.written != nil || s.txn.Isolation == txn.Serializable })
}

// Locked implements txn.Remote.
func (s *session) Locked() bool { return len(s.levels) > 0 }

// Confirm implements txn.Remote.
func (s *session) Confirm(ctx context.Context) error {
	s.seize()
	defer s.endTurn()
	if s.conn == nil {
		return nil
	}
	c, err := s.request(ctx)
	if err != nil {
		return err
	}
	c.command("SET CONSTRAINTS ALL IMMEDIATE")
	return c.roundTrip(ctx)
}

// Commit implements txn.Remote.
func (s *session) Commit(ctx context.Context) error {
	defer s.Rollback()
	unknown, err := s.conclude(ctx, "COMMIT", "")
	if unknown && s.Wrote() {
		return s.errUnknown(err)
	}
	return err
}

func (s *session) errUnknown(cause error) error {
	return pgerr.New(pgerr.TransactionResolutionUnknown, `it is not known whether the transaction committed on server "%s"`, s.pool.Name).
		WithDetail("%v", cause)
}

// Prepare implements txn.Remote.
func (s *session) Prepare(ctx context.Context, id string) error {
	if s.conn != nil {
		s.conn.client.Store(s.conn.client.Load().preparing(id))
	}
	unknown, err := s.conclude(ctx, "PREPARE TRANSACTION", " "+quote.QuoteLiteral(id))
	s.mayBePrepared = unknown || err == nil
	if pgerr.Is(err, pgerr.ObjectNotInPrerequisiteState) && s.preparingIsOff(ctx) {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `could not prepare transaction on server "%s"`, s.pool.Name).
			WithDetail("The transaction wrote in several places, and this server has two-phase commit turned off.").
			WithHint("Raise max_prepared_transactions on that server and restart it.")
	}
	return err
}

// System implements txn.Remote.
func (s *session) System() string { return s.conn.system }

// preparingIsOff asks, since a deferred trigger can raise the same SQLSTATE, and messages may be translated.
func (s *session) preparingIsOff(ctx context.Context) bool {
	if s.conn == nil || s.conn.status != 'I' {
		return false
	}
	values, err := s.conn.column(ctx, "SHOW max_prepared_transactions")
	return err == nil && len(values) == 1 && values[0] == "0"
}

// Resolve implements txn.Remote.
func (s *session) Resolve(ctx context.Context, id string, commit bool) error {
	defer s.Rollback()
	if !s.mayBePrepared {
		return nil
	}
	if s.conn.status != 'I' {
		s.conn.control([]string{"ROLLBACK"})
	}
	return s.conn.resolve(ctx, []string{id}, commit)[0]
}

// conclude ends the remote transaction by a command whose name is also its tag.
// unknown is set with an error after which the command may have taken effect even so.
func (s *session) conclude(ctx context.Context, name, argument string) (unknown bool, err error) {
	s.seize()
	defer s.endTurn()
	s.ended = true
	if s.conn == nil && s.Wrote() {
		return false, s.errRolledBack()
	} else if s.conn == nil {
		return false, nil
	}
	c, err := s.request(ctx)
	if err != nil {
		return false, err
	}
	c.command(name + argument)
	if argument != "" && c.pooled() {
		// This keeps the process for the second phase. The others could all go to transactions that wait for its locks.
		c.command("BEGIN")
	}
	return s.awaitEnd(ctx, c, name, func(string) {})
}

// awaitEnd sends a request that ends the transaction by a command with some tag. It passes the other tags to note.
func (s *session) awaitEnd(ctx context.Context, c *conn, name string, note func(tag string)) (unknown bool, err error) {
	done := false
	c.unreplicated, c.onTag = false, func(tag string) {
		if done = done || tag == name; !done {
			note(tag)
		}
	}
	err = c.roundTrip(ctx)
	if c.busy {
		// The client has given up, but only the server's answer tells what became of the transaction.
		c.stop()
		if !pgerr.Is(c.outcome(), pgerr.QueryCanceled) {
			err = c.outcome()
		}
	}
	switch {
	case c.unreplicated: // it has taken effect, but a failover would undo that
		stopped := pgerr.New(pgerr.QueryCanceled, `server "%s" stopped waiting for its synchronous standby`, s.pool.Name)
		if cause := context.Cause(ctx); cause != nil {
			stopped.Code, stopped.Detail = pgerr.From(cause).Code, cause.Error()
		}
		return true, stopped
	case done: // an error after that is a cancel request that came too late
		return false, nil
	case err == nil: // an aborted transaction answers ROLLBACK
		err = s.errRolledBack()
	}
	return c.lost != nil, err
}

func (s *session) errRolledBack() error {
	return pgerr.New(pgerr.TransactionRollback, `transaction was rolled back on server "%s"`, s.pool.Name)
}

// Rollback implements txn.Remote.
func (s *session) Rollback() {
	s.seize()
	defer s.endTurn()
	s.ended = true
	s.rollBack()
}
