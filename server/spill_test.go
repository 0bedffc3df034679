package server_test

import "testing"

// Each statement handles several times the limit on its memory.
func TestLargeInputsSpill(t *testing.T) {
	t.Parallel()
	c := newSQLClient(t, openServer(t, map[string]string{"max_statement_memory": "4MB", "work_mem": "256kB"}).URL("postgres"))
	const rows = " FROM (SELECT g, nullif(g % 5, 0) AS n, lpad(g::text, 80, '0') AS s FROM generate_series(1, 100000) g) t"
	for _, call := range []struct{ window, want string }{
		{"count(*) OVER ()", "100000"},
		{"dense_rank() OVER (ORDER BY g / 2)", "g / 2 + 1"},
		{"lag(s, 30000) OVER (ORDER BY g)", "CASE WHEN g > 30000 THEN lpad((g - 30000)::text, 80, '0') END"},
		{"count(n) OVER (ORDER BY g)", "g - g / 5"},
		{"min(s) OVER (ORDER BY g RANGE 30000 PRECEDING)", "lpad(greatest(1, g - 30000)::text, 80, '0')"},
		{"max(g) OVER (ORDER BY g / 10 GROUPS BETWEEN 4000 PRECEDING AND CURRENT ROW EXCLUDE GROUP)", "nullif(g / 10 * 10 - 1, -1)"},
	} {
		c.expect("SELECT count(*) FROM (SELECT g, s, "+call.window+" AS got"+rows+") w WHERE s > '' AND got IS NOT DISTINCT FROM "+call.want, "100000")
	}
	c.expect("SELECT concat_ws(' ', count(DISTINCT s), sum(DISTINCT g % 80000), right(max(DISTINCT s ORDER BY s DESC), 6))"+rows, "100000 3199960000 100000")
	c.expect("SELECT sum(a + b) FROM (SELECT count(DISTINCT s) a, count(DISTINCT g % 45000) b"+rows+" GROUP BY g % 3) x", "145000")

	c.run(`CREATE TABLE parent (k text PRIMARY KEY);
		CREATE TABLE child (k text REFERENCES parent ON UPDATE CASCADE DEFERRABLE INITIALLY DEFERRED);
		CREATE INDEX ON child (k);
		CREATE TABLE seen (n bigint);
		CREATE FUNCTION tally() RETURNS trigger LANGUAGE plpgsql AS
			'BEGIN INSERT INTO seen SELECT count(*) FROM was JOIN now ON now.k = was.k || ''x''; RETURN NULL; END';
		CREATE TRIGGER tally AFTER UPDATE ON child REFERENCING OLD TABLE was NEW TABLE now EXECUTE FUNCTION tally();
		CREATE FUNCTION keys(n int) RETURNS SETOF text LANGUAGE plpgsql AS
			'BEGIN RETURN QUERY SELECT lpad(g::text, 800, ''0'') FROM generate_series(1, n) g; END'`)
	c.run(`BEGIN; INSERT INTO child SELECT keys(10000);
		SAVEPOINT a; INSERT INTO child SELECT k || 'orphan' FROM keys(10000) k; ROLLBACK TO a;
		INSERT INTO parent SELECT keys(10000); SET CONSTRAINTS ALL IMMEDIATE; ROLLBACK TO a;
		INSERT INTO parent SELECT keys(9999)`)
	if got := answerOrCode(t, c.PgConn(), "COMMIT; SELECT 'committed'"); got != "23503" {
		t.Errorf("the last row's check gave %s, want 23503", got)
	}
	c.run("BEGIN; INSERT INTO child SELECT keys(10000); INSERT INTO parent SELECT keys(10000); COMMIT; UPDATE parent SET k = k || 'x'")
	c.expect("SELECT string_agg(n::text, ' ') FROM seen", "10000")
}
