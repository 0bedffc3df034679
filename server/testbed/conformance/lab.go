package conformance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/server"
	"github.com/tributarydb/tributary/server/testbed"
)

const tables = `CREATE TABLE t AS SELECT g AS id, nullif(g * 7 % 101, 3) AS k, g % 64 / 4::float8 AS x, nullif('s' || g % 13, 's5') AS s FROM generate_series(1, 5000) g;
	CREATE TABLE u AS SELECT * FROM t WHERE id % 40 = 0`

// queries have one right answer, but for its order where they ask for none.
var queries = []string{
	"SELECT * FROM t WHERE k < 50",
	"SELECT * FROM t WHERE id < 0 ORDER BY id",
	"SELECT * FROM t ORDER BY s DESC, k NULLS FIRST, id",
	"SELECT * FROM t ORDER BY x, id LIMIT 7 OFFSET 2",
	"SELECT DISTINCT k, s FROM t",
	"SELECT count(*), sum(x), min(s) FROM t",
	"SELECT s, count(*), sum(k) FROM t GROUP BY s HAVING count(*) > 384",
	"SELECT t.id, u.id FROM t JOIN u ON t.k = u.k AND t.x < u.x",
	"SELECT t.id, u.id FROM t FULL JOIN u ON t.id = u.id + 1 AND t.s = u.s",
	"SELECT id FROM u WHERE NOT EXISTS (SELECT FROM t WHERE t.k = u.id)",
	"SELECT k FROM t UNION ALL SELECT id FROM u",
	"SELECT id, rank() OVER (PARTITION BY s ORDER BY k) FROM u",
}

var strategies = []string{
	"SET max_parallel_workers_per_gather = 0; SET batch_size = 2048",
	"SET max_parallel_workers_per_gather = 0; SET batch_size = 1",
	"SET max_parallel_workers_per_gather = 7; SET batch_size = 100; SET min_parallel_table_scan_size = 0",
}

// lab is a server of its own with the extensions, and a connection to it.
type lab struct {
	dir  string
	db   *server.Server
	conn *pgconn.PgConn
}

func openLab(ctx context.Context, extensions testbed.Extensions) (l *lab, err error) {
	l = &lab{}
	if l.dir, err = os.MkdirTemp("", "tributary-conformance-"); err == nil {
		l.db, err = server.Open(server.Config{Dir: l.dir, Settings: map[string]string{"page_rows": "64"}, Extensions: extensions})
	}
	if err == nil {
		l.conn, err = pgconn.Connect(ctx, l.db.URL("postgres"))
	}
	if err != nil {
		return nil, errors.Join(err, l.close())
	}
	return l, nil
}

func (l *lab) close() (err error) {
	if l.conn != nil {
		err = l.conn.Close(context.Background())
	}
	if l.db != nil {
		err = errors.Join(err, l.db.Close())
	}
	return errors.Join(err, os.RemoveAll(l.dir))
}

// patience is how long a statement may take before it is held to hang.
const patience = time.Minute

// rows returns those of the last of some statements that has any columns.
func (l *lab) rows(ctx context.Context, sql string) (rows []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	results, err := l.conn.Exec(ctx, sql).ReadAll()
	if pgconn.Timeout(err) {
		l.db = nil // closing it would wait for the statement
		return nil, fmt.Errorf("it hangs, or ignores its context: %w", err)
	}
	for _, result := range results {
		if len(result.FieldDescriptions) > 0 {
			rows = nil
		}
		for _, row := range result.Rows {
			rows = append(rows, fmt.Sprintf("%q", row))
		}
	}
	return rows, err
}

// compare runs a query in several ways under one SET statement, and expects the answer that it has under another.
func (l *lab) compare(ctx context.Context, query, without, with string) error {
	ordered := strings.Contains(query[strings.LastIndex(query, ")")+1:], "ORDER BY")
	for _, trial := range []struct{ name, sql string }{
		{"as it is", query},
		{"after an early close", "SELECT FROM (" + query + ") q LIMIT 1; BEGIN; DECLARE c CURSOR FOR " + query + "; MOVE 2 IN c; COMMIT; " + query},
		{"run again", "PREPARE p AS " + query + "; EXECUTE p; EXECUTE p; DEALLOCATE p"},
		{"rescanned", "SELECT n, (SELECT count(*) FROM (SELECT FROM (" + query + ") q LIMIT n) part) FROM (VALUES (1), (100000), (0), (3), (100001)) v(n) ORDER BY n"},
	} {
		want, err := l.rows(ctx, without+"; "+strategies[0]+"; "+trial.sql)
		if !ordered {
			slices.Sort(want)
		}
		for i := 0; i < len(strategies) && err == nil; i++ {
			var got []string
			got, err = l.rows(ctx, with+"; "+strategies[i]+"; "+trial.sql)
			if !ordered {
				slices.Sort(got)
			}
			if err == nil && !slices.Equal(got, want) {
				err = fmt.Errorf("the answer differs (%d rows, for %d) after %s", len(got), len(want), strategies[i])
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", trial.name, err)
		}
	}
	return nil
}

// cancel stops an endless rescan of a query, at whatever point it has reached.
func (l *lab) cancel(ctx context.Context, query, with string) error {
	const queryCanceled = "57014"
	if _, err := l.rows(ctx, with+"; "+strategies[len(strategies)-1]); err != nil {
		return err
	}
	_, err := l.rows(ctx, "SET LOCAL statement_timeout = 15; SELECT sum((SELECT count(*) FROM (SELECT FROM ("+query+
		") q LIMIT n + 100000) part)) FROM generate_series(1, 1000000000) n")
	if failure, _ := errors.AsType[*pgconn.PgError](err); failure == nil || failure.Code != queryCanceled {
		return errors.Join(errors.New("it was not cancelled"), err)
	}
	return nil
}
