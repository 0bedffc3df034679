package postgres

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// The view stalled sends 5,000 rows, and then waits for advisory lock 1.
const scanViews = `
	CREATE VIEW numbers AS SELECT generate_series(1, 100000) AS a;
	CREATE VIEW endless AS SELECT generate_series(1, 2000000000) AS a;
	CREATE VIEW stalled AS SELECT a FROM generate_series(1, 5001) a
		WHERE CASE WHEN a > 5000 THEN pg_advisory_xact_lock_shared(1)::text = '' ELSE true END`

// where filters a scan by comparing its first column with a constant.
func where(t *testing.T, scan *plan.Scan, op, constant string) *plan.Scan {
	column := scan.Vars[0]
	value, err := column.Type.Plain().ParseText([]byte(constant), remoteFormat)
	must(t, err)
	for _, f := range builtin.Operators(op) {
		if f.Args[0].Is(column.Type) && f.Args[1].Is(column.Type) {
			scan.Filter = []*expr.Expr{expr.NewCall(f, column.Expr(), expr.NewConst(value, column.Type.Plain()))}
			return scan
		}
	}
	t.Fatalf("no operator %s for %s", op, column.Type)
	return nil
}

func modified(t *testing.T, plain types.Type, args ...int64) types.Type {
	mod, err := plain.Codec.(types.Modifiable).Modifier(args)
	must(t, err)
	return plain.WithMod(mod)
}

