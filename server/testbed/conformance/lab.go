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
	"github.com/tributarydb/tributary/sql/quote"
)

// lab is a server of its own with the extensions, and a connection to it.
type lab struct {
	dir  string
	db   *server.Server
	conn *pgconn.PgConn
	// shard, if not nil, is another server that this one reads.
	shard *lab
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

// addShards makes the table f. Its shard is a Tributary, so that nothing need be installed.
func (l *lab) addShards(ctx context.Context) (err error) {
	if l.shard, err = openLab(ctx, testbed.Extensions{}); err != nil {
		return err
	}
	shard, err := pgconn.ParseConfig(l.shard.db.URL("postgres"))
	if err == nil {
		_, err = l.shard.rows(ctx, shardTables)
	}
	if err != nil {
		return err
	}
	script := "CREATE EXTENSION postgres_fdw;"
	for _, name := range []string{"s1", "s2"} {
		script += fmt.Sprintf(`CREATE SERVER %[1]s FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host %[2]s, port '%[3]d', dbname 'postgres');
			CREATE USER MAPPING FOR CURRENT_USER SERVER %[1]s OPTIONS (user %[4]s, password %[5]s);`,
			name, quote.QuoteLiteral(shard.Host), shard.Port, quote.QuoteLiteral(shard.User), quote.QuoteLiteral(shard.Password))
	}
	_, err = l.rows(ctx, script+sharded)
	return err
}

func (l *lab) close() (err error) {
	if l.conn != nil {
		err = l.conn.Close(context.Background())
	}
	if l.db != nil {
		err = errors.Join(err, l.db.Close())
	}
	if l.shard != nil {
		err = errors.Join(err, l.shard.close())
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

func (l *lab) sorted(ctx context.Context, sql string) ([]string, error) {
	rows, err := l.rows(ctx, sql)
	slices.Sort(rows)
	return rows, err
}

// compare runs a query in several ways under one SET statement, and expects the answer that it has under another.
func (l *lab) compare(ctx context.Context, query, without, with string) error {
	ordered := strings.Contains(query[strings.LastIndex(query, ")")+1:], "ORDER BY")
	for _, trial := range []struct{ name, sql string }{
		{"as it is", query},
		{"after an early close", "SELECT FROM (" + query + ") q LIMIT 1; BEGIN; DECLARE c CURSOR FOR " + query + "; MOVE 2 IN c; COMMIT; " + query},
		{"run again", "PREPARE p AS " + query + "; EXECUTE p; EXECUTE p; DEALLOCATE p"},
		{"rescanned", "SELECT v.n, (SELECT count(*) FROM (SELECT FROM (" + query + ") q LIMIT v.n) part) FROM (VALUES (1), (100000), (0), (3), (100001)) v(n) ORDER BY 1"},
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
		") q LIMIT v.n + 100000) part)) FROM generate_series(1, 1000000000) v(n)")
	if failure, _ := errors.AsType[*pgconn.PgError](err); failure == nil || failure.Code != queryCanceled {
		return errors.Join(errors.New("it was not cancelled"), err)
	}
	return nil
}
