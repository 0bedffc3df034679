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
	// Claimant is needed only for shard servers.
	Claimant Claimant
}

type wrapper struct {
	config Config
	claims claims
	// background has the goroutines that stop abandoned queries.
	background sync.WaitGroup

	mu    sync.Mutex
	pools map[connect.Target]*pool
	// routes spares each statement the reading of options.
	routes map[route]routed
	// retired has the forgotten pools whose connections may still be in use.
	retired []*pool
	closed  bool
}

// New returns a wrapper with no connections.
func New(config Config) fdw.Wrapper {
	return &wrapper{config: config, pools: map[connect.Target]*pool{}, routes: map[route]routed{}}
}

// poolFor includes the options in its key, since a transaction may see an ALTER SERVER that others do not.
func (w *wrapper) poolFor(t connect.Target) *pool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.poolLocked(t)
}

func (w *wrapper) poolLocked(t connect.Target) *pool {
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
	clear(w.routes)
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

// route is a server as a local user reaches it.
type route struct {
	server types.OID
	user   string
}

// routed is the pool that a route led to, in one version of the catalog.
type routed struct {
	catalog *catalog.Catalog
	pool    *pool
}

// findPool returns the pool by which a statement reaches a server, by the options that the server has now.
func (w *wrapper) findPool(statement *fdw.Statement, server *catalog.Server) (*pool, error) {
	key := route{server.OID, statement.User}
	w.mu.Lock()
	last := w.routes[key]
	w.mu.Unlock()
	if last.catalog == statement.Catalog {
		return last.pool, nil
	}
	mapping := connect.FindMapping(statement.Catalog, server.OID, statement.User)
	if mapping == nil {
		return nil, pgerr.New(pgerr.UndefinedObject, `user mapping not found for "%s"`, statement.User)
	}
	server = cmp.Or(catalog.Get[*catalog.Server](statement.Catalog, server.OID), server)
	t, err := connect.NewTarget(statement.Catalog, server, mapping, statement.User, w.config.SelfAddress)
	if err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if last.catalog != nil { // the others probably keep that old version alive too
		maps.DeleteFunc(w.routes, func(_ route, other routed) bool { return other.catalog == last.catalog })
	}
	p := w.poolLocked(t)
	w.routes[key] = routed{statement.Catalog, p}
	return p, nil
}
