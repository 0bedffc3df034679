package server_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/server"
	"github.com/tributarydb/tributary/server/testbed"
)

// faults has an addition of each kind, that goes wrong at the place which the setting test.fault names.
type faults struct{ testbed.Settings }

func (f faults) is(place string) bool { return f.Text("test.fault") == place }

func (f faults) at(place string) {
	if f.is(place) {
		panic("a bug in " + place)
	}
}

// Choose reads the children in turn.
func (f faults) Choose(s testbed.Schedule) int {
	if f.at("policy"); f.is("idle") {
		return testbed.Wait
	}
	i := slices.IndexFunc(s.Children(), func(c testbed.Child) bool { return c.State != testbed.Done })
	if s.Children()[i].State == testbed.Waiting {
		s.Count("Started", 1)
	}
	return i
}

// allPairs is a join method that proposes every pair, from a temporary file.
type allPairs struct{ right testbed.Spill }

func buildAllPairs(right testbed.JoinInput) (testbed.JoinTable, error) {
	err, table := right.Parallel(4, func(int) error { faults{right}.at("task"); return nil }), allPairs{right.NewSpill()}
	for b := (*testbed.Batch)(nil); err == nil; {
		if b, err = right.Next(); errors.Is(err, io.EOF) {
			return table, nil
		} else if err == nil {
			err = table.right.Add(b.Cols, b.Rows)
		}
	}
	return nil, err
}

func (t allPairs) Probe(left testbed.JoinInput, out testbed.JoinOutput) error {
	for (faults{left}).at("probe"); !(faults{left}).is("lazy"); {
		b, err := left.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		matched := make([]bool, testbed.MaxRows)
		if err := cmp.Or(t.right.Read(func(right *testbed.Batch) (err error) {
			for _, row := range right.Rows {
				err = cmp.Or(err, out.Pairs(b.Cols, b.Rows, right.Cols, slices.Repeat([]int32{row}, b.Len()), matched))
			}
			return err
		}), out.Finish(b, matched)); err != nil {
			return err
		}
	}
	return nil
}

// numbers is a wrapper's table of 1 to 3. It counts the conditions that it is offered on constants.
type numbers struct {
	testbed.Table
	done bool
}

func (n *numbers) Open(context.Context) error {
	faults{n}.at("open")
	for _, e := range n.Conditions() {
		if v, ok := e.Args()[1].Constant(); ok {
			n.Count(e.Args()[0].String()+" "+e.Op(), v.Word)
		}
	}
	n.done = false
	return nil
}

func (n *numbers) Next() (*testbed.Batch, error) {
	if (faults{n}).at("next"); n.done {
		return nil, io.EOF
	}
	b := n.NewBatch()
	for i := range int64(3) {
		b.AppendRow([]testbed.Value{{Word: i + 1}}[:len(b.Cols)]...)
	}
	n.done = true
	return b, nil
}

func (n *numbers) Close() { faults{n}.at("close") }

func faultyRewrite(p testbed.Planner, n testbed.Node) testbed.Node {
	switch f := (faults{p}); {
	case n.Table() != "u":
	case f.is("twice"):
		return p.Append(n, n)
	case f.is("column"):
		return p.Filter(p.Project(n), p.Call("IS NULL", p.Ref(n.Columns()[0])))
	case f.is("call"):
		p.Call("nothing")
	case f.is("even"):
		return p.Filter(n, p.Call("=", p.Call("%", p.Ref(n.Columns()[0]), p.Const("int4", "2")), p.Const("int4", "0")))
	default:
		f.at("rewrite")
	}
	return nil
}

