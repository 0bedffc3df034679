package engine

import (
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

// Remote implements ddl.Session.
func (s *Session) Remote() *fdw.Statement {
	snapshot := s.NewSnapshot()
	defer snapshot.Release()
	statement := s.NewRemote(s.relations())
	statement.Command = snapshot.Command()
	return statement
}

// ForeignXacts implements syscat.Session.
func (s *Session) ForeignXacts() []txn.ForeignTransaction {
	return s.engine.coordinator.ForeignTransactions()
}

// ResolveForeignXact implements syscat.Session.
func (s *Session) ResolveForeignXact(id string, giveUp bool) error {
	if !s.Names().IsSuperuser() {
		return pgerr.New(pgerr.InsufficientPrivilege, "must be superuser to resolve or remove a foreign transaction")
	}
	if giveUp {
		return s.engine.coordinator.GiveUp(id)
	}
	return s.engine.coordinator.ResolveNow(s.ctx, id)
}
