package postgres

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/txn"
)

// A remote transaction has its client's pid in application_name, for as long as it lasts, so a connection is never under an old name.
// A lone query or write that is known to be quick has no transaction to set that in, and is spared the cost.

const (
	setLabel = "SET LOCAL application_name = "
	// notableWait is how long a server must have been silent before it is asked why.
	notableWait = 10 * time.Millisecond
)

// labelled adds the command that names the client, if there is one, to those that begin a transaction.
func (c *conn) labelled(begin []string) []string {
	if by := c.client.Load(); by != nil && by.owner != nil {
		return append(begin, setLabel+quote.QuoteLiteral(c.pool.Application+" pid="+strconv.Itoa(int(by.owner.PID))))
	}
	return begin
}

func isLabel(command string) bool { return strings.HasPrefix(command, setLabel) }

// isPlainBegin reports whether some commands only begin a transaction at READ COMMITTED, and so cannot fail or wait.
func isPlainBegin(commands []string) bool {
	return (len(commands) == 1 || len(commands) == 2 && isLabel(commands[1])) && commands[0] == beginCommands[txn.ReadCommitted]
}

// waitsQuery describes what some processes wait for. Its locks are those that they await, as held or awaited by anyone.
// A blocker or a holder is a process, or else the id of a prepared transaction.
const waitsQuery = `WITH l AS (SELECT *, concat_ws('/', locktype, database, relation, page, tuple, virtualxid, transactionid, classid, objid, objsubid) tag,
		coalesce(pid::text, (SELECT gid FROM pg_prepared_xacts x WHERE x.transaction = l.transactionid), '') holder FROM pg_locks l)
	SELECT json_build_object('Process', a.pid::text, 'EventType', wait_event_type, 'Event', wait_event,
		'Blockers', ARRAY(SELECT CASE WHEN b > 0 THEN b::text ELSE coalesce((SELECT min(h.holder) FROM l w JOIN l h USING (tag)
			WHERE w.pid = a.pid AND NOT w.granted AND h.pid IS NULL), '') END FROM unnest(pg_blocking_pids(a.pid)) b),
		'Locks', ARRAY(SELECT json_build_object('Holder', holder, 'Type', locktype, 'Mode', mode, 'Granted', granted, 'Page', page, 'Tuple', tuple,
			'Table', (SELECT ARRAY[nspname, relname] FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = relation),
			'TransactionID', transactionid::text::int8) FROM l WHERE tag IN (SELECT tag FROM l WHERE pid = a.pid AND NOT granted)))::text
	FROM pg_stat_activity a WHERE a.pid IN (%s)`

type remoteWait struct {
	Process, EventType, Event string
	Blockers                  []string
	Locks                     []struct {
		Holder string
		fdw.RemoteLock
	}
}

// host is what Activity knows of one PostgreSQL, which several pools may lead to.
type host struct {
	pool *pool
	// clients has those of its processes and prepared transactions, and silent the processes to ask about.
	clients map[string]int32
	silent  map[string]*fdw.Process
}

// Activity implements fdw.ShardHost.
func (w *wrapper) Activity(ctx context.Context, client int32) (processes []*fdw.Process) {
	hosts := map[string]*host{}
	for _, p := range w.allPools() {
		address := p.Endpoint()
		if hosts[address] == nil {
			hosts[address] = &host{clients: map[string]int32{}, silent: map[string]*fdw.Process{}}
		}
		processes = append(processes, p.processes(hosts[address], client)...)
	}
	var asking sync.WaitGroup
	for _, h := range hosts {
		if len(h.silent) > 0 {
			asking.Go(func() { h.explainWaits(ctx) })
		}
	}
	asking.Wait()
	return processes
}

// processes lists those of a client, or of all if that is 0, and adds them to what is known of their host.
func (p *pool) processes(h *host, client int32) (found []*fdw.Process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for c := range p.open {
		by := c.client.Load()
		if by == nil || by.owner == nil {
			continue
		}
		process := &fdw.Process{Client: by.owner.PID, Server: p.Server, PID: int32(c.pid.Load())}
		id := strconv.Itoa(int(process.PID))
		if h.clients[id] = process.Client; by.prepared != "" {
			h.clients[by.prepared] = process.Client
		}
		if client != 0 && client != process.Client {
			continue
		}
		found = append(found, process)
		if since := c.waitingSince.Load(); since != 0 {
			process.Awaited, process.EventType, process.Event = processStart.Add(time.Duration(since)), "Extension", "PostgresFdwGetResult"
			// A Tributary is not asked: it may be this one, which would ask again.
			if c.started != "" && process.PID != 0 && time.Since(process.Awaited) >= notableWait {
				h.pool, h.silent[id] = p, process
			}
		}
	}
	for by, since := range p.queued {
		if by.owner != nil && (client == 0 || client == by.owner.PID) {
			found = append(found, &fdw.Process{Client: by.owner.PID, Server: p.Server, Awaited: since, EventType: "Extension", Event: "PostgresFdwConnect"})
		}
	}
	return found
}

// explainWaits leaves the processes as they are if the server does not tell.
func (h *host) explainWaits(ctx context.Context) {
	for _, line := range h.pool.probe(ctx, fmt.Sprintf(waitsQuery, strings.Join(slices.Collect(maps.Keys(h.silent)), ", "))).Rows {
		var wait remoteWait
		if json.Unmarshal([]byte(line), &wait) != nil || h.silent[wait.Process] == nil {
			continue
		}
		process := h.silent[wait.Process]
		if wait.EventType != "" && wait.EventType != "Client" {
			process.EventType, process.Event = wait.EventType, wait.Event
		}
		for _, blocker := range wait.Blockers {
			process.Blockers = append(process.Blockers, h.clients[blocker])
		}
		for _, lock := range wait.Locks {
			lock.Client = h.clients[lock.Holder]
			process.Locks = append(process.Locks, lock.RemoteLock)
		}
	}
}
