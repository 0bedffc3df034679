package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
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
			"SELECT count(*) FROM (" + nest(60, "SELECT g * 1.0 AS a FROM generate_series(1, 2) g", "SELECT a + a AS a FROM (%s) s") + ") s WHERE a > 0",
			"2",
		},
		"UNION ALL": {"SELECT count(*) FROM (SELECT 1" + strings.Repeat(" UNION ALL SELECT 1", 999) + ") s", "1000"},
	} {
		if got := answerOrCode(t, conn, c.sql); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// listOf joins n copies of format, with {i} and {next} replaced by the number of each and of the next.
func listOf(n int, format, separator string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.NewReplacer("{i}", fmt.Sprint(i), "{next}", fmt.Sprint(i+1)).Replace(format)
	}
	return strings.Join(items, separator)
}

func TestStatementThatOutgrowsMemoryFails(t *testing.T) {
	conn := connectToNew(t, map[string]string{"max_server_memory": "200MB", "shared_buffers": "16MB"})
	for name, sql := range map[string]string{
		"a join's inner side": "WITH c AS MATERIALIZED (SELECT generate_series(1, 1000000000)) SELECT count(*) FROM c, c d",
		"a filled array":      "SELECT cardinality(array_fill(repeat('x', 1000), ARRAY[900000]))",
		"a replacement":       `SELECT length(regexp_replace(repeat('x', 100000), '.*', repeat('\&', 9000)))`,
		"indentation":         "SELECT length(jsonb_pretty((repeat('[', 1000) || repeat('1,', 100000) || '1' || repeat(']', 1000))::jsonb))",
		"a format's width":    "SELECT length(format('%900000000s', 'x'))",
		"an array's elements": "SELECT cardinality(('{' || repeat('1,', 10000000) || '1}')::int[])",
		"an aggregate":        "SELECT length(string_agg(repeat('x', 1000), g::text)) FROM generate_series(1, 1000000000) g",
		"one value":           "SELECT length(repeat('x', 1000000000))",
		"padding":             "SELECT length(rpad('x', 260000000))",
		"a doubling value":    "DO $$DECLARE s text = 'x'; BEGIN LOOP s = s || s; END LOOP; END$$",
		"one batch of values": "SELECT count(to_jsonb(repeat('x', 1000000) || g)) FROM generate_series(1, 2000) g",
		"its text":            "VALUES (0)" + strings.Repeat(", (1)", 1_000_000),
	} {
		if got := answerOrCode(t, conn, sql); got != "53200" {
			t.Errorf("%s: got %s, want 53200", name, got)
		}
	}
	// The commas of a quoted string cost nothing to parse.
	for _, quoted := range []string{"'%s'", `E'\'%s'`, "$tag$%s$tag$"} {
		if got := answerOrCode(t, conn, "SELECT right("+fmt.Sprintf(quoted, strings.Repeat("1,", 1_000_000))+", 2)"); got != "1," {
			t.Errorf("afterwards %s got %s", quoted, got)
		}
	}
}

// Each holder may have a quarter of the server's memory, and together they would want more than all of it.
func TestWorkThatCanSpillDoesNotFail(t *testing.T) {
	c := newSQLClient(t, openServer(t, map[string]string{"max_server_memory": "200MB", "shared_buffers": "16MB"}).URL("postgres"))
	c.run("SET work_mem = '1GB'")
	c.expect(`SELECT count(DISTINCT s) + count(DISTINCT s || 'x')
		FROM (SELECT repeat(md5(n::text), 64) AS s FROM generate_series(1, 40000) n ORDER BY 1 OFFSET 0) sorted`, "80000")
}

