package engine

import (
	"github.com/tributarydb/tributary/exec"
	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// onlyReads reports whether the transaction is read-only for good. A rollback to a savepoint may undo that setting.
func (s *Session) onlyReads() bool { return s.values.ReadOnly && len(s.tx.savepoints) == 0 }

// awaitsSafeSnapshot reports whether the transaction is SERIALIZABLE READ ONLY DEFERRABLE, and has yet to begin.
func (s *Session) awaitsSafeSnapshot() bool {
	return s.values.Deferrable && !s.tx.queried && s.Isolation() == txn.Serializable && s.onlyReads()
}

// startSafely starts the first statement of such a transaction. From then on it is run as at REPEATABLE READ, here and on the shards.
func (s *Session) startSafely(c *plancache.Plan, params []vector.Value, tree *exec.Tree) (plancache.Execution, error) {
	pause, err := s.tx.AwaitSafeSnapshot(s.ctx)
	if err != nil {
		return plancache.Execution{}, err
	}
	defer pause.Resume()
	s.tx.safe = true
	x, err := s.start(c, params, tree)
	if err == nil && !pause.Resume() {
		x.End()
		err = pgerr.New(pgerr.SerializationFailure, "could not take a safe snapshot, since a server was too slow to answer").
			WithHint("The transaction might succeed if retried.")
	}
	return x, err
}
