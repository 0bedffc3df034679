// Package postgres is the foreign-data wrapper for remote PostgreSQL servers, known in SQL as postgres_fdw.
//   - A connection is made from a server's and a user mapping's options alone, never from the process's environment.
//   - Work is pushed down only where the server must give the answer that we would.
//   - A result counts as whole only once the server has said so.
//   - A connection goes back to its pool only when idle, with no cancel request on its way.
//
// It is not offered as API.
package postgres

import (
	"maps"
	"slices"
	"sync"

	"github.com/tributarydb/tributary/fdw"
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
	pools map[target]*pool
	// retired has the forgotten pools whose connections may still be in use.
	retired []*pool
	closed  bool
}

// New returns a wrapper with no connections.
func New(config Config) fdw.Wrapper { return &wrapper{config: config, pools: map[target]*pool{}} }

// poolFor includes the options in its key, since a transaction may see an ALTER SERVER that others do not.
func (w *wrapper) poolFor(t target) *pool {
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
		if t.server == object || t.mapping == object {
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