// Together these are several times the limit, so none may stay with its session's cached plans.
func TestFinishedStatementsLetGoOfMemory(t *testing.T) {
	c := newSQLClient(t, openServer(t, map[string]string{"max_server_memory": "200MB", "shared_buffers": "16MB"}).URL("postgres"))
	for i := range 12 {
		c.run(fmt.Sprintf(`CREATE FUNCTION f%d() RETURNS int LANGUAGE plpgsql AS
			$$DECLARE n int = 20000000; s text = repeat('x', n); BEGIN RETURN octet_length(s); END$$`, i))
	}
	for i := range 12 {
		c.expect(fmt.Sprintf("SELECT octet_length(repeat('x', n)) AS computed%d FROM generate_series(20000000, 20000000) n", i), "20000000")
		c.expect(fmt.Sprintf("PREPARE folded%d AS SELECT 1 WHERE repeat('x', 20000000) <> random()::text; EXECUTE folded%[1]d", i), "1")
		c.expect(fmt.Sprintf("SELECT f%d()", i), "20000000")
	}
}

// The settings are the defaults of a machine with 1 GB.
func TestExcessesUnderOneGigabyte(t *testing.T) {
	db := openServer(t, map[string]string{
		"max_server_memory":      "358MB",
		"max_statement_memory":   "307MB",
		"shared_buffers":         "256MB",
		"max_transaction_memory": "256MB",
		"work_mem":               "10MB",
	})
	conn := newSQLClient(t, db.URL("postgres"))
	conn.run(`CREATE TABLE t (a int PRIMARY KEY); INSERT INTO t SELECT generate_series(0, 200000, 1000);
		CREATE FUNCTION in_sql(n int) RETURNS int LANGUAGE sql AS 'SELECT in_sql(n + 1)';
		CREATE FUNCTION in_plpgsql(n int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN in_plpgsql(n + 1); END';
		CREATE FUNCTION again() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN EXECUTE 'INSERT INTO ' || tg_table_name || ' VALUES (1)'; RETURN new; END$$;
		CREATE TABLE early (a int); CREATE TRIGGER again BEFORE INSERT ON early FOR EACH ROW EXECUTE FUNCTION again();
		CREATE TABLE late (a int); CREATE TRIGGER again AFTER INSERT ON late FOR EACH ROW EXECUTE FUNCTION again()`)

	for _, truncated := range []string{"Q", "Q\x00\x00\x01\x00SELECT", "Q\x3f\xff\xff\xffSELECT"} {
		c := connectRaw(t, db).write(truncated)
		if err := c.tcp.CloseWrite(); err != nil {
			t.Fatal(err)
		}
		c.expect("FATAL 08006", "closed")
	}
	connectRaw(t, db).write("Q\x40\x00\x00\x01").expect("FATAL 08P01", "closed")

	// These fill every other place, and stay for the rest of the test.
	idle := make([]*rawClient, 499)
	for i := range idle {
		idle[i] = connectRaw(t, db)
	}
	dialRaw(t, db).send(startup(pgproto3.ProtocolVersion30)).expect("AuthenticationOk", "FATAL 53300", "closed")
	idle[0].write("Q\x3f\xff\xff\xffSELECT")
	idle[1].query("SELECT a, generate_series(1, 1000000000) FROM t").expect("RowDescription") // and reads no further

	const endless = "WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT n FROM r) "
	for _, c := range []struct{ name, sql, want string }{
		{"invalid UTF-8", "SELECT '\xc3('", "22021"},
		{"nested parentheses", "SELECT " + strings.Repeat("(", 100_000) + "1" + strings.Repeat(")", 100_000), "54001"},
		{"nested subqueries", nest(5000, "SELECT 1", "SELECT (%s)"), "54001"},
		{"nested JSON", "SELECT repeat('[', 1000000)::jsonb", "54001"},
		{"nested arrays", "SELECT repeat('{', 1000000)::int[]", "54000"},
		{"a long IN list", "SELECT count(*) FROM t WHERE a IN (" + listOf(100_000, "{i}", ",") + ")", "100"},
		{"a recursive query, limited", endless + "SELECT count(*) FROM (TABLE r LIMIT 10000) s", "10000"},
		{"a recursive query, timed", "SET LOCAL statement_timeout = 100; " + endless + "SELECT count(*) FROM r", "57014"},
		{"recursion in SQL", "SELECT in_sql(0)", "54001"},
		{"recursion in PL/pgSQL", "SELECT in_plpgsql(0)", "54001"},
		{"a BEFORE trigger", "INSERT INTO early VALUES (1)", "54001"},
		{"an AFTER trigger", "INSERT INTO late VALUES (1)", "54001"},
		{"a value past 1 GB", "SELECT repeat('x', 2000000000)", "54000"},
	} {
		if got := answerOrCode(t, conn.PgConn(), c.sql); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
		conn.expect("SELECT count(*) FROM t", "201")
	}
	for _, c := range idle[2:] {
		c.run("SELECT 1")
	}
}

