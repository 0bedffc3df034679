package launch

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

// In migrations, @ is one of three tables and # a digit. Each keeps the rows. Many do not apply to a table as it is, and fail.
var migrations = []string{
	"SELECT create_distributed_table('@', 'k')",
	"SELECT undistribute_table('@'); SELECT create_distributed_table('@', 'v', colocate_with => 'none')",
	"SELECT undistribute_table('@'); SELECT create_reference_table('@')",
	"SELECT undistribute_table('@'); SELECT create_distributed_table('@', 'k')",
	"SELECT undistribute_table('@')",
	"ALTER TABLE @ ADD c# int NOT NULL DEFAULT #",
	"ALTER TABLE @ ADD c# mood DEFAULT 'ok', ADD CHECK (k > -#)",
	"ALTER TABLE @ DROP c#",
	"ALTER TABLE @ RENAME c# TO d; ALTER TABLE @ DROP d",
	"ALTER TABLE @ ALTER v TYPE bigint",
	"ALTER TABLE @ ALTER v TYPE int",
	"ALTER TYPE mood ADD VALUE 'm#'",
	"CREATE UNIQUE INDEX @_# ON @ (v)",
	"CREATE INDEX CONCURRENTLY @_# ON @ (k, v)",
	"DROP INDEX @_#",
	"DROP INDEX CONCURRENTLY @_#",
	"REINDEX INDEX CONCURRENTLY @_pkey",
	"CREATE TEMP TABLE kept ON COMMIT DROP AS TABLE @; TRUNCATE @; INSERT INTO @ TABLE kept",
	"ALTER TABLE @ RENAME TO old; CREATE TABLE new (k int, v int); SELECT create_distributed_table('new', 'k'); INSERT INTO new SELECT k, v FROM old;" +
		"DROP TABLE old; ALTER TABLE new RENAME TO @; ALTER TABLE @ ADD PRIMARY KEY (k)",
}

// definitionOf spells what the catalog and a shard must agree on, for the table c. A copy of a reference table enforces nothing.
const definitionOf = `concat_ws(' ',
	(SELECT string_agg(concat_ws(':', attname, attnotnull AND sharded, coalesce(
			(SELECT string_agg(enumlabel, '<' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = atttypid), atttypid::regtype::text)), ',' ORDER BY attnum)
		FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attname <> 'tributary_row'),
	(SELECT string_agg(conname, ',' ORDER BY conname) FROM pg_constraint WHERE conrelid = c.oid AND contype = 'c' AND sharded),
	(SELECT string_agg(i.relname || indisvalid, ',' ORDER BY i.relname) FROM pg_index JOIN pg_class i ON i.oid = indexrelid
		WHERE indrelid = c.oid AND i.relname NOT LIKE 'tributary%'))`

// migrator changes the definitions of tables on two shard servers.
type migrator struct {
	t      *testing.T
	dir    string
	shards []*pgtest.Server
	cmd    *exec.Cmd
	conn   *pgconn.PgConn
	done   int
}

func (m *migrator) rows(conn *pgconn.PgConn, sql string) []string {
	m.t.Helper()
	lines, err := query(m.t.Context(), conn, sql)
	if err != nil {
		m.t.Fatalf("%.200s: %v", sql, err)
	}
	slices.Sort(lines[1:])
	return lines[1:]
}

// migrate goes on until a server is lost.
func (m *migrator) migrate(random *rand.Rand) {
	for {
		sql := strings.NewReplacer("@", fmt.Sprint("t", random.IntN(3)), "#", fmt.Sprint(random.IntN(3))).Replace(migrations[random.IntN(len(migrations))])
		_, err := query(m.t.Context(), m.conn, sql)
		switch e, ok := errors.AsType[*pgconn.PgError](err); {
		case err == nil:
			m.done++
		case !ok || strings.HasPrefix(e.Code, "08") || strings.HasPrefix(e.Code, "57"):
			return
		case !strings.HasPrefix(e.Code, "42") && e.Code != "55000" || strings.Contains(e.Message+e.Where, "tributary_"):
			m.t.Errorf("%s: %v (%s)", sql, err, e.Where)
			return
		}
	}
}

