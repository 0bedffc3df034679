package server_test

import (
	"fmt"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

func TestSerializableAcrossShards(t *testing.T) {
	t.Parallel()
	c := newShardCluster(t, pgtest.New(t, pgtest.Config{}), pgtest.New(t, pgtest.Config{Major: pgtest.Oldest()}))
	c.listed()
	c.attachPeer(3)
	c.shards[0].run(`CREATE VIEW seen AS TABLE t_0; CREATE TABLE log (n int PRIMARY KEY); CREATE TABLE keyed (k int PRIMARY KEY, v int);
		INSERT INTO keyed SELECT generate_series(1, 1000), 0; ANALYZE keyed`)
	c.run("IMPORT FOREIGN SCHEMA public LIMIT TO (seen, log, keyed) FROM SERVER s0 INTO public; INSERT INTO t VALUES (0, 0), (1, 0), (9, 0)")
	const begin = "BEGIN ISOLATION LEVEL SERIALIZABLE;"
	read := func(k int) string { return fmt.Sprintf("SELECT sum(v) FROM t WHERE k = %d;", k) }
	write := func(k int) string { return fmt.Sprintf("UPDATE t SET v = v + 1 WHERE k = %d;", k) }
	other := c.connect()
	for name, test := range map[string]struct {
		first, second string
		fails         bool
	}{
		"two shards":      {read(0) + write(1), read(1) + write(0), true},
		"a local table":   {read(0) + write(9), read(9) + write(0), true},
		"a Tributary":     {read(0) + write(3), read(3) + write(0), true},
		"phantoms":        {"TABLE t; INSERT INTO t VALUES (0, 0)", "TABLE t; INSERT INTO t VALUES (1, 0)", true},
		"two phases":      {read(0) + write(1) + write(9), read(1) + write(0) + write(3), true},
		"a remote view":   {"TABLE seen;" + write(1), read(1) + write(0), true},
		"no wait":         {"SET LOCAL foreign_commit_wait = off;" + read(0) + write(1) + write(9), read(1) + write(0), true},
		"one dependency":  {read(0) + write(1), write(0) + write(9), false},
		"other tables":    {"TABLE log;" + write(1), read(1) + write(0), false},
		"inserts":         {"INSERT INTO t VALUES (0, 0), (1, 0)", "INSERT INTO t VALUES (0, 0), (1, 0)", false},
		"a reader":        {write(0) + write(1), "TABLE t", false},
		"rows of a shard": {"UPDATE keyed SET v = 1 WHERE k = 1", "UPDATE keyed SET v = 1 WHERE k = 1000", false},
	} {
		c.run(begin + test.first)
		other.run(begin + test.second)
		c.run("COMMIT")
		between := c.run("SELECT count(*), sum(v) FROM t")
		if _, err := other.try("COMMIT"); test.fails {
			c.expectError(err, "40001", "read/write dependencies")
			c.expect("SELECT count(*), sum(v) FROM t", between)
			other.run(begin + test.second + "; COMMIT")
		} else if err != nil {
			t.Errorf("%s: %s", name, describeError(err))
		}
	}

	// A reader misses one commit, and then sees another that depends on it.
	c.run(begin + read(0))
	other.run(begin + write(0) + "COMMIT;" + begin + read(0) + write(1) + "COMMIT")
	c.fails(read(1)+"COMMIT", "40001", "read/write dependencies")
}