// Each would run for minutes at least, so one that cannot be stopped exhausts the test's patience.
func TestLongLoopsCanBeCancelled(t *testing.T) {
	c := connectRaw(t, openServer(t, nil))
	c.run("CREATE TABLE t (a int PRIMARY KEY)")
	c.run("SET statement_timeout = 100")
	const batch = " FROM generate_series(1, 2000) g"
	for name, sql := range map[string]string{
		"planning joins":      "SELECT FROM " + listOf(1000, "t t{i}", ",") + " WHERE " + listOf(999, "t{i}.a = t{next}.a", " AND "),
		"planning subqueries": "SELECT FROM t WHERE " + listOf(1000, "EXISTS (SELECT FROM t x WHERE x.a = t.a + {i})", " AND "),
		"a regex":             "SELECT repeat('a', 20000000) ~ '((a{1,200}){1,200}){1,4}b'",
		"a regex's matches":   "SELECT regexp_matches(repeat('a', 20000000) || 'c', 'a*b|c')",
		"a back reference":    `SELECT (repeat('a', 100000) || g) ~ '^(a*)*\1b$'` + batch,
		"LIKE":                "SELECT repeat('a', 3000000) LIKE '%' || repeat('a_', 100000) || 'b%'",
		"numeric":             "SELECT ln(round(g + 0.1, 16000))" + batch,
		"hashing":             "SELECT md5(s) FROM (SELECT repeat('x', 40000000 + random()::int) s OFFSET 0) one, generate_series(1, 2000)",
		"measuring":           "SELECT length(s) FROM (SELECT repeat('é', 40000000 + random()::int) s OFFSET 0) one, generate_series(1, 2000)",
		"trimming":            "SELECT btrim(repeat('é', 3000000), repeat('è', 3000000) || 'é')",
		"JSON keys":           "SELECT to_jsonb(array_fill(1, ARRAY[200000])) ?| array_fill('k'::text, ARRAY[200000])",
		"NOT IN with NULLs":   "SELECT FROM generate_series(1, 2000) g WHERE (g, g) NOT IN (SELECT NULL::int, -x FROM generate_series(1, 2000000) x)",
		"a sort":              "SELECT FROM generate_series(1, 2000000000) g ORDER BY -g OFFSET 2000000000",
		"a nested loop":       "SELECT FROM generate_series(1, 1000000) a, generate_series(1, 1000000) b WHERE a + b < 0",
		"one key's join":      "SELECT FROM generate_series(1, 999999) a JOIN generate_series(1, 999999) b ON a / 1000000 = b / 1000000 AND a + b < 0",
		"PL/pgSQL":            "DO 'BEGIN LOOP BEGIN LOOP END LOOP; EXCEPTION WHEN others THEN NULL; END; END LOOP; END'",
	} {
		reply := c.query(sql).receive()
		if reply == "RowDescription" {
			reply = c.receive()
		}
		if reply != "ERROR 57014" {
			t.Fatalf("%s: got %s (%s)", name, reply, c.failure.Message)
		}
		c.expect("Ready I")
	}
}
