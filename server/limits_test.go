package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// answerOrCode runs a query, and returns its first value or its SQLSTATE.
func answerOrCode(t *testing.T, conn *pgconn.PgConn, sql string) string {
	t.Helper()
	results, err := conn.Exec(t.Context(), sql).ReadAll()
	if failure, ok := err.(*pgconn.PgError); ok {
		return failure.Code
	} else if err != nil {
		t.Fatal(err)
	}
	return string(results[len(results)-1].Rows[0][0])
}

func connectToNew(t *testing.T, settings map[string]string) *pgconn.PgConn {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), openServer(t, settings).URL("postgres"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return conn
}

func nest(times int, innermost, format string) string {
	for range times {
		innermost = fmt.Sprintf(format, innermost)
	}
	return innermost
}

// Each of these would take exponential or cubic time if a step copied what the last had made.
func TestShortStatementsStaySmall(t *testing.T) {
	conn := connectToNew(t, nil)
	views := "CREATE VIEW v0 AS SELECT 1 AS a;"
	for i := range 20 {
		views += fmt.Sprintf("CREATE VIEW v%d AS SELECT x.a FROM v%d x, v%[2]d y;", i+1, i)
	}
	for name, c := range map[string]struct{ sql, want string }{
		"BETWEEN":    {"SELECT " + nest(40, "true", "(%s BETWEEN false AND true)"), "54001"},
		"FOR UPDATE": {"CREATE TEMP TABLE t (a int); " + nest(30, "SELECT a FROM t", "SELECT a FROM t WHERE a IN (%s) FOR UPDATE"), "54001"},
		"views":      {views, "54001"},
		"doubling": {
			"SELECT count(*) FROM (" + nest(60, "SELECT g * 1.0 AS a FROM generate_series(1, 2) g", "SELECT a + a AS a FROM (%s) s") + ") s WHERE a > 0", "2",
		},
		"UNION ALL": {"SELECT count(*) FROM (SELECT 1" + strings.Repeat(" UNION ALL SELECT 1", 999) + ") s", "1000"},
	} {
		if got := answerOrCode(t, conn, c.sql); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestStatementThatOutgrowsMemoryFails(t *testing.T) {
	conn := connectToNew(t, map[string]string{"max_server_memory": "200MB", "shared_buffers": "16MB"})
	// A window holds its whole partition.
	const endless = "SELECT max(n) FROM (SELECT count(*) OVER () + g AS n FROM generate_series(1, 1000000000) g) s"
	if got := answerOrCode(t, conn, endless); got != "53200" {
		t.Errorf("got %s, want 53200", got)
	}
	if got := answerOrCode(t, conn, "SELECT 1"); got != "1" {
		t.Errorf("afterwards got %s, want 1", got)
	}
}
