package postgres

import (
	"context"
	"hash/maphash"
	"strings"
	"time"

	"github.com/tributarydb/tributary/txn"
)

// access is a set of the ways in which a table is used.
type access uint8

const (
	reading access = 1 << iota
	writing
)

// accesses is what a serializable transaction has used on a server, by table.
type accesses struct {
	// tables is by qualified name, and belongs to the goroutine of the client's connection.
	tables map[string]access
	// The others are set when its snapshot is taken.
	database      uint64
	indirect      *indirection
	before, after txn.Moment
}

// indirection lists the tables of a database whose use may reach others, and so counts as a use of all. It is immutable.
type indirection struct {
	// tables is by qualified name without any quotes. It has the uses that do.
	tables map[string]access
	listed time.Time
}

// indirectionLife is how long that list is reused.
const indirectionLife = time.Second

// indirectionQuery gives "r" for a table that is read through others, and "w" for one that only a write can lead away from, as by a foreign key.
const indirectionQuery = `SELECT concat(CASE WHEN relkind <> 'r' OR relhassubclass OR relrowsecurity THEN 'r' ELSE 'w' END, nspname, '.', relname)
	FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname NOT IN ('pg_catalog', 'information_schema')
	AND (relkind IN ('v', 'p', 'f') OR relkind = 'r' AND (relhassubclass OR relrowsecurity OR relhasrules OR relhastriggers))`

var itemSeed = maphash.MakeSeed()

func unquoted(name string) string { return strings.ReplaceAll(name, `"`, "") }

// noteAccess records a use of a table, if the transaction is serializable.
func (s *session) noteAccess(table string, how access) {
	if s.txn.Isolation != txn.Serializable {
		return
	} else if s.accesses.tables == nil {
		s.accesses.tables = map[string]access{}
	}
	s.accesses.tables[table] |= how
}

// takeSnapshot ends the request that begins a remote transaction above READ COMMITTED.
func (s *session) takeSnapshot(ctx context.Context) error {
	c, a, sql := s.conn, &s.accesses, "SELECT ''"
	if s.txn.Isolation != txn.Serializable {
		_, err := c.column(ctx, sql)
		return err
	}
	if a.indirect = s.pool.indirect.Load(); a.indirect == nil || time.Since(a.indirect.listed) > indirectionLife {
		sql = indirectionQuery
	}
	lines, err := c.column(ctx, sql)
	if err != nil {
		return err
	}
	// Several foreign servers may lead to one database.
	a.database, a.after = maphash.String(itemSeed, choose(c.system == "", s.pool.Endpoint(), c.system)+s.pool.Database), s.txn.Manager().Now()
	if sql == indirectionQuery {
		a.indirect = &indirection{tables: map[string]access{}, listed: time.Now()}
		for _, line := range lines {
			if name, always := strings.CutPrefix(unquoted(line), "r"); always {
				a.indirect.tables[name] = reading | writing
			} else {
				a.indirect.tables[strings.TrimPrefix(name, "w")] |= writing
			}
		}
		s.pool.indirect.Store(a.indirect)
	}
	return nil
}

// Access implements txn.Remote.
func (s *session) Access() txn.Access {
	s.seize()
	defer s.endTurn()
	a := &s.accesses
	all := txn.Access{Place: s.pool.place(), Reads: map[txn.Item]struct{}{}, Writes: map[txn.Item]struct{}{}, Before: a.before, After: a.after}
	if a.after == 0 { // it never reached the server
		return all
	}
	for table, how := range a.tables {
		item := txn.Item{Object: a.database, KeyHash: maphash.String(itemSeed, table)}
		if a.indirect.tables[unquoted(table)]&how != 0 {
			item.KeyHash, how = txn.AnyKey, how|reading
		}
		if how&reading != 0 {
			all.Reads[item] = struct{}{}
		}
		if how&writing != 0 {
			all.Writes[item] = struct{}{}
		}
	}
	return all
}
