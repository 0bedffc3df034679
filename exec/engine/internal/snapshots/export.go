package snapshots

import (
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/fdw"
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
	// Safe is set if it is serializable by having a safe snapshot.
	Safe bool
}

// View is what goes with a snapshot of local storage.
type View struct {
	Catalog *binder.Relations
	Servers []fdw.SharedSnapshot
}

type export struct {
	*txn.Export
	Terms
	view View
}

// Add exports the view of the command in hand until the transaction ends. It may be in no savepoint.
func (e *Exports) Add(from Terms, view View) (name string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.count++
	name = fmt.Sprintf("%08X-%08X-1", from.Txn.Owner().PID, e.count)
	if e.byName == nil {
		e.byName = map[string]export{}
	}
	e.byName[name] = export{from.Txn.Export(), from, view}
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

// Import gives a transaction the view of an export, and reports whether that is all it needs to be serializable.
func (e *Exports) Import(name string, to Terms) (_ View, safe bool, _ error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	from, found := e.byName[name]
	serializable := to.Txn.Isolation == txn.Serializable
	switch {
	case to.Txn.Isolation == txn.ReadCommitted:
		return View{}, false, errCannotImport("a snapshot-importing transaction must have isolation level SERIALIZABLE or REPEATABLE READ")
	case !exportName.MatchString(name):
		return View{}, false, pgerr.New(pgerr.InvalidParameterValue, `invalid snapshot identifier: "%s"`, name)
	case !found:
		return View{}, false, pgerr.New(pgerr.InvalidParameterValue, `invalid snapshot identifier: "%s"`, name).
			WithHint("A snapshot lasts only until the transaction that exported it ends.")
	case serializable && !from.Serializable() && !from.Safe:
		return View{}, false, errCannotImport("a serializable transaction cannot import a snapshot from a non-serializable transaction")
	case serializable && from.ReadOnly && !to.ReadOnly:
		return View{}, false, errCannotImport("a non-read-only serializable transaction cannot import a snapshot from a read-only transaction")
	case from.Database != to.Database:
		return View{}, false, errCannotImport("cannot import a snapshot from a different database")
	}
	if safe = serializable && from.Safe; safe {
		to.Txn.Isolation = txn.RepeatableRead
	}
	to.Txn.Import(from.Export)
	return from.view, safe, nil
}

func errCannotImport(message string) error {
	return pgerr.New(pgerr.FeatureNotSupported, "%s", message)
}

func readsBeyondImport(t *txn.Txn, x *plancache.Execution) bool {
	return slices.ContainsFunc(placesRead(x), func(place txn.Place) bool { return !t.HasImported(place) })
}

var errImportedForeign = pgerr.Unsupported("reading a server that the imported snapshot does not cover").
	WithDetail("It covers the servers that its transaction had reached, above READ COMMITTED.").
	WithHint("Export it from a REPEATABLE READ, READ ONLY transaction while every shard server is up.")
