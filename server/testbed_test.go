package server_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/server"
	"github.com/tributarydb/tributary/server/testbed"
)

// spreadTable makes t, with a local partition and three on a shard, and a small local table u.
func spreadTable(t *testing.T) sqlClient {
	shard := pgtest.New(t, pgtest.Config{Major: 18})
	remote := newSQLClient(t, shard.URL("postgres"))
	c := newSQLClient(t, openServer(t, map[string]string{"page_rows": "64"}).URL("postgres"))
	c.run(`CREATE EXTENSION postgres_fdw; CREATE TABLE t (id int, k int, s text) PARTITION BY LIST (k); CREATE TABLE t0 PARTITION OF t FOR VALUES IN (0);
		INSERT INTO t SELECT g, 0, md5(g::text) FROM generate_series(4, 12000, 4) g; CREATE TABLE u AS SELECT g AS id, g % 7 AS n FROM generate_series(1, 12000, 3) g`)
	for k := 1; k <= 3; k++ {
		remote.run(fmt.Sprintf("CREATE TABLE t%[1]d AS SELECT g AS id, %[1]d AS k, md5(g::text) AS s FROM generate_series(%[1]d, 12000, 4) g", k))
		c.run(fmt.Sprintf(`CREATE SERVER s%[1]d FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '%[2]d', dbname 'postgres');
			CREATE USER MAPPING FOR postgres SERVER s%[1]d; CREATE FOREIGN TABLE t%[1]d PARTITION OF t FOR VALUES IN (%[1]d) SERVER s%[1]d`, k, remote.Config().Port))
	}
	return c
}

func TestStrategiesChangeNoAnswer(t *testing.T) {
	c := spreadTable(t)
	queries := []string{
		"SELECT n, count(*), max(s) FROM t JOIN u USING (id) GROUP BY n ORDER BY n",
		"SELECT id, s FROM t ORDER BY s DESC LIMIT 5 OFFSET 3",
		"SELECT md5(string_agg(s, '')) FROM (SELECT s FROM t ORDER BY id) sorted",
		"SELECT count(*) FROM (SELECT * FROM t LIMIT 100) part",
		"SELECT x, (SELECT count(DISTINCT left(s, 2)) FROM t WHERE k = x) FROM generate_series(0, 4) x ORDER BY x",
	}
	var want []string
	for _, query := range queries {
		want = append(want, c.run(query))
	}
	for _, setting := range []string{
		"append_mode = sync", "append_mode = async", "append_mode = workers", "append_mode = gather",
		"enable_async_merge_append = off", "page_allocator = mutex", "page_allocator = batched", "prefetch_depth = 1",
		"prefetch_depth = 100", "fetch_size = 7", "batch_size = 1",
	} {
		for _, workers := range []int{0, 3} {
			c.run(fmt.Sprintf("RESET ALL; SET %s; SET max_parallel_workers_per_gather = %d; SET min_parallel_table_scan_size = 0", setting, workers))
			for i, query := range queries {
				c.expect(query, want[i])
			}
		}
	}
	c.run("RESET ALL; SET max_parallel_workers_per_gather = 1; SET append_mode = gather")
	plan := c.run("EXPLAIN (COSTS OFF) SELECT * FROM t")
	if !strings.HasPrefix(plan, "Gather") || !strings.Contains(plan, "Async Foreign Scan") {
		t.Errorf("the Append is not under a Gather: %s", plan)
	}
	if _, err := c.try("SET page_allocator = nothing"); !strings.Contains(describeError(err), "atomic, batched, mutex") {
		t.Errorf("an unknown allocator: %s", describeError(err))
	}
}

type explained struct {
	Type    string `json:"Node Type"`
	Rows    int    `json:"Actual Rows"`
	Pages   []int  `json:"Pages by Worker"`
	Bytes   int    `json:"Remote Bytes"`
	Spilled int    `json:"Spilled Bytes"`
	Plans   []explained
}

func (e explained) all(nodeType string) (found []explained) {
	if e.Type == nodeType {
		found = append(found, e)
	}
	for _, input := range e.Plans {
		found = append(found, input.all(nodeType)...)
	}
	return found
}

func TestExplainShowsWhatRan(t *testing.T) {
	c := spreadTable(t)
	c.run("SET min_parallel_table_scan_size = 0; SET max_parallel_workers_per_gather = 2; SET work_mem = '64kB'; SET disabled_rules = merge_sorted")
	const query = "SELECT * FROM t ORDER BY s"
	var plans []struct{ Plan explained }
	if err := json.Unmarshal([]byte(c.run("EXPLAIN (ANALYZE, BUFFERS, VERBOSE, FORMAT JSON) "+query)), &plans); err != nil {
		t.Fatal(err)
	}
	root := plans[0].Plan
	scan := root.all("Seq Scan")[0]
	if root.Rows != 12000 || len(scan.Pages) != 3 || scan.Pages[0]+scan.Pages[1]+scan.Pages[2] != (3000+63)/64 {
		t.Errorf("got %d rows, and the pages %v", root.Rows, scan.Pages)
	}
	if remote := root.all("Foreign Scan"); len(remote) != 3 || remote[0].Bytes < 3000*32 || root.all("Sort")[0].Spilled == 0 {
		t.Errorf("no traffic or no spill: %+v", root)
	}

	var trace struct {
		TraceEvents []struct{ Args struct{ Name string } }
	}
	var picture struct {
		Texts []string `xml:"text"`
	}
	if err := json.Unmarshal([]byte(c.run("EXPLAIN (ANALYZE, FORMAT TRACE) "+query)), &trace); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal([]byte(c.run("EXPLAIN (ANALYZE, FORMAT SVG) "+query)), &picture); err != nil {
		t.Fatal(err)
	}
	for _, lane := range []string{"leader", "worker 1", "worker 2", "s1 (scan 1)", "s3 (scan 3)"} {
		if !slices.Contains(picture.Texts, lane) || !strings.Contains(fmt.Sprint(trace), lane) {
			t.Errorf("no lane %q among %q, or in the trace", lane, picture.Texts)
		}
	}
}

func TestFaultyExtensionsAreRefused(t *testing.T) {
	kernel := func(*testbed.Vector, []*testbed.Vector, []int32) error { return nil }
	for reason, extensions := range map[string]testbed.Extensions{
		"is built in":       {Functions: []testbed.Function{{Name: "abs", Result: "int4", Kernel: kernel}}},
		"unknown type":      {Functions: []testbed.Function{{Name: "f", Result: "integer", Kernel: kernel}}},
		"no Kernel or New":  {Aggregates: []testbed.Aggregate{{Name: "f", Result: "int4"}}},
		"a name of its own": {Rules: []testbed.Rule{{Name: "decorrelate", Apply: func(testbed.Node) *testbed.Placement { return nil }}}},
		"already exists":    {Wrappers: map[string]testbed.Wrapper{"postgres_fdw": {Scan: func(testbed.Table) testbed.Operator { return nil }}}},
	} {
		_, err := server.Open(server.Config{Dir: t.TempDir(), Extensions: extensions})
		if err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}
