package engine

import (
	"cmp"
	"slices"
	"sync/atomic"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/engine/internal/catalogtx"
	"github.com/tributarydb/tributary/exec/internal/copies"
	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/exec/internal/ddl"
	"github.com/tributarydb/tributary/exec/internal/write"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/txn"
)

// transaction is a transaction as SQL sees it.
type transaction struct {
	*txn.Txn
	// explicit is set by BEGIN. Otherwise the transaction ends with the client's message.
	explicit bool
	// shared is set if an implicit transaction holds more than one statement.
	shared bool
	// failed is set from an error until a rollback. What the error undid has already been undone.
	failed        bool
	undone        bool // it only stands in for one that has been rolled back
	queried       bool
	usedTemporary bool
	exported      bool // a snapshot
	// safe is set if it is serializable by having a safe snapshot, and so is run as at REPEATABLE READ.
	safe bool
	// detached is set once the session has gone on to other work.
	detached atomic.Bool

	savepoints []savepoint
	edits      catalogtx.Edits
	deferred   deferredEvents
	outbox     *outbox
	// settingsSaved is one more than the count of savepoints when the undo log last took the settings, or 0.
	settingsSaved int
	// firstCatalog is the committed one at the first snapshot.
	firstCatalog *binder.Relations
	undetached   catalogtx.Undetached

	copies      copies.Backlog
	shardWrites write.ShardWrites
	afterCommit []func()
	placement   placement
}

type savepoint struct {
	name     string
	position txn.Savepoint
	readOnly bool
}

// begin starts an implicit transaction, unless there is one.
func (s *Session) begin() {
	if s.tx != nil {
		return
	}
	s.followDefaults()
	s.tx = &transaction{Txn: s.engine.txns.Begin(s.owner)}
	s.tx.shardWrites = s.engine.shardLog.Begin()
	s.format.Time.Now = s.statementTime
	if v := s.values; v.Isolation != v.DefaultIsolation || v.ReadOnly != v.DefaultReadOnly || v.Deferrable != v.DefaultDeferrable {
		fresh := *v
		fresh.Isolation = v.DefaultIsolation
		fresh.ReadOnly = v.DefaultReadOnly
		fresh.Deferrable = v.DefaultDeferrable
		s.values = &fresh
	}
}

// beginLike starts a transaction block with the characteristics of an earlier one.
func (s *Session) beginLike(was *settings.Values) {
	s.begin()
	same := *s.values
	same.Isolation, same.ReadOnly, same.Deferrable = was.Isolation, was.ReadOnly, was.Deferrable
	s.values, s.tx.explicit = &same, true
}

var isolationLevels = [...]txn.Isolation{settings.RepeatableRead: txn.RepeatableRead, settings.Serializable: txn.Serializable}

// Isolation is the level that the transaction is run at.
func (s *Session) Isolation() txn.Isolation {
	if s.tx != nil && s.tx.safe {
		return txn.RepeatableRead
	}
	return isolationLevels[s.values.Isolation]
}

// NewSnapshot begins a command.
func (s *Session) NewSnapshot() *txn.Snapshot {
	if !s.tx.queried {
		s.tx.firstCatalog, s.tx.ReadOnly = s.engine.committed.Load(), s.onlyReads()
	}
	s.tx.Isolation, s.tx.queried = s.Isolation(), true
	return s.tx.Snapshot()
}

// conclude does what must come before a commit or a prepare.
func (s *Session) conclude() error {
	if err := s.fireEvents(true); err != nil {
		return err
	}
	if err := s.portals.Hold(); err != nil {
		return err
	}
	s.portals.EndTransaction()
	s.largeObjects.CloseAll()
	if err := cmp.Or(s.SendCopies(), s.tx.refuseOutdatedDDL(), s.refuseOutdatedPartitions()); err != nil {
		return err
	}
	if s.tempSchema == 0 {
		return nil
	}
	for _, table := range catalog.Referrers[*catalog.Table](s.relations().Catalog, s.tempSchema) {
		switch {
		case s.relations().Catalog.Object(table.OID) == nil:
		case table.OnCommit == catalog.DropTable:
			if err := ddl.DropCascade(s, table.OID); err != nil {
				return err
			}
		case table.OnCommit == catalog.DeleteRows && s.tx.usedTemporary:
			ddl.Truncate(s, table)
		}
	}
	return nil
}

