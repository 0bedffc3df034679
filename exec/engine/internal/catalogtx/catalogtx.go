// Package catalogtx makes changes to the catalog transactional.
//   - A version of the catalog never changes, so reading the latest one takes no lock.
//   - A transaction sees its own edits laid over the latest committed version. Its locks keep others off
//     the same objects, so the edits hold whatever has been committed meanwhile.
//   - The data of a dropped or rewritten object is deleted at commit, and that of a new one at rollback.
package catalogtx

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/exec/internal/syscat/all"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// Committed is the catalog that all transactions share.
type Committed struct {
	store *storage.Store
	// dropped is told of each object whose data a commit has deleted.
	dropped func(types.OID)
	// latest is replaced under mu.
	latest atomic.Pointer[binder.Relations]
	mu     sync.Mutex
}

// Open reads the stored objects, and adds them to the built-in ones.
func (c *Committed) Open(store *storage.Store, dropped func(types.OID)) error {
	all, err := all.Catalog()
	if err != nil {
		return err
	}
	err = store.Catalog(func(_, record []byte) error {
		object, err := catalog.Decode(record)
		if err != nil {
			return fmt.Errorf("cannot read the catalog: %w", err)
		}
		all = all.Put(object)
		return nil
	})
	c.store, c.dropped = store, dropped
	c.latest.Store(binder.NewRelations(all))
	return err
}

// Load returns the latest version.
func (c *Committed) Load() *binder.Relations { return c.latest.Load() }

// Change has a transaction replace an object, or delete it if object is nil. It reports whether the object is temporary.
func (c *Committed) Change(t *txn.Txn, edits *Edits, oid types.OID, object catalog.Object) (temporary bool) {
	old, edit := edits.Over(c.Load()).Catalog.Object(oid), Edit{OID: oid, object: object}
	subject := cmp.Or(object, old)
	if subject == nil {
		return false
	}
	if StorageOf(old) != StorageOf(object) {
		edit.Obsolete, edit.Created = StorageOf(old), StorageOf(object)
	}
	c.apply(t, edits, edit, subject.Head().Temporary)
	return subject.Head().Temporary
}

// Trade replaces two objects that have taken each other's data, none of which is to be deleted.
func (c *Committed) Trade(t *txn.Txn, edits *Edits, a, b catalog.Object) {
	for _, object := range []catalog.Object{a, b} {
		c.apply(t, edits, Edit{OID: object.Head().OID, object: object}, object.Head().Temporary)
	}
}

func (c *Committed) apply(t *txn.Txn, edits *Edits, edit Edit, temporary bool) {
	if !temporary {
		if edit.object != nil {
			edit.Record = catalog.Encode(edit.object)
		}
		c.store.Writer(t).PutCatalog(binary.BigEndian.AppendUint32(nil, uint32(edit.OID)), edit.Record)
	}
	c.record(t, edits, edit)
}

// Store writes an object with a transaction, but makes no new version for it, which would have every statement planned again.
// The catalog has it so from the next start.
func (c *Committed) Store(t *txn.Txn, object catalog.Object) {
	c.store.Writer(t).PutCatalog(binary.BigEndian.AppendUint32(nil, uint32(object.Head().OID)), catalog.Encode(object))
}

// Restore gives back to a prepared transaction, after a restart, an edit that was stored with it.
func (c *Committed) Restore(t *txn.Txn, edits *Edits, edit Edit) (err error) {
	if edit.Record != nil {
		if edit.object, err = catalog.Decode(edit.Record); err != nil {
			return err
		}
	}
	c.record(t, edits, edit)
	return nil
}

// record adds an edit, and ties its fate to the transaction's.
func (c *Committed) record(t *txn.Txn, edits *Edits, edit Edit) {
	before := len(edits.list)
	if before == 0 {
		t.OnCommit(func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.latest.Store(edits.Over(c.Load()))
		})
	}
	edits.add(edit)
	t.OnRollback(func() {
		edits.truncate(before)
		if edit.Created != 0 {
			c.store.Drop(edit.Created)
		}
	})
	if edit.Obsolete != 0 {
		t.OnCommit(func() {
			c.dropped(edit.OID)
			c.store.Drop(edit.Obsolete)
		})
	}
}

// StorageOf returns the ID of an object's data, or 0 if it has none.
func StorageOf(object catalog.Object) storage.ID {
	if stored, ok := object.(catalog.Stored); ok {
		return storage.ID(stored.StorageID())
	}
	return 0
}
