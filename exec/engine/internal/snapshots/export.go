package snapshots

import (
	"fmt"
	"regexp"
	"sync"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Exports are the snapshots that running transactions have exported, by name. All sessions share them.
type Exports struct {
	mu     sync.Mutex
	byName map[string]export
	count  uint64
}

// Terms describes a transaction that exports or imports.
type Terms struct {
	Txn      *txn.Txn
	Database types.OID
	ReadOnly bool
}

type export struct {
	*txn.Export
	Terms
	catalog *binder.Relations
}

// Add exports the view of the command in hand, with its catalog, until the transaction ends. It may be in no savepoint.
func (e *Exports) Add(from Terms, catalog *binder.Relations) (name string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.count++
	name = fmt.Sprintf("%08X-%08X-1", from.Txn.Owner().PID, e.count)
	if e.byName == nil {
		e.byName = map[string]export{}
	}
	e.byName[name] = export{from.Txn.Export(), from, catalog}
	remove := func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.byName[name].Release()
		delete(e.byName, name)
	}
	from.Txn.OnCommit(remove)
	from.Txn.OnRollback(remove)
	return name
}

var exportName = regexp.MustCompile(`^[0-9A-F-]*$`)

// Import gives a transaction the view of an export, and returns its catalog.
func (e *Exports) Import(name string, to Terms) (*binder.Relations, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	from, found := e.byName[name]
	serializable := to.Txn.Isolation == txn.Serializable
	switch {
	case to.Txn.Isolation == txn.ReadCommitted:
		return nil, errCannotImport("a snapshot-importing transaction must have isolation level SERIALIZABLE or REPEATABLE READ")
	case !exportName.MatchString(name):
		return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid snapshot identifier: "%s"`, name)
	case !found:
		return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid snapshot identifier: "%s"`, name).
			WithHint("A snapshot lasts only until the transaction that exported it ends.")
	case serializable && !from.Serializable():
		return nil, errCannotImport("a serializable transaction cannot import a snapshot from a non-serializable transaction")
	case serializable && from.ReadOnly && !to.ReadOnly:
		return nil, errCannotImport("a non-read-only serializable transaction cannot import a snapshot from a read-only transaction")
	case from.Database != to.Database:
		return nil, errCannotImport("cannot import a snapshot from a different database")
	}
	to.Txn.Import(from.Export)
	return from.catalog, nil
}

func errCannotImport(message string) error {
	return pgerr.New(pgerr.FeatureNotSupported, "%s", message)
}

var errImportedForeign = pgerr.Unsupported("reading another server's rows after SET TRANSACTION SNAPSHOT").
	WithDetail("An exported snapshot covers only the tables that are stored on this server.")