func TestScan(t *testing.T) {
	pg := pgtest.New(t, pgtest.Config{})
	newFixture(t, pg).remote(scanViews)
	numbers, endless, stalled := table("numbers", types.Int4), table("endless", types.Int4), table("stalled", types.Int4)
	levels := []txn.Isolation{txn.ReadCommitted, txn.RepeatableRead}

	t.Run("other remote types", func(t *testing.T) {
		f := newFixture(t, pg)
		f.remote(`CREATE TYPE mood AS ENUM ('sad', 'glad')`)
		for _, c := range []struct {
			remote string
			local  types.Type
			want   string
		}{
			{"7::int4", types.Int8, "7"},
			{"-7::int8", types.Int2, "-7"},
			{"'007'::text", types.Int4, "7"},
			{"0.1::float4", types.Float8, "0.1"},
			{"1.236::numeric", modified(t, types.Numeric, 5, 2), "1.24"},
			{"'x'::varchar(3)", types.Text, "x"},
			{"'x'::char(3)", types.Text, "x  "},
			{"'x'::text", modified(t, types.Bpchar, 3), "x  "},
			{"true", types.Text, "t"},
			{"'glad'::mood", types.Text, "glad"},
			{"'2020-01-01 12:00+03'::timestamptz", types.Timestamp, "2020-01-01 09:00:00"},
		} {
			// The connection has statements prepared for the view's last type.
			f.remote("DROP VIEW IF EXISTS v; CREATE VIEW v AS SELECT " + c.remote + " AS a, 1 AS b UNION ALL SELECT NULL, 2")
			filtered := where(t, table("v", c.local, types.Int4), "=", c.want)
			expect(t, f.read(f.alone(), &plan.Project{Input: filtered, Vars: filtered.Vars[1:], Exprs: expr.Exprs(filtered.Vars[1:])}), "1")
			tx := f.begin(txn.RepeatableRead)
			expect(t, f.read(f.statement(tx), filtered), c.want+",1")
			tx.Rollback()
			expect(t, f.read(f.alone(), table("v", c.local)), c.want+" NULL")
		}
		f.remote("CREATE VIEW words AS SELECT 'long'::text AS a")
		_, err := f.try(f.alone(), table("words", types.Int4))
		expectError(t, err, pgerr.InvalidTextRepresentation, `column "a" of foreign table "words"`)
		_, err = f.try(f.alone(), where(t, table("words", modified(t, types.Bpchar, 2)), ">", "a"))
		expectError(t, err, pgerr.StringDataRightTruncation, `column "a" of foreign table "words"`)
		_, err = f.try(f.alone(), table("absent", types.Int4))
		expectError(t, err, pgerr.UndefinedTable, `foreign server "shard"`)
	})

	t.Run("strings compare by their bytes", func(t *testing.T) {
		f := newFixture(t, pgtest.New(t, pgtest.Config{Major: pgtest.Newest()})) // not every build of an older one has ICU
		const blind = "CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
		if f.admin.Exec(t.Context(), blind).Close() != nil {
			t.Skip("this PostgreSQL has no ICU")
		}
		f.remote(`CREATE TABLE letters (a text COLLATE blind); INSERT INTO letters VALUES ('a'), ('A'), ('B')`)
		expect(t, f.read(f.alone(), where(t, table("letters", types.Text), "=", "a")), "a")
		expect(t, f.read(f.alone(), where(t, table("letters", types.Text), "<", "a")), "A B")
	})

	t.Run("another encoding", func(t *testing.T) {
		f := newFixture(t, pg, "dbname", "western")
		f.remote("CREATE DATABASE western ENCODING 'WIN1252' LOCALE 'C' TEMPLATE template0")
		names := table("pg_database", types.Name)
		names.Relation.SchemaName, names.Relation.Columns[0].Name = "pg_catalog", "datname"
		if rows := f.read(f.alone(), names); !strings.Contains(rows, "western") {
			t.Fatalf("got %q", rows)
		}
		_, err := f.try(f.alone(), &plan.Sort{Input: names, Keys: []plan.SortKey{{Expr: names.Vars[0].Expr()}}})
		expectError(t, err, pgerr.FeatureNotSupported, "WIN1252")
	})

	t.Run("values larger than the buffer", func(t *testing.T) {
		f := newFixture(t, pg)
		f.remote("CREATE VIEW wide AS SELECT repeat('x', n) AS a FROM unnest('{1,300000,0,65530,2}'::int[]) n")
		x := func(n int) string { return strings.Repeat("x", n) }
		if f.read(f.alone(), table("wide", types.Text)) != strings.Join([]string{x(1), x(300000), "", x(65530), x(2)}, " ") {
			t.Fatal("the values differ")
		}
	})

	t.Run("no allocation per row", func(t *testing.T) {
		f := newFixture(t, pg)
		f.remote("CREATE VIEW mixed AS SELECT a, a::text AS b, a * 1.5 AS c, a::float8 AS d FROM numbers")
		c := f.open(t.Context(), f.alone(), table("mixed", types.Int4, types.Text, types.Numeric, types.Float8))
		allocations := testing.AllocsPerRun(1, func() {
			for rows := 0; rows < 40000; rows += c.batch.Len() {
				must(t, c.Next(c.batch, vector.MaxRows))
			}
		})
		if allocations > 10000 {
			t.Fatalf("%v allocations for 40,000 rows", allocations)
		}
	})

	t.Run("cancel and early close", func(t *testing.T) {
		for _, isolation := range levels {
			f := newFixture(t, pg)
			f.remote("SELECT pg_advisory_lock(1)")
			tx := f.begin(isolation)
			ctx, cancel := context.WithCancelCause(t.Context())
			c := f.open(ctx, f.statement(tx), stalled)
			must(t, c.Next(c.batch, vector.MaxRows)) // though the result cannot end
			failed := make(chan error)
			go func() { _, err := c.rest(); failed <- err }()
			f.awaitBackends("wait_event = 'advisory'", 1)
			cause := errors.New("enough")
			if cancel(cause); !errors.Is(<-failed, cause) {
				t.Fatal("the scan did not return its context's cause")
			}
			c.Close()
			f.awaitBackends("state = 'active'", 0)
			for range 20 {
				c = f.open(t.Context(), f.statement(tx), endless)
				must(t, c.Next(c.batch, 1))
				c.Close()
				expect(t, f.read(f.statement(tx), where(t, table("numbers", types.Int4), "<", "3")), "1 2")
			}
			must(t, tx.Commit(t.Context(), false))
			f.awaitBackends("state <> 'idle'", 0)
			f.remote("SELECT pg_advisory_unlock(1)")
		}
	})

	t.Run("more scans than connections", func(t *testing.T) {
		for _, isolation := range levels {
			f := newFixture(t, pg, "pool_size", "2")
			f.awaitBackends("true", 0)
			statement, want := f.statement(f.begin(isolation)), series(2, 100000)
			var cursors []*cursor
			for range 5 {
				c := f.open(t.Context(), statement, numbers)
				must(t, c.Next(c.batch, 1))
				cursors = append(cursors, c)
			}
			f.await("SELECT count(*) <= 2 FROM pg_stat_activity WHERE application_name ~ '^tributary( pid=|$)'", "t")
			var group sync.WaitGroup
			for _, c := range cursors {
				group.Go(func() {
					if rows, err := c.rest(); rows != want {
						t.Errorf("the rows differ; error: %v", err)
					}
				})
			}
			group.Wait()
			statement.Txn.Rollback()
			f.wrapper.Close()
		}
	})

	t.Run("lost connections", func(t *testing.T) {
		f := newFixture(t, pg)
		terminate := func() {
			f.remote("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name ~ '^tributary( pid=|$)'")
			f.awaitBackends("true", 0)
		}
		f.remote("SELECT pg_advisory_lock(1)")
		for _, isolation := range levels {
			f.read(f.alone(), numbers)
			terminate()
			c := f.open(t.Context(), f.statement(f.begin(isolation)), stalled)
			must(t, c.Next(c.batch, 1)) // on a new connection
			terminate()
			_, err := c.rest()
			expectError(t, err, pgerr.AdminShutdown, `server "shard"`)
		}
		c := f.open(t.Context(), f.alone(), stalled)
		must(t, c.Next(c.batch, 1))
		must(t, pg.Crash())
		_, err := c.rest()
		expectError(t, err, pgerr.ConnectionFailure, `server "shard"`)
		_, err = f.try(f.alone(), numbers)
		expectError(t, err, pgerr.SqlclientUnableToEstablishSqlconnection, `server "shard"`)
		must(t, pg.Restart())
		expect(t, f.read(f.alone(), where(t, table("numbers", types.Int4), "=", "3")), "3")
	})
}
