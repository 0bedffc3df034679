package postgres

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// fixture is a wrapper with one foreign server, named shard.
type fixture struct {
	t       *testing.T
	wrapper *wrapper
	manager *txn.Manager
	catalog *catalog.Catalog
	server  *catalog.Server
	admin   *pgconn.PgConn
}

func options(pairs ...string) (list catalog.Options) {
	for ; len(pairs) > 0; pairs = pairs[2:] {
		list = append(list, catalog.Option{Name: pairs[0], Value: pairs[1]})
	}
	return list
}

func newFixture(t *testing.T, pg *pgtest.Server, serverOptions ...string) *fixture {
	admin, err := pgconn.Connect(t.Context(), pg.URL("postgres"))
	must(t, err)
	f := &fixture{t: t, admin: admin, manager: txn.NewManager()}
	f.wrapper = New(Config{SelfAddress: func() (string, int) { return "127.0.0.1", pg.Port }}).(*wrapper)
	t.Cleanup(func() {
		f.wrapper.Close()
		_ = admin.Close(context.Background())
	})
	f.server = &catalog.Server{Header: catalog.Header{OID: 2, Scope: 1, Name: "shard"}, Options: options(serverOptions...)}
	f.catalog = catalog.New().Put(&catalog.Database{Header: catalog.Header{OID: 1, Name: "postgres"}}).Put(f.server)
	f.mapUser()
	return f
}

func (f *fixture) mapUser(pairs ...string) {
	f.catalog = f.catalog.Put(&catalog.UserMapping{Header: catalog.Header{OID: 3, Scope: 2, Name: catalog.PublicUser}, Options: options(pairs...)})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%+v", *pgerr.From(err))
	}
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}

// expectError checks the code, and that the error has some words in any of its fields.
func expectError(t *testing.T, err error, code pgerr.Code, words string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got no error, want %s", code)
	}
	if e := pgerr.From(err); e.Code != code || !strings.Contains(e.Message+e.Detail+e.Hint+e.Where, words) {
		t.Fatalf("got %+v, want %s with %q", *e, code, words)
	}
}

// remote runs SQL on the shard itself, and returns the first value of its last result.
func (f *fixture) remote(sql string) string {
	f.t.Helper()
	results, err := f.admin.Exec(f.t.Context(), sql).ReadAll()
	must(f.t, err)
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		return string(rows[0][0])
	}
	return ""
}

// await polls until a query on the shard gives an answer.
func (f *fixture) await(sql, want string) {
	f.t.Helper()
	for deadline := time.Now().Add(time.Minute); f.remote(sql) != want; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatalf("%s never gave %s", sql, want)
		}
	}
}

func (f *fixture) awaitBackends(condition string, want int) {
	f.t.Helper()
	f.await("SELECT count(*) FROM pg_stat_activity WHERE application_name ~ '^tributary( pid=|$)' AND "+condition, strconv.Itoa(want))
}

func (f *fixture) begin(isolation txn.Isolation) *txn.Txn {
	t := f.manager.Begin(&txn.Owner{})
	t.Isolation = isolation
	f.t.Cleanup(func() {
		if len(t.Remotes()) > 0 {
			t.Rollback()
		}
	})
	return t
}

// statement starts one with the least work_mem, so that spools reach their files.
func (f *fixture) statement(t *txn.Txn) *fdw.Statement {
	values := *settings.Defaults()
	values.WorkMem, values.MaxParallelWorkersPerGather = 64<<10, 0
	snapshot := t.Snapshot()
	defer snapshot.Release()
	return &fdw.Statement{Txn: t, Settings: &values, Catalog: f.catalog, User: "postgres", Command: snapshot.Command(), Footprint: fdw.Footprint{Scans: 1}}
}

func (f *fixture) alone() *fdw.Statement { return f.statement(f.begin(txn.ReadCommitted)) }

// table describes a foreign table whose columns are named a, b and so on.
func table(name string, columns ...types.Type) *plan.Scan {
	scan := &plan.Scan{Relation: &plan.Relation{Table: &catalog.Table{Header: catalog.Header{Name: name}}, SchemaName: "public"}}
	for i, t := range columns {
		scan.Relation.Columns = append(scan.Relation.Columns, catalog.Column{Name: string(rune('a' + i)), Type: t})
		scan.Vars, scan.Positions = append(scan.Vars, expr.Var{ID: expr.ColumnID(i + 1), Type: t}), append(scan.Positions, i)
	}
	return scan
}

type cursor struct {
	fdw.Scan
	vars  []expr.Var
	batch *vector.Batch
}

func (f *fixture) open(ctx context.Context, statement *fdw.Statement, tree plan.Node) *cursor {
	f.t.Helper()
	node, err := f.wrapper.Pushdown(ctx, statement).Plan(f.server, tree, tree.Columns())
	must(f.t, err)
	c := &cursor{f.wrapper.NewScan(node), node.Vars, vector.NewBatch(expr.Kinds(node.Vars))}
	must(f.t, c.Open(ctx, statement, nil))
	f.t.Cleanup(c.Close)
	return c
}

// rest reads to the end, and spells the rows as "1,a 2,b".
func (c *cursor) rest() (string, error) {
	var rows []string
	for {
		if err := c.Next(c.batch, vector.MaxRows); errors.Is(err, io.EOF) {
			return strings.Join(rows, " "), nil
		} else if err != nil {
			return "", err
		}
		for _, row := range c.batch.Rows {
			fields := make([]string, len(c.vars))
			for i, v := range c.vars {
				if fields[i] = "NULL"; !c.batch.Cols[i].IsNull(row) {
					fields[i] = string(v.Type.AppendText(nil, c.batch.Cols[i].Value(row), remoteFormat))
				}
			}
			rows = append(rows, strings.Join(fields, ","))
		}
	}
}

func (f *fixture) try(statement *fdw.Statement, tree plan.Node) (string, error) {
	c := f.open(f.t.Context(), statement, tree)
	defer c.Close()
	return c.rest()
}

func (f *fixture) read(statement *fdw.Statement, tree plan.Node) string {
	f.t.Helper()
	rows, err := f.try(statement, tree)
	must(f.t, err)
	return rows
}

// insert sends the integers from to to, and stops short of Flush.
func (f *fixture) insert(statement *fdw.Statement, name string, from, to int) inserter {
	f.t.Helper()
	relation := table(name, types.Int4).Relation
	relation.Server = f.server.OID
	in, err := f.wrapper.NewWriter(statement, relation)
	must(f.t, err)
	batch := vector.NewBatch([]vector.Kind{vector.Int})
	for n := from; n <= to; n++ {
		batch.Reset(0)
		batch.AppendRow(vector.IntValue(int64(n)))
		must(f.t, in.Queue(f.t.Context(), fdw.Change{Command: plan.Insert, Rows: batch}, nil))
	}
	return inserter{in}
}

type inserter struct{ fdw.Writer }

func (in inserter) Flush(ctx context.Context) error { return fdw.Flush(ctx, in.Writer) }

func (f *fixture) write(t *txn.Txn, name string, from, to int) error {
	f.t.Helper()
	return f.insert(f.statement(t), name, from, to).Flush(f.t.Context())
}

func series(from, to int) string {
	var numbers []string
	for n := from; n <= to; n++ {
		numbers = append(numbers, strconv.Itoa(n))
	}
	return strings.Join(numbers, " ")
}
