package engine

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

func (e *Engine) loadCatalog() error {
	c, err := syscat.Catalog()
	if err != nil {
		return err
	}
	err = e.store.Catalog(func(_, record []byte) error {
		object, err := catalog.Decode(record)
		if err != nil {
			return fmt.Errorf("cannot read the catalog: %w", err)
		}
		c = c.Put(object)
		return nil
	})
	e.committed.Store(binder.NewRelations(c))
	return err
}

// edit is one change to the catalog.
type edit struct {
	OID    types.OID
	object catalog.Object // nil to delete
	// Record is the object's stored form.
	Record []byte
	// Obsolete is data to delete if the edit commits, and Created if it does not.
	Obsolete, Created storage.ID
}

func (e edit) applyTo(c *catalog.Catalog) *catalog.Catalog {
	if e.object == nil {
		return c.Delete(e.OID)
	}
	return c.Put(e.object)
}

// edits is a transaction's changes to the catalog. Its locks keep others off the same
// objects, so the changes can be laid over whatever has been committed meanwhile.
type edits struct {
	list []edit
	// view is base with the list applied.
	base, view *binder.Relations
}

func (es *edits) over(committed *binder.Relations) *binder.Relations {
	if len(es.list) == 0 {
		return committed
	}
	if es.base != committed {
		c := committed.Catalog
		for _, e := range es.list {
			c = e.applyTo(c)
		}
		es.base, es.view = committed, binder.NewRelations(c)
	}
	return es.view
}

// record adds an edit, and ties its fate to the transaction's.
func (e *Engine) record(t *txn.Txn, es *edits, change edit) {
	before := len(es.list)
	if before == 0 {
		t.OnCommit(func() {
			e.catalogMu.Lock()
			defer e.catalogMu.Unlock()
			e.committed.Store(es.over(e.committed.Load()))
		})
	}
	es.list = append(es.list, change)
	if es.base != nil {
		es.view = binder.NewRelations(change.applyTo(es.view.Catalog))
	}
	t.OnRollback(func() {
		es.list, es.base = es.list[:before], nil
		if change.Created != 0 {
			e.store.Drop(change.Created)
		}
	})
	if change.Obsolete != 0 {
		t.OnCommit(func() {
			e.statistics.forget(change.OID)
			e.store.Drop(change.Obsolete)
		})
	}
}

func storageOf(object catalog.Object) storage.ID {
	if stored, ok := object.(catalog.Stored); ok {
		return storage.ID(stored.StorageID())
	}
	return 0
}

// latestRelations is the latest committed catalog, with the transaction's own changes.
func (s *Session) latestRelations() *binder.Relations {
	if s.tx == nil {
		return s.engine.committed.Load()
	}
	return s.tx.edits.over(s.engine.committed.Load())
}

// refreshTypes gives a prepared statement the current definitions of the user-defined types of its parameters and columns.
func (s *Session) refreshTypes(st *statement) {
	current := func(t types.Type) (types.Type, bool) {
		if !t.UserDefined() {
			return t, false
		}
		now, found := s.relations().Catalog.Type(t.ID())
		return now.WithMod(t.Mod), found && now.Def != t.Def
	}
	for i := range st.paramTypes { // open portals keep the old lists
		if t, changed := current(st.paramTypes[i]); changed {
			st.paramTypes = slices.Clone(st.paramTypes)
			st.paramTypes[i] = t
		}
	}
	for i := range st.columns {
		if t, changed := current(st.columns[i].Type); changed {
			st.columns = slices.Clone(st.columns)
			st.columns[i].Type = t
		}
	}
}

// Put implements ddl.Session.
func (s *Session) Put(object catalog.Object) { s.change(object.Head().OID, object) }

// Delete implements ddl.Session.
func (s *Session) Delete(oid types.OID) { s.change(oid, nil) }

func (s *Session) change(oid types.OID, object catalog.Object) {
	old, change := s.relations().Catalog.Object(oid), edit{OID: oid, object: object}
	if storageOf(old) != storageOf(object) {
		change.Obsolete, change.Created = storageOf(old), storageOf(object)
	}
	if subject := cmp.Or(object, old); subject == nil {
		return
	} else if subject.Head().Temporary {
		s.tx.usedTemporary = true
	} else {
		if object != nil {
			change.Record = catalog.Encode(object)
		}
		s.engine.store.Writer(s.tx.Txn).PutCatalog(binary.BigEndian.AppendUint32(nil, uint32(oid)), change.Record)
	}
	s.engine.record(s.tx.Txn, &s.tx.edits, change)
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
