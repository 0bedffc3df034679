package engine

import (
	"fmt"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// latestRelations is the latest committed catalog, with the transaction's own changes.
func (s *Session) latestRelations() *binder.Relations {
	if s.tx == nil {
		return s.engine.committed.Load()
	}
	latest := s.tx.edits.Over(s.engine.committed.Load())
	if s.tx.Isolation != txn.ReadCommitted && len(latest.Catalog.Detaching()) > 0 && len(s.tx.edits.List()) == 0 {
		latest = s.tx.undetached.Of(latest, s.tx.firstCatalog)
	}
	return s.tx.asPlaced(latest, s.database.OID, &s.engine.readers)
}

// TradeStorage implements ddl.Session.
func (s *Session) TradeStorage(a, b *catalog.Index) {
	s.engine.committed.Trade(s.tx.Txn, &s.tx.edits, a, b)
}

// Put implements ddl.Session.
func (s *Session) Put(object catalog.Object) { s.change(object.Head().OID, object) }

// Delete implements ddl.Session.
func (s *Session) Delete(oid types.OID) { s.change(oid, nil) }

func (s *Session) change(oid types.OID, object catalog.Object) {
	s.ddlEvents.NoteEdit(oid)
	if temporary := s.engine.committed.Change(s.tx.Txn, &s.tx.edits, oid, object); temporary {
		s.tx.usedTemporary = true
	}
}

// TempSchema implements ddl.Session.
func (s *Session) TempSchema() types.OID {
	if s.relations().Catalog.Object(s.tempSchema) == nil {
		s.tempSchema = types.OID(s.engine.store.NewID())
		name := fmt.Sprint("pg_temp_", s.owner.PID)
		s.Put(&catalog.Schema{Header: catalog.Header{OID: s.tempSchema, Scope: s.database.OID, Name: name, Temporary: true}})
	}
	return s.tempSchema
}
