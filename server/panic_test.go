package server_test

import (
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/server"
	"github.com/tributarydb/tributary/server/testbed"
)

func brokenKernel(*testbed.Vector, []*testbed.Vector, []int32) error { panic("a bug") }

func TestPanicEndsOneStatement(t *testing.T) {
	logged, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { log.SetOutput(os.Stderr); _ = logged.Close() }()
	log.SetOutput(logged)
	db, err := server.Open(server.Config{Dir: t.TempDir(), Settings: map[string]string{"page_rows": "16"}, Extensions: testbed.Extensions{
		Functions: []testbed.Function{{Name: "broken", Args: []string{"int4"}, Result: "int4", Kernel: brokenKernel}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	c := newSQLClient(t, db.URL("postgres"))
	c.run(`CREATE TABLE t AS SELECT generate_series(1, 5000) a;
		SET min_parallel_table_scan_size = 0; SET max_parallel_workers_per_gather = 4`)
	for _, sql := range []string{
		"SELECT broken(1)",
		"SELECT sum(broken(a)) FROM t",
		"SELECT count(*) FROM t GROUP BY broken(a)",
		"SELECT count(*) FROM t x JOIN t y ON broken(x.a) = broken(y.a)",
		"UPDATE t SET a = broken(a)",
	} {
		c.fails(sql, "XX000", "a bug")
		c.expect("SELECT count(*) FROM t", "5000")
	}
	if text, err := os.ReadFile(logged.Name()); err != nil || strings.Count(string(text), "server_test.brokenKernel") < 5 {
		t.Errorf("the log lacks a stack: %s %v", text, err)
	}
}
