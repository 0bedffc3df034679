package postgres

import (
	"context"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// Wrote implements txn.Remote.
func (s *session) Wrote() bool { return len(s.levels) > 0 }

// Commit implements txn.Remote.
func (s *session) Commit(ctx context.Context) error {
	unknown, err := s.conclude(ctx, "COMMIT", "COMMIT")
	if unknown && err != nil {
		return pgerr.New(pgerr.TransactionResolutionUnknown, `it is not known whether the transaction committed on server "%s"`, s.pool.name).
			WithDetail("%v", err)
	}
	return err
}

// conclude ends the remote transaction with a command that must be answered with a tag.
// If it fails, unknown reports whether the command may have taken effect even so.
func (s *session) conclude(ctx context.Context, command, tag string) (unknown bool, err error) {
	s.seize()
	defer s.endTurn()
	s.ended = true
	if s.conn == nil {
		return false, nil
	}
	defer s.rollBack()
	c, err := s.request(ctx)
	if err != nil {
		return false, err
	}
	c.command(command)
	if err = c.roundTrip(ctx); c.busy {
		// The client has given up, but only the server's answer tells what became of the transaction.
		c.stop()
		err = c.outcome()
	}
	if err == nil && c.tag != tag {
		err = pgerr.New(pgerr.TransactionRollback, `transaction was rolled back on server "%s"`, s.pool.name)
	}
	return c.lost != nil, err
}

// Rollback implements txn.Remote.
func (s *session) Rollback() {
	s.seize()
	defer s.endTurn()
	s.ended = true
	s.rollBack()
}