func openDoors(t *testing.T) sqlClient {
	var counts sync.Map
	x := testbed.Extensions{
		Settings:       []testbed.Setting{{Name: "test.fault", Type: "string"}, {Name: "test.cost", Type: "integer", Default: "1000000000", Max: 1e9}},
		AppendPolicies: map[string]func(testbed.Settings) testbed.AppendPolicy{"turns": func(s testbed.Settings) testbed.AppendPolicy { return faults{s} }},
		Rewrites:       []testbed.Rewrite{{Name: "faulty", Apply: faultyRewrite}},
		JoinMethods:    []testbed.JoinMethod{{Name: "all_pairs", Build: buildAllPairs, Cost: func(s testbed.Settings, _ testbed.Node) float64 { return s.Number("test.cost") }}},
		JoinOrders:     map[string]testbed.JoinOrder{"partial": func(g testbed.JoinGraph) testbed.JoinTree { return g.Leaves()[0] }},
		Wrappers:       map[string]testbed.Wrapper{"numbers": {Scan: func(t testbed.Table) testbed.Operator { return &numbers{Table: t} }}},
		Estimators: map[string]testbed.Estimator{"learning": {
			Observe: func(_ testbed.Settings, r testbed.Relation, rows float64) { counts.Store(r.Key, rows) },
			Rows: func(s testbed.Settings, r testbed.Relation) float64 {
				faults{s}.at("estimator")
				rows, _ := counts.Load(r.Key)
				known, _ := rows.(float64)
				return cmp.Or(known, r.Rows)
			},
		}},
	}
	for _, phase := range []testbed.Phase{testbed.AfterBinding, testbed.BeforeJoinOrder, testbed.AfterJoinOrder, testbed.AfterMethods, testbed.AfterPushdown} {
		x.Rewrites = append(x.Rewrites, testbed.Rewrite{Name: fmt.Sprint("swap", phase), Phase: phase, Apply: func(p testbed.Planner, n testbed.Node) testbed.Node {
			if !(faults{p}).is(fmt.Sprint("swap", phase)) || n.JoinType() != "Inner" || n.Inputs() == nil {
				return nil
			}
			return p.Limit(p.WithInputs(n, n.Inputs()[1], n.Inputs()[0]), p.Const("int8", "9999"), nil)
		}})
	}
	db, err := server.Open(server.Config{Dir: t.TempDir(), Settings: map[string]string{"page_rows": "16"}, Extensions: x})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	c := newSQLClient(t, db.URL("postgres"))
	c.run(`CREATE TABLE t AS SELECT g AS a, g % 10 AS b, g % 10 AS c FROM generate_series(1, 1000) g; CREATE TABLE u AS SELECT generate_series(1, 5) a;
		CREATE EXTENSION numbers; CREATE SERVER s FOREIGN DATA WRAPPER numbers; CREATE FOREIGN TABLE n (a int) SERVER s;
		CREATE TABLE p (a int) PARTITION BY RANGE (a);
		CREATE EXTENSION postgres_fdw; CREATE TABLE empty (a int); SET min_parallel_table_scan_size = 0; SET max_parallel_workers_per_gather = 3`)
	own, err := pgconn.ParseConfig(db.URL("postgres"))
	if err != nil {
		t.Fatal(err)
	}
	for i, table := range []string{"u", "empty"} {
		c.run(fmt.Sprintf(`CREATE SERVER s%[1]d FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '%[2]d', dbname 'postgres');
			CREATE USER MAPPING FOR postgres SERVER s%[1]d OPTIONS (password '%[3]s');
			CREATE FOREIGN TABLE p%[1]d PARTITION OF p FOR VALUES FROM (%[1]d0) TO (%[1]d9) SERVER s%[1]d OPTIONS (table_name '%[4]s')`, i, own.Port, own.Password, table))
	}
	return c
}

