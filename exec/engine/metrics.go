package engine

import "github.com/tributarydb/tributary/sql/catalog"

// Metric is one figure about the whole server.
type Metric struct {
	Name, Help string
	// Counter is set if it only ever grows.
	Counter bool
	Value   float64
}

// counts are kept by each session under its own mutex, so that counting costs no shared cache line.
type counts struct{ requests, failures uint64 }

// Metrics returns the current figures.
func (e *Engine) Metrics() []Metric {
	e.mu.Lock()
	total, sessions, running, prepared := e.ofClosed, len(e.sessions), 0, len(e.prepared)
	var held int64
	for _, s := range e.sessions {
		held += s.memory.Account.Held()
		s.mu.Lock()
		total.add(s)
		if s.running {
			running++
		}
		s.mu.Unlock()
	}
	e.mu.Unlock()
	var idle, inUse int
	for object := range e.committed.Load().Catalog.All() {
		server, ok := object.(*catalog.Server)
		if !ok || e.extensions.Wrappers[server.Wrapper] == nil {
			continue
		}
		for _, pool := range e.extensions.Wrappers[server.Wrapper].Pools(server.OID) {
			idle, inUse = idle+pool.Idle, inUse+pool.Busy+pool.Pinned
		}
	}
	stats := e.Stats()
	return []Metric{
		{"requests_total", "Queries and steps of the extended protocol that clients have sent.", true, float64(total.requests)},
		{"request_failures_total", "Those that ended in an error.", true, float64(total.failures)},
		{"connections", "Clients that are connected.", false, float64(sessions)},
		{"active_connections", "Those that are running a statement.", false, float64(running)},
		{"prepared_transactions", "Transactions that PREPARE TRANSACTION has left open.", false, float64(prepared)},
		{"parallel_workers", "Parallel workers in use.", false, float64(e.settings.MaxParallelWorkers - e.workers.Free())},
		{"cache_bytes", "Columns of pages in the cache.", false, float64(stats.CacheBytes)},
		{"version_bytes", "Row versions that wait to be folded into pages.", false, float64(stats.VersionBytes)},
		{"spilled_version_bytes", "Row versions on disk, for large transactions and old snapshots.", false, float64(e.store.SpilledBytes())},
		{"statement_bytes", "What statements and cursors hold, as max_statement_memory counts it.", false, float64(held)},
		{"shard_connections_idle", "Pooled connections to other servers that are free.", false, float64(idle)},
		{"shard_connections_in_use", "Those that are not.", false, float64(inUse)},
	}
}

func (c *counts) add(s *Session) { c.requests, c.failures = c.requests+s.calls, c.failures+s.failures }
