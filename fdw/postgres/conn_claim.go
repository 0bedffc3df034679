package postgres

import (
	"context"
	"fmt"
	"hash/crc32"
	"strings"
	"sync"
	"time"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/layout"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// A shard server works for one run of one coordinator. It has that run's name in a table, and each connection holds an advisory lock
// that is named after its run. A connection takes its lock and then reads the name. A successor writes the name and then ends all
// who hold an older lock. So whichever comes first, no connection of the old run is left once the new one has any.
// Behind a pooler, each transaction does what a connection would.

// Claimant is the coordinator whose connections these are.
type Claimant interface {
	// Run names this start of it. Succeeds reports whether it knows all that another run has done.
	Run() string
	Succeeds(run string) bool
	// Adopts reports whether it is checking its map against the shards, and so may take over from a run that it does not know.
	Adopts() bool
}

// claims has the servers that a run is not to adopt: it has been their owner, or has found another at work there.
type claims struct{ settled sync.Map } // of types.OID

func (c *claims) settle(server types.OID) { c.settled.Store(server, true) }

func (c *claims) isSettled(server types.OID) bool {
	_, settled := c.settled.Load(server)
	return settled
}

// Run implements fdw.ShardHost.
func (w *wrapper) Run() string { return w.config.Claimant.Run() }

func lockKey(name string) uint32 { return crc32.ChecksumIEEE([]byte(name)) >> 1 }

// claim fails unless the server is this run's alone, or has yet to join its cluster.
func (c *conn) claim(ctx context.Context) error {
	w, server := c.pool.wrapper, c.pool.Server
	run, table := w.Run(), layout.OwnerTable(c.pool.Cluster)
	cluster, own := lockKey(c.pool.Cluster), lockKey(run)
	others := fmt.Sprintf(`pg_catalog.pg_locks WHERE locktype = 'advisory' AND classid = %d AND objid <> %d AND objsubid = 2 AND pid IS NOT NULL
		AND database = (SELECT oid FROM pg_catalog.pg_database WHERE datname = pg_catalog.current_database())`, cluster, own)
	if !c.pooled() {
		c.command(fmt.Sprintf("SELECT pg_catalog.pg_advisory_lock_shared(%d, %d)", cluster, own))
	}
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		lines, err := c.column(ctx, fmt.Sprintf("SELECT pg_catalog.concat(run, ' ', (SELECT pg_catalog.count(*) FROM %s)) FROM %s", others, table))
		if pgerr.Is(err, pgerr.UndefinedTable) || pgerr.Is(err, pgerr.InvalidSchemaName) {
			return nil
		} else if err != nil {
			return err
		} else if len(lines) == 0 {
			return errMalformed
		}
		owner, sessions, _ := strings.Cut(lines[len(lines)-1], " ")
		next := fmt.Sprintf("UPDATE %s SET run = %s WHERE run = %s RETURNING run", table, quote.QuoteLiteral(run), quote.QuoteLiteral(owner))
		switch {
		case owner == run && sessions == "0":
			if w.claims.settle(server); c.pooled() {
				// The commands after this are already on their way, so only an error can stop them.
				c.preamble += fmt.Sprintf(" FROM pg_catalog.pg_advisory_xact_lock_shared(%d, %d) WHERE 1 = 1 / (SELECT pg_catalog.count(*) FROM %s WHERE run = %s)",
					cluster, own, table, quote.QuoteLiteral(run))
			}
			return nil
		case owner == run:
			time.Sleep(pause)
			next = "SELECT pg_catalog.pg_terminate_backend(pid)::text FROM " + others
		case w.config.Claimant.Succeeds(owner):
		case sessions != "0":
			w.claims.settle(server)
			return errOwned(c.pool.Name, "Another coordinator of this cluster is using it.")
		case w.claims.isSettled(server) || !w.config.Claimant.Adopts():
			return errOwned(c.pool.Name, "Another coordinator of this cluster has used it since this one last did.")
		}
		if _, err := c.column(ctx, next); err != nil {
			return err
		}
	}
}

func errOwned(server, detail string) error {
	return fdw.OwnedError{Cause: pgerr.New(pgerr.ObjectNotInPrerequisiteState, `shard server "%s" belongs to another coordinator`, server).
		WithDetail("%s", detail).WithHint("Stop one of the two, and restart the other.")}
}
