package server_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"flag"
	"os"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/server/internal/golden"
)

var writeFormat = flag.Bool("format.write", false, "write the fixture of this build's stored format, unless there is one")

// write makes the fixture's data directory from its SQL.
func (f formatFixture) write(t *testing.T) {
	if _, err := os.Stat(f.archive()); !errors.Is(err, os.ErrNotExist) {
		t.Fatalf("%s is never replaced: a change of format needs a new number", f.archive())
	}
	shards := []*pgtest.Server{pgtest.New(t, pgtest.Config{}), pgtest.New(t, pgtest.Config{})}
	c := newShardCluster(t, shards...)
	f.run(t, golden.Runner{URL: c.coordinator.URL("postgres")}, "create")
	leaveDecisionPending(c, shards[0])
	// Wherever the fixture is opened, its resolver must reach nothing. Without its certificates, it fails before it dials.
	for _, name := range []string{"s0", "s1"} {
		c.run("ALTER SERVER " + name + " OPTIONS (ADD sslmode 'verify-full', ADD sslrootcert '/dev/null/none')")
	}
	c.reopen() // moves all so far from the log to a table file

	c.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM t_local") // holds back folds
	f.run(t, golden.Runner{URL: c.coordinator.URL("postgres")}, "change")
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	// The files are taken as a crash would leave them, since a clean stop empties the log.
	if err := errors.Join(archive.AddFS(os.DirFS(c.dir)), archive.Close(), c.coordinator.Close()); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(f.archive(), packed.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
}

// leaveDecisionPending commits a row on each server, and crashes the first shard once it has prepared.
func leaveDecisionPending(c *shardCluster, first *pgtest.Server) {
	c.listed()
	gate := c.holdCommits(1)
	gate.run("SELECT pg_advisory_lock(1)")
	wait := c.start("INSERT INTO t VALUES (0, 1), (1, 1), (9, 1)")
	c.shards[0].await(preparedCount, "1")
	c.shards[0].await("SELECT count(*)"+wrapperBackends+" AND state <> 'idle'", "0")
	if err := first.Crash(); err != nil {
		c.t.Fatal(err)
	}
	gate.run("SELECT pg_advisory_unlock(1)")
	if err := wait(); err != nil {
		c.t.Fatal(err)
	}
}
