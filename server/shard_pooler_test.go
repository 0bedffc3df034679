package server_test

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

// hostileSettings would each change an answer, or end a session, if they reached one of ours.
const hostileSettings = `array_nulls = off; standard_conforming_strings = off; transform_null_equals = on; bytea_output = escape;
	extra_float_digits = -5; DateStyle = 'German'; IntervalStyle = sql_standard; TimeZone = 'Asia/Kolkata'; search_path = public, pg_catalog;
	quote_all_identifiers = on; default_transaction_isolation = serializable; exit_on_error = on; timezone_abbreviations = 'India'`

// expectOwnSettings gives new sessions on shard 0 the hostile settings, and checks that no answer changes.
func (c *shardCluster) expectOwnSettings() {
	const record = "CREATE TYPE parcel AS (tags text[], ratio float8, day date, span interval, raw bytea, at timestamptz);"
	const value = `("{x,NULL,""a\\\\b""}",0.1234567890123,2020-03-04,"-1 days +02:00:00","\\x5c00","2020-01-01 00:00:00+00")`
	c.shards[0].run(record + `CREATE TABLE parcels (id int, p parcel, word text);
		CREATE FUNCTION never(int, int) RETURNS bool LANGUAGE sql AS 'SELECT false';
		CREATE OPERATOR public.> (FUNCTION = never, LEFTARG = int, RIGHTARG = int);
		CREATE VIEW seen AS SELECT current_setting('transaction_isolation') || ' ' || current_setting('transform_null_equals')
			|| ' ' || quote_ident('a') || ' ' || ('2020-01-01 02:00 ' || current_setting('app.zone'))::timestamptz AS word`)
	c.shards[0].run("ALTER ROLE postgres SET app.zone = 'IST'")
	for setting := range strings.SplitSeq(hostileSettings, ";") {
		c.shards[0].run("ALTER ROLE postgres SET " + setting)
	}
	defer c.shards[0].run("ALTER ROLE postgres RESET ALL")
	c.run(record + "CREATE FOREIGN TABLE parcels (id int, p parcel, word text) SERVER s0; CREATE FOREIGN TABLE seen (word text) SERVER s0")
	c.run(`INSERT INTO parcels VALUES (1, $1, 'a\b')`, value)
	c.shards[0].expect("SELECT p FROM parcels", value)
	c.expect("SELECT word FROM seen", "read committed off a 2020-01-01 00:00:00+00")
	for _, begin := range []string{"BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ"} {
		c.run(begin)
		c.expect(`SELECT p FROM parcels WHERE id > 0 AND word = 'a\b'`, value)
		c.fails("SELECT FROM parcels WHERE 1 / (id - 1) = 1", "22012", "division by zero")
		c.run("ROLLBACK")
	}
}

func TestShardSettingsAreOverridden(t *testing.T) {
	t.Parallel()
	newShardCluster(t, pgtest.New(t, pgtest.Config{Major: pgtest.Oldest()})).expectOwnSettings()
}

func TestShardsBehindPgBouncer(t *testing.T) {
	t.Parallel()
	shards := []*pgtest.Server{pgtest.New(t, pgtest.Config{}), pgtest.New(t, pgtest.Config{Major: pgtest.Newest()})}
	for _, mode := range []string{"session", "transaction"} {
		start := func(t *testing.T, settings ...string) (c *shardCluster, port int) {
			c = newShardCluster(t, shards...)
			for i, pg := range shards {
				port = pgtest.NewPooler(t, pg, append(settings, "pool_mode = "+mode)...)
				c.run(fmt.Sprintf("ALTER SERVER s%d OPTIONS (SET port '%d')", i, port))
			}
			return c, port
		}

		t.Run(mode+"/settings", func(t *testing.T) {
			c, port := start(t)
			c.expectOwnSettings()
			c.listed()
			c.run("SELECT FROM t")
			neighbour := newSQLClient(t, fmt.Sprintf("postgres://postgres@127.0.0.1:%d/postgres?sslmode=disable", port))
			neighbour.expect("SHOW search_path", `"$user", public`)
		})

		t.Run(mode+"/more clients than processes", func(t *testing.T) {
			c, _ := start(t, "default_pool_size = 3", "max_client_conn = 12")
			const tables = 6
			for i := range tables {
				c.shards[0].run(fmt.Sprintf("CREATE TABLE t%d AS SELECT %[1]d AS v", i))
				c.run(fmt.Sprintf("CREATE FOREIGN TABLE t%d (v int) SERVER s0", i))
			}
			c.listed()
			c.run("INSERT INTO t VALUES (0, 5), (1, -5)")
			var clients sync.WaitGroup
			for i := range tables {
				client := c.connect()
				clients.Go(func() {
					for n := i; n < i+20; n++ {
						a, b := n%tables, (n+1)%tables
						client.expect(fmt.Sprint("SELECT v FROM t", a), strconv.Itoa(a))
						client.expect(fmt.Sprintf("SELECT sum(v) FROM (TABLE t%d UNION ALL TABLE t%d) s", a, b), strconv.Itoa(a+b))
						client.expect("INSERT INTO t VALUES (0, 1), (1, -1)", "")
						client.expect("UPDATE t SET v = v WHERE abs(v) = 5", "")
					}
				})
			}
			clients.Wait()
			c.run("SET foreign_commit_wait = off; INSERT INTO t SELECT n % 2, 0 FROM generate_series(1, 1000) n")
			c.expect("SELECT count(*), sum(v) FROM t", "1242,0")
		})

		t.Run(mode+"/cancels and deadlocks", func(t *testing.T) {
			c, _ := start(t)
			c.listed()
			c.run("INSERT INTO t VALUES (0, 0), (1, 0)")
			other := c.connect()
			c.run("SET deadlock_timeout = 10; BEGIN; UPDATE t SET v = 1 WHERE k = 0")
			wait := other.start("UPDATE t SET v = 2 WHERE k = 0")
			c.shards[0].await(awaitingLock, "1")
			noError(t, other.PgConn().CancelRequest(t.Context()))
			c.expectError(wait(), "57014", "")
			c.shards[0].await(awaitingLock, "0")

			other.run("SET deadlock_timeout = 10; BEGIN; UPDATE t SET v = 1 WHERE k = 1")
			first, second := c.start("UPDATE t SET v = 1 WHERE k = 1; COMMIT"), other.start("UPDATE t SET v = 1 WHERE k = 0; COMMIT")
			c.expectError(errors.Join(first(), second()), "40P01", "")
			c.expect("ROLLBACK; SELECT sum(v) FROM t", "2")
		})
	}

	// The connections to the pooler outlive the primary.
	t.Run("failover", func(t *testing.T) {
		primary := pgtest.New(t, pgtest.Config{})
		c := newShardCluster(t, primary, shards[1])
		c.run(fmt.Sprintf("ALTER SERVER s0 OPTIONS (SET port '%d')", pgtest.NewPooler(t, primary, "pool_mode = transaction", "server_login_retry = 0")))
		c.listed()
		c.holdCommits(1)
		standby := pgtest.NewStandby(t, primary)
		resume := c.pauseCommit("INSERT INTO t VALUES (0, 1), (1, 1)")
		c.shards[0].await("SELECT replay_lsn >= pg_current_wal_flush_lsn() FROM pg_stat_replication", "t")
		noError(t, standby.Crash(), resume(), standby.Replace(primary))
		c.expect("SELECT count(*) FROM t", "2")
	})
}
