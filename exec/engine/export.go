package engine

import (
	"github.com/tributarydb/tributary/exec/engine/internal/snapshots"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

func (s *Session) exportTerms() snapshots.Terms {
	return snapshots.Terms{Txn: s.tx.Txn, Database: s.database.OID, ReadOnly: s.values.ReadOnly}
}

// ExportSnapshot implements syscat.Session.
func (s *Session) ExportSnapshot() (string, error) {
	if s.tx.Enclosing(s.tx.Position()) != 0 {
		return "", pgerr.New(pgerr.ActiveSQLTransaction, "cannot export a snapshot from a subtransaction")
	}
	version := s.tx.firstCatalog
	if s.tx.Isolation == txn.ReadCommitted {
		version = s.engine.committed.Load()
	}
	s.tx.exported = true
	return s.engine.exports.Add(s.exportTerms(), version), nil
}

func (s *Session) importSnapshot(name string) error {
	tx := s.tx
	if tx.queried || len(tx.savepoints) > 0 {
		return pgerr.New(pgerr.ActiveSQLTransaction, "SET TRANSACTION SNAPSHOT must be called before any query")
	}
	tx.Isolation = s.Isolation()
	version, err := s.engine.exports.Import(name, s.exportTerms())
	if err == nil {
		tx.firstCatalog, tx.queried = version, true
	}
	return err
}