func TestDoors(t *testing.T) {
	defer log.SetOutput(os.Stderr)
	log.SetOutput(io.Discard) // the stacks of its panics
	c := openDoors(t)
	shows := func(sql string, want ...string) {
		t.Helper()
		text := c.run(sql)
		for _, line := range want {
			if !strings.Contains(text, line) {
				t.Errorf("%s: no %q in\n%s", sql, line, text)
			}
		}
	}
	const join, both = "SELECT count(*), sum(t.a) FROM t JOIN u ON t.b = u.a", "SELECT a FROM n UNION ALL SELECT a FROM n"

	c.expect("SELECT setting, vartype FROM pg_settings WHERE name = 'test.cost'", "1000000000,integer")
	c.fails("SET test.cost = -1", "22023", "outside the valid range")
	c.fails("ALTER SYSTEM SET test.cost = 'cheap'", "22023", "invalid value")
	c.fails("SET append_policy = nothing", "22023", "invalid value")
	c.run("SET test.cost = 5; RESET test.cost")
	c.expect("SHOW test.cost", "1000000000")

	shows("EXPLAIN ANALYZE SELECT * FROM n WHERE a > (SELECT 1) AND a < 1 + 2", "a <: 3", "rows=1 loops=1")
	shows("EXPLAIN (ANALYZE, ESTIMATES) SELECT * FROM t WHERE b + c < 0 OR a <= 400", "True Rows: 400", "Q-Error")
	shows("EXPLAIN (ANALYZE, ESTIMATES) SELECT * FROM t JOIN u ON t.b = u.a", "True Rows: 500", "True Rows At Least")
	c.run("SET estimator = learning; EXPLAIN ANALYZE SELECT * FROM t x JOIN t y ON x.b = y.b AND x.c = y.c AND x.a + y.a = 20 WHERE x.a < 50")
	shows("EXPLAIN SELECT 1 FROM t y, t x WHERE x.a < 50 AND x.a + y.a = 20 AND y.c = x.c AND y.b = x.b", "rows=3 ")

	for phase := range 5 {
		c.run(fmt.Sprintf("SET test.fault = swap%d", phase))
		shows("EXPLAIN (RULES) "+join, fmt.Sprintf("After swap%d:", phase))
		c.expect("SELECT t.a, u.a, n.a FROM t JOIN u ON t.b = u.a JOIN n ON n.a = u.a - 1 WHERE t.a < 5 ORDER BY 1", "2,2,1 3,3,2 4,4,3")
	}
	c.run("SET test.fault = even")
	c.expect("SELECT sum(a) FROM u", "6")

	c.run("RESET test.fault; SET append_policy = turns; SET test.cost = 0")
	shows("EXPLAIN ANALYZE "+both+" LIMIT 2", "Policy: turns", "Started: 1")
	shows("EXPLAIN ANALYZE SELECT * FROM p WHERE a = (SELECT 2)", "Started: 1", "never executed")
	// The second shard lacks its table, which is not missed until its scan starts.
	c.run("SET defer_foreign_snapshots = on; ALTER FOREIGN TABLE p1 OPTIONS (SET table_name 'missing')")
	shows("EXPLAIN ANALYZE SELECT * FROM p LIMIT 2", "Started: 1", "never executed")
	c.fails("SELECT * FROM p", "42P01", "missing")
	shows("EXPLAIN ANALYZE "+join, "Parallel Hash Join", "Method: all_pairs", "Spilled Bytes", "Join Key Filters")
	c.expect("SELECT count(*), count(u.a) FROM t LEFT JOIN u ON t.b = u.a AND t.a > 500", "1000,250")
	c.expect("SELECT count(*) FROM t WHERE b IN (SELECT a FROM u) AND NOT EXISTS (SELECT FROM u WHERE u.a = t.a)", "495")

	for _, fault := range []struct{ place, sql, message string }{
		{"policy", both, "a bug"}, {"idle", both, "no child can make progress"}, {"open", both, "a bug"}, {"next", both, "a bug"},
		{"task", join, "a bug"}, {"probe", join, "a bug"}, {"lazy", join, "did not read its input"}, {"estimator", join, "a bug"},
		{"rewrite", join, "a bug"}, {"twice", join, "in the plan twice"}, {"column", join, "lacks"}, {"call", join, `rule "faulty": function nothing()`},
	} {
		c.run("SET test.fault = '" + fault.place + "'")
		c.fails(fault.sql, "XX000", fault.message)
		c.run("SET test.fault = 'close'")
		c.expect("SELECT sum(a) FROM ("+both+") q", "12")
		c.expect(join, "500,249000")
	}
	c.run("SET join_order = partial")
	c.fails(join, "XX000", "did not join all")
}