// commit ends the transaction, one way or the other.
func (s *Session) commit() error {
	if err := s.conclude(); err != nil {
		s.rollback()
		return err
	}
	v := s.values
	s.tx.Protocol = txn.Protocol{
		OnePhase: v.ForeignTwophaseCommit == settings.TwophaseDisabled,
		NoWait:   !v.ForeignCommitWait,
		Serial:   !v.ForeignCommitParallel,
	}
	tx := s.tx
	err := tx.Commit(s.ctx, s.values.SynchronousCommit)
	if err == nil {
		s.tracking.counters.EndTransaction(counters.Commits)
	} else {
		s.tracking.counters.EndTransaction(counters.Rollbacks)
	}
	s.detach()
	for i := 0; i < len(tx.afterCommit) && err == nil; i++ {
		tx.afterCommit[i]()
	}
	return err
}

// detach parts the session from its transaction, and ends what SET LOCAL did.
func (s *Session) detach() {
	s.tx.detached.Store(true)
	s.tx.deferred.close()
	s.tx.shardWrites.End()
	s.tx.placement.end()
	s.dropStatementEvents()
	s.tx = nil
	s.announceEnd(false)
	if s.values != s.lasting {
		s.adopt(configuration{
			values:            s.lasting,
			lasting:           s.lasting,
			generation:        s.lastingGeneration,
			lastingGeneration: s.lastingGeneration,
		})
	}
}

func (s *Session) rollback() {
	if s.tx != nil {
		s.portals.EndTransaction()
		s.tx.Rollback()
		if !s.tx.undone {
			s.tracking.counters.EndTransaction(counters.Rollbacks)
		}
		s.detach()
	}
}

// endImplicit commits a transaction that no BEGIN has opened.
func (s *Session) endImplicit() error {
	if s.tx == nil || s.tx.explicit {
		return nil
	}
	return s.commitImplicit()
}

// Fail fails the transaction. Like PostgreSQL, it undoes the work at once, so that its locks hold up no one.
func (s *Session) Fail(err error) *pgerr.Error {
	switch tx := s.tx; {
	case tx == nil || tx.failed:
	case !tx.explicit:
		s.rollback()
	case len(tx.savepoints) > 0:
		s.undoTo(tx.savepoints[len(tx.savepoints)-1].position)
		tx.failed = true
	default:
		was := s.values
		s.rollback()
		s.beginLike(was)
		s.tx.failed, s.tx.undone = true, true
	}
	return pgerr.From(err)
}

func (s *Session) undoTo(position txn.Savepoint) {
	s.portals.CloseFailed()
	s.portals.CloseSince(position)
	s.tx.RollbackTo(position)
	s.dropStatementEvents()
}

var errFailedTransaction = pgerr.New(pgerr.InFailedSQLTransaction,
	"current transaction is aborted, commands ignored until end of transaction block")

// admit refuses, in a failed transaction, all but the statements that end it.
func (s *Session) admit(node *pg.Node) error {
	s.begin()
	if !s.tx.failed || node == nil {
		return nil
	}
	switch node.GetTransactionStmt().GetKind() {
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT, pg.TransactionStmtKind_TRANS_STMT_ROLLBACK,
		pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO, pg.TransactionStmtKind_TRANS_STMT_PREPARE:
		return nil
	}
	return errFailedTransaction
}

// RefuseInBlock implements ddl.Session.
func (s *Session) RefuseInBlock(command string) error {
	if s.tx.explicit || s.tx.shared {
		return pgerr.New(pgerr.ActiveSQLTransaction, "%s cannot run inside a transaction block", command)
	}
	return nil
}

