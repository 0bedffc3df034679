package server_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/server"
)

// sqlClient is a connection whose failures fail the test.
type sqlClient struct {
	t *testing.T
	*pgx.Conn
}

func newSQLClient(t *testing.T, url string) sqlClient {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return sqlClient{t, conn}
}

// try runs SQL, and spells the rows of its last statement as "1,a 2,b". Arguments go by the extended protocol.
func (c sqlClient) try(sql string, args ...string) (string, error) {
	var last *pgconn.Result
	if len(args) == 0 {
		results, err := c.PgConn().Exec(c.t.Context(), sql).ReadAll()
		if err != nil {
			return "", err
		}
		last = results[len(results)-1]
	} else {
		values := make([][]byte, len(args))
		for i, arg := range args {
			values[i] = []byte(arg)
		}
		last = c.PgConn().ExecParams(c.t.Context(), sql, values, nil, nil, nil).Read()
	}
	rows := make([]string, len(last.Rows))
	for i, row := range last.Rows {
		fields := make([]string, len(row))
		for k, field := range row {
			fields[k] = string(field)
			if field == nil {
				fields[k] = "NULL"
			}
		}
		rows[i] = strings.Join(fields, ",")
	}
	return strings.Join(rows, " "), last.Err
}

func (c sqlClient) run(sql string, args ...string) string {
	c.t.Helper()
	rows, err := c.try(sql, args...)
	if err != nil {
		c.t.Fatalf("%s: %s", sql, describeError(err))
	}
	return rows
}

func (c sqlClient) expect(sql, want string, args ...string) {
	c.t.Helper()
	if got, err := c.try(sql, args...); err != nil || got != want {
		c.t.Errorf("%s\n got: %.300s %s\nwant: %.300s", sql, got, describeError(err), want)
	}
}

func describeError(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return strings.Join([]string{e.Code, e.Message, e.Detail, e.Hint, e.Where}, " | ")
	} else if err != nil {
		return err.Error()
	}
	return ""
}

func (c sqlClient) expectError(err error, code, words string) {
	c.t.Helper()
	if got := describeError(err); !strings.HasPrefix(got, code) || !strings.Contains(got, words) {
		c.t.Errorf("got error %q, want %s with %q", got, code, words)
	}
}

func (c sqlClient) fails(sql, code, words string) {
	c.t.Helper()
	_, err := c.try(sql)
	c.expectError(err, code, words)
}

// start runs SQL in the background, and returns a function that waits for its error.
func (c sqlClient) start(sql string) (wait func() error) {
	done := make(chan error, 1)
	go func() { _, err := c.try(sql); done <- err }()
	return func() error { return <-done }
}

func pollUntil(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (c sqlClient) await(sql, want string) {
	c.t.Helper()
	pollUntil(c.t, sql+" to give "+want, func() bool { return c.run(sql) == want })
}

// wrapperBackends selects the wrapper's connections to a shard.
const wrapperBackends = " FROM pg_stat_activity WHERE application_name ~ '^tributary( pid=|$)'"

// shardCluster is a coordinator with the foreign servers s0, s1 and so on.
type shardCluster struct {
	sqlClient
	dir, home   string
	settings    map[string]string
	coordinator *server.Server
	shards      []sqlClient
}

// newShardCluster starts a coordinator, and empties the shards.
func newShardCluster(t *testing.T, shards ...*pgtest.Server) *shardCluster {
	c := &shardCluster{dir: t.TempDir(), settings: map[string]string{"shared_buffers": "16MB"}}
	c.open(t)
	c.run("CREATE EXTENSION postgres_fdw")
	for i, pg := range shards {
		c.shards = append(c.shards, newSQLClient(t, pg.URL("postgres")))
		c.shards[i].run("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
		c.run(fmt.Sprintf(`CREATE SERVER s%d FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '%d');
			CREATE USER MAPPING FOR CURRENT_USER SERVER s%[1]d`, i, pg.Port))
	}
	return c
}

func (c *shardCluster) open(t *testing.T) {
	coordinator, err := server.Open(server.Config{Dir: c.dir, Home: c.home, Settings: c.settings})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = coordinator.Close() })
	c.coordinator, c.sqlClient = coordinator, newSQLClient(t, coordinator.URL("postgres"))
}

func (c *shardCluster) reopen() {
	c.t.Helper()
	if err := c.coordinator.Close(); err != nil {
		c.t.Fatal(err)
	}
	c.open(c.t)
}

func (c *shardCluster) connect() sqlClient { return newSQLClient(c.t, c.coordinator.URL("postgres")) }

// holdCommits makes a transaction that has inserted into a shard's part of t wait there for advisory lock 1 as it
// prepares, and then fail unless v is positive.
func (c *shardCluster) holdCommits(shard int) sqlClient {
	c.shards[shard].run(fmt.Sprintf(`CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS
			$$BEGIN PERFORM pg_advisory_xact_lock_shared(1); ASSERT new.v > 0; RETURN NULL; END$$;
		CREATE CONSTRAINT TRIGGER hold AFTER INSERT ON t_%d INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION hold()`, shard))
	return c.shards[shard]
}

// partition creates a table with a partition on each shard, and a local one for the last bound.
func (c *shardCluster) partition(name, columns, key string, bounds ...string) {
	c.t.Helper()
	c.run(fmt.Sprintf("CREATE TABLE %s (%s) PARTITION BY %s", name, columns, key))
	for i, shard := range c.shards {
		shard.run(fmt.Sprintf("CREATE TABLE %s_%d (%s)", name, i, columns))
		c.run(fmt.Sprintf("CREATE FOREIGN TABLE %s_%d PARTITION OF %[1]s %[3]s SERVER s%[2]d", name, i, bounds[i]))
	}
	c.run(fmt.Sprintf("CREATE TABLE %s_local PARTITION OF %[1]s %s", name, bounds[len(c.shards)]))
}

// listed creates t (k, v), where k is the number of the shard, and any other k is local.
func (c *shardCluster) listed() {
	c.t.Helper()
	var bounds []string
	for i := range c.shards {
		bounds = append(bounds, fmt.Sprintf("FOR VALUES IN (%d)", i))
	}
	c.partition("t", "k int, v int", "LIST (k)", append(bounds, "DEFAULT")...)
}

// stall replaces a shard's part of t by a view that yields some rows, waits for advisory lock 1, and yields one more.
func (c *shardCluster) stall(shard, rows int) {
	c.t.Helper()
	c.shards[shard].run(fmt.Sprintf(`DROP TABLE t_%d; CREATE VIEW t_%[1]d AS SELECT %[1]d AS k, v FROM generate_series(0, %d) v
		WHERE CASE WHEN v = %[2]d THEN pg_advisory_xact_lock_shared(1)::text = '' ELSE true END`, shard, rows))
}