// crash stops a shard, the coordinator or both in the midst of migrations, and starts them again.
func (m *migrator) crash(random *rand.Rand, shard *pgtest.Server, coordinator bool) {
	delay, stopped := time.Duration(random.IntN(200_000))*time.Microsecond, make(chan struct{})
	go func() {
		defer close(stopped)
		m.migrate(random)
	}()
	time.Sleep(delay)
	var err error
	if shard != nil {
		err = shard.Crash()
	}
	if coordinator {
		err = errors.Join(err, m.cmd.Process.Kill())
		_ = m.cmd.Wait() // it says that it was killed
	}
	if <-stopped; coordinator {
		m.cmd, m.conn = startServer(m.t, "-D", m.dir, "-c", "default_shard_count=2")
	}
	if shard != nil {
		err = errors.Join(err, shard.Restart())
	}
	if err != nil {
		m.t.Fatal(err)
	}
}

// check reads at once, while transactions may still be in doubt. It then compares each server with the catalog.
func (m *migrator) check() {
	for i := range 3 {
		expectRow(m.t, m.conn, fmt.Sprintf("SELECT count(*), sum(a.v) FROM t%d a JOIN t%d b USING (k)", i, (i+1)%3), "100\t5050")
	}
	// As in PostgreSQL, a command with CONCURRENTLY that was cut short leaves an invalid index, which is to be dropped.
	for _, name := range m.rows(m.conn, "SELECT indexrelid::regclass FROM pg_index WHERE NOT indisvalid") {
		m.rows(m.conn, "DROP INDEX "+name)
	}
	for i, shard := range m.shards {
		conn := connect(m.t, shard.URL("postgres"))
		for deadline := time.Now().Add(time.Minute); len(m.rows(conn, "SELECT gid FROM pg_prepared_xacts")) > 0; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				m.t.Fatal("a transaction stays prepared")
			}
		}
		want := m.rows(m.conn, fmt.Sprintf(`SELECT remote_table, %s FROM (SELECT *, shard_id IS NOT NULL AS sharded FROM pg_shards) s
			JOIN pg_class c ON c.oid = table_name WHERE server_name = 's%d'`, definitionOf, i))
		got := m.rows(conn, `SELECT concat(nspname, '.', relname), `+definitionOf+`
			FROM (SELECT *, nspname !~ '_0_' AS sharded FROM pg_namespace WHERE nspname ~ '^tributary_.*_[0-9]') n
			LEFT JOIN pg_class c ON relnamespace = n.oid AND relkind = 'r'`)
		if !slices.Equal(got, want) {
			m.t.Fatalf("server %d has\n%s\nand the catalog\n%s", i, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		_ = conn.Close(m.t.Context())
	}
}

func TestMigrationsSurviveCrashes(t *testing.T) {
	t.Parallel()
	m := &migrator{t: t, dir: t.TempDir()}
	m.cmd, m.conn = startServer(t, "-D", m.dir, "-c", "default_shard_count=2")
	for i := range 2 {
		m.shards = append(m.shards, pgtest.New(t, pgtest.Config{Settings: map[string]string{"fsync": "off"}}))
		m.rows(m.conn, fmt.Sprintf("SELECT add_shard_server('s%d', '%s')", i, m.shards[i].URL("postgres")))
	}
	for i := range 3 {
		m.rows(m.conn, fmt.Sprintf("CREATE TABLE t%d (k int PRIMARY KEY, v int); INSERT INTO t%[1]d SELECT n, n FROM generate_series(1, 100) n", i))
	}
	m.rows(m.conn, "CREATE TYPE mood AS ENUM ('ok'); SELECT create_distributed_table('t0', 'k')")
	for round := 0; round < killCount() && !t.Failed(); round++ {
		random := rand.New(rand.NewPCG(uint64(round), 0))
		var shard *pgtest.Server
		if round%3 > 0 {
			shard = m.shards[random.IntN(len(m.shards))]
		}
		m.crash(random, shard, round%3 != 1)
		m.check()
	}
	t.Logf("%d migrations were acknowledged", m.done)
}
