package engine

import (
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
)

const indexedByFunction = `CREATE FUNCTION twice(n int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN (SELECT 2 * n); END';
	CREATE TABLE t (n int);
	CREATE UNIQUE INDEX ON t (twice(n));
	INSERT INTO t SELECT generate_series(1, 100)`

func TestSweepsRunAnIndexesFunctionAfterARestart(t *testing.T) {
	s := startServer(t, vfs.NewMem())
	c := s.connect()
	c.run(indexedByFunction)
	// The old snapshot keeps the sweep for the next run. Half of the listed entries are live again by then.
	s.connect().run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM t")
	c.run("UPDATE t SET n = -n; UPDATE t SET n = -n WHERE n < -50")
	s.stop()
	s.start()
	c = s.connect()
	c.run("VACUUM t")
	c.expect("SELECT count(*) FROM generate_series(-200, 200) g WHERE EXISTS (SELECT FROM t WHERE twice(n) = g OFFSET 0)", "100")
	c.expectError("INSERT INTO t VALUES (51)", "23505")
	c.run("INSERT INTO t VALUES (50)")
}

func TestCheckRunsAnIndexesFunction(t *testing.T) {
	s := &testServer{t: t, dir: t.TempDir(), pageRows: "4", versionMemory: "1MB"}
	check := func(sql string) (found []string) {
		s.start()
		s.connect().run("%s", sql)
		s.stop()
		if err := Check(t.Context(), s.dir, func(damage error) { found = append(found, damage.Error()) }); err != nil {
			t.Fatal(err)
		}
		return found
	}
	if found := check(indexedByFunction); found != nil {
		t.Errorf("a sound index: %q", found)
	}
	found := check("CREATE OR REPLACE FUNCTION twice(n int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN 2 * n + 1; END'")
	if len(found) != 1 || !strings.HasSuffix(found[0], "rows with no entry: 100") {
		t.Errorf("after its function has changed: %q", found)
	}
}
