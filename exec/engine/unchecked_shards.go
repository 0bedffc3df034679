package engine

import (
	"sync"
	"time"

	"github.com/tributarydb/tributary/exec/internal/ddl"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// shardChecks remembers, until a restart, what has come of checking the foreign tables that are marked Unchecked.
type shardChecks struct {
	mu     sync.Mutex
	byMark map[uint64]shardCheck
}

type shardCheck struct {
	passed bool
	// retry keeps a server that is slow to refuse from holding up every statement.
	retry time.Time
}

func (c *shardChecks) get(table *catalog.Table) shardCheck {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byMark[table.Unchecked]
}

func (c *shardChecks) put(table *catalog.Table, check shardCheck) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byMark == nil {
		c.byMark = map[uint64]shardCheck{}
	}
	c.byMark[table.Unchecked] = check
}

// checkShards comes before a plan relies on the bounds and constraints of foreign tables whose rows have
// not been checked. It reports whether all now have been. One that cannot be read fails only those who need its rows.
func (s *Session) checkShards(tables []*catalog.Table) (settled bool, err error) {
	settled = true
	for _, table := range tables {
		check, start := s.engine.shardChecks.get(table), time.Now()
		if !check.passed && start.After(check.retry) {
			err := s.checkShard(table)
			if err != nil && !ddl.Unreadable(err) {
				return false, pgerr.From(err).WithWhere(`checking foreign table "%s", which could not be read when it got its bound or a constraint`, table.Name)
			}
			// A server that has answered that the table is not there is asked each time, as the table may come at any moment.
			if check = (shardCheck{passed: err == nil}); err != nil && pgerr.From(err).Code[:2] != "42" {
				check.retry = time.Now().Add(10 * time.Since(start))
			}
			s.engine.shardChecks.put(table, check)
		}
		settled = settled && check.passed
	}
	return settled, nil
}

// checkShard falls back on the table's owner, since a user of its parent may have neither a privilege on the table itself nor a user mapping.
func (s *Session) checkShard(table *catalog.Table) error {
	if err := ddl.CheckShard(s, table.OID); !pgerr.Is(err, pgerr.InsufficientPrivilege) && !pgerr.Is(err, pgerr.UndefinedObject) {
		return err
	}
	defer s.runAs(s.Names().OwnerOf(table))()
	return ddl.CheckShard(s, table.OID)
}
