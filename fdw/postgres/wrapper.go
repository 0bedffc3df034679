// Package postgres is the foreign-data wrapper for remote PostgreSQL servers, known in SQL as postgres_fdw.
//   - A connection is made from a server's and a user mapping's options alone, never from the process's environment.
//   - Work is pushed down only where the server must give the answer that we would.
//   - A result counts as whole only once the server has said so.
//   - A connection goes back to its pool only when idle, with no cancel request on its way.
//
// Its files are named by their part. conn is one connection and its protocol, and pool shares those among sessions.
// plan turns a plan into a query, with packages shippable and sqlgen. scan runs it, under a snapshot that other scans may share.
// session is a transaction's work on one server, write its changes, and commit its end.
//
// It is not offered as API.
package postgres

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/connect"
	"github.com/tributarydb/tributary/fdw/postgres/option"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// Config is what the wrapper needs to know of the server that it runs in.
type Config struct {
	// SelfAddress gives the host and port of foreign servers that name none.
	SelfAddress func() (host string, port int)
}

type wrapper struct {
	config Config
	// background has the goroutines that stop abandoned queries.
	background sync.WaitGroup

	mu    sync.Mutex
	pools map[connect.Target]*pool
	// retired has the forgotten pools whose connections may still be in use.
	retired []*pool
	closed  bool
}

// New returns a wrapper with no connections.
func New(config Config) fdw.Wrapper {
	return &wrapper{config: config, pools: map[connect.Target]*pool{}}
}

// poolFor includes the options in its key, since a transaction may see an ALTER SERVER that others do not.
func (w *wrapper) poolFor(t connect.Target) *pool {
	w.mu.Lock()
	defer w.mu.Unlock()
	p := w.pools[t]
	if p == nil {
		p = newPool(t, w)
		p.retired = w.closed
		w.pools[t] = p
	}
	return p
}

// allPools includes the forgotten ones that are still in use.
func (w *wrapper) allPools() []*pool {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.retired = slices.DeleteFunc(w.retired, func(p *pool) bool { return len(p.slots) == 0 })
	return slices.AppendSeq(slices.Clone(w.retired), maps.Values(w.pools))
}

// Forget implements fdw.Wrapper.
func (w *wrapper) Forget(object types.OID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for t, p := range w.pools {
		if t.Server == object || t.Mapping == object {
			p.retire()
			w.retired = append(w.retired, p)
			delete(w.pools, t)
		}
	}
}

// Close implements fdw.Wrapper.
func (w *wrapper) Close() {
	w.mu.Lock()
	w.closed = true
	for _, p := range w.pools {
		p.retire()
	}
	w.mu.Unlock()
	w.background.Wait()
}

// CheckOptions implements fdw.Wrapper.
func (*wrapper) CheckOptions(place fdw.Place, options catalog.Options) error {
	return option.Check(place, options)
}

// findTarget returns where a statement reaches a server, by the options that the server has now.
func (w *wrapper) findTarget(statement *fdw.Statement, server *catalog.Server) (connect.Target, error) {
	mapping := connect.FindMapping(statement.Catalog, server.OID, statement.User)
	if mapping == nil {
		return connect.Target{}, pgerr.New(pgerr.UndefinedObject, `user mapping not found for "%s"`, statement.User)
	}
	server = cmp.Or(catalog.Get[*catalog.Server](statement.Catalog, server.OID), server)
	return connect.NewTarget(statement.Catalog, server, mapping, statement.User, w.config.SelfAddress)
}