func errNoBlock(command string) *pgerr.Error {
	return pgerr.New(pgerr.NoActiveSQLTransaction, "%s can only be used in transaction blocks", command)
}

// RefuseIfReadOnly fails in a read-only transaction, unless what, which names a write, is empty.
func (s *Session) RefuseIfReadOnly(what string) error {
	if what != "" && s.values.ReadOnly {
		return pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", what)
	}
	return nil
}

func (s *Session) transactionCommand(stmt *pg.TransactionStmt) (tag string, err error) {
	switch stmt.Kind {
	case pg.TransactionStmtKind_TRANS_STMT_BEGIN, pg.TransactionStmtKind_TRANS_STMT_START:
		if s.tx.explicit {
			s.warn(pgerr.ActiveSQLTransaction, "there is already a transaction in progress")
		}
		tag = "BEGIN"
		if stmt.Kind == pg.TransactionStmtKind_TRANS_STMT_START {
			tag = "START TRANSACTION"
		}
		err = s.setCharacteristics(stmt.Options, "")
		s.tx.explicit = s.tx.explicit || err == nil
		return tag, err
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT:
		return s.endBlock("COMMIT", stmt.Chain)
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		return s.endBlock("ROLLBACK", stmt.Chain)
	case pg.TransactionStmtKind_TRANS_STMT_PREPARE:
		if s.tx.failed || !s.tx.explicit {
			return s.endBlock("ROLLBACK", false)
		}
		return "PREPARE TRANSACTION", s.prepareTransaction(stmt.Gid)
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT_PREPARED:
		return "COMMIT PREPARED", s.finishPrepared(stmt.Gid, "COMMIT PREPARED")
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_PREPARED:
		return "ROLLBACK PREPARED", s.finishPrepared(stmt.Gid, "ROLLBACK PREPARED")
	}
	return s.savepointCommand(stmt)
}

func (s *Session) endBlock(command string, chain bool) (tag string, err error) {
	if chain && !s.tx.explicit {
		return "", errNoBlock(command + " AND CHAIN")
	} else if !s.tx.explicit {
		s.warn(pgerr.NoActiveSQLTransaction, "there is no transaction in progress")
	}
	was := s.values
	if command == "COMMIT" && !s.tx.failed {
		err = s.commit()
	} else {
		command = "ROLLBACK"
		s.rollback()
	}
	if chain && err == nil {
		s.beginLike(was)
	}
	return command, err
}

func (s *Session) savepointCommand(stmt *pg.TransactionStmt) (string, error) {
	tx, tag, command := s.tx, "SAVEPOINT", "SAVEPOINT"
	switch stmt.Kind {
	case pg.TransactionStmtKind_TRANS_STMT_RELEASE:
		tag, command = "RELEASE", "RELEASE SAVEPOINT"
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		tag, command = "ROLLBACK", "ROLLBACK TO SAVEPOINT"
	}
	if !tx.explicit {
		return "", errNoBlock(command)
	}
	if tag == "SAVEPOINT" {
		tx.savepoints = append(tx.savepoints, savepoint{stmt.SavepointName, tx.Savepoint(), s.values.ReadOnly})
		return tag, nil
	}
	for i, point := range slices.Backward(tx.savepoints) {
		if point.name != stmt.SavepointName {
			continue
		}
		tx.savepoints = tx.savepoints[:i]
		if tag == "ROLLBACK" {
			s.undoTo(point.position)
			tx.savepoints = append(tx.savepoints, point)
			tx.failed = false
		} else if tx.Release(point.position); s.values.ReadOnly != point.readOnly {
			restored := *s.values
			restored.ReadOnly, s.values = point.readOnly, &restored
		}
		return tag, nil
	}
	return "", pgerr.New(pgerr.InvalidSavepointSpecification, `savepoint "%s" does not exist`, stmt.SavepointName)
}
