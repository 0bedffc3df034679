package extend

import (
	"context"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/server/testbed"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// wrapper takes scans of tables, and no other work.
type wrapper struct {
	fdw.Inert
	given testbed.Wrapper
}

func (w *wrapper) CheckOptions(place fdw.Place, options catalog.Options) error {
	for _, option := range options {
		if place != fdw.OnServer && place != fdw.OnTable || !slices.Contains(w.given.Options, option.Name) {
			return pgerr.New(pgerr.FDWInvalidOptionName, `invalid option "%s"`, option.Name).
				WithHint("Servers and tables may have: %s.", strings.Join(w.given.Options, ", "))
		}
	}
	return nil
}

// tablePlan is the plan of a scan. Its conditions have a parameter for each of the scan's Args.
type tablePlan struct{ conditions []*expr.Expr }

func (*tablePlan) Query() string { return "" }
func (*tablePlan) Async() bool   { return true }
func (*tablePlan) Locks() bool   { return false }

// misleads reports whether a part of a condition keeps it from being offered. Args are computed ahead of any row,
// and so must not fail. And a wrapper is told of no collation, and would compare bytes.
func misleads(part *expr.Expr) bool {
	return part.Fixed() && part.CanFail() || part.Type.Collation != nil && !part.Type.Collation.IsDefault()
}

// Skipping implements plan.Skipper.
func (*tablePlan) Skipping(conditions []*expr.Expr) (_ plan.Remote, args []*expr.Expr) {
	p := &tablePlan{}
	for _, e := range conditions {
		if e.Volatile() || e.HasSubquery() || e.Has(misleads) {
			continue
		}
		p.conditions = append(p.conditions, e.Replace(func(part *expr.Expr) *expr.Expr {
			if !part.Fixed() || part.IsConst() {
				return nil
			}
			args = append(args, part)
			return &expr.Expr{Op: expr.Param, Index: len(args) - 1, Type: part.Type}
		}))
	}
	return p, args
}

func (w *wrapper) Pushdown(context.Context, *fdw.Statement) plan.Pushdown { return w }

func (w *wrapper) Plan(server *catalog.Server, tree plan.Node, columns []expr.Var) (*plan.ForeignScan, error) {
	switch n, _ := tree.(*plan.Scan); {
	case n == nil || len(n.Filter) > 0:
		return nil, nil
	case slices.Contains(n.Positions, plan.RowIDPosition):
		return nil, w.Refuse("writing or locking")
	}
	return &plan.ForeignScan{Server: server, Pushed: tree, Vars: columns, Remote: &tablePlan{}}, nil
}

func (w *wrapper) NewScan(node *plan.ForeignScan) fdw.Scan {
	return &scan{count: func(string, int64) {}, node: node, table: node.Pushed.(*plan.Scan), start: w.given.Scan}
}

// scan is both the testbed.Table and the reader of its operator.
type scan struct {
	values
	node  *plan.ForeignScan
	table *plan.Scan
	start func(testbed.Table) testbed.Operator

	count    func(label string, n int64)
	args     []vector.Value
	format   types.Format
	operator testbed.Operator
	unread   vector.Batch
}

func (s *scan) Option(name string) string {
	value, _ := slices.Concat(s.table.Relation.Options, s.node.Server.Options).Get(name)
	return value
}

func (s *scan) column(v expr.Var) testbed.Column {
	position := s.table.Positions[expr.Position(s.table.Vars, v.ID)]
	return testbed.Column{Name: s.table.Relation.Columns[position].Name, Type: v.Type.Name, ID: position}
}

func (s *scan) Columns() []testbed.Column { return convert(s.node.Vars, s.column) }

func (s *scan) Conditions() []testbed.Expr {
	return convert(s.node.Remote.(*tablePlan).conditions, func(e *expr.Expr) testbed.Expr {
		return namer(s.column).expr(e.Replace(func(part *expr.Expr) *expr.Expr {
			if part.Op != expr.Param {
				return nil
			}
			return expr.NewConst(s.args[part.Index], part.Type)
		}))
	})
}

// CountWith implements fdw.Counting.
func (s *scan) CountWith(count func(string, int64)) { s.count = count }

func (s *scan) Count(label string, n int64) { s.count(label, n) }

func (s *scan) NewBatch() *vector.Batch { return vector.NewBatch(expr.Kinds(s.node.Vars)) }

func (s *scan) Parse(column int, text string) (vector.Value, error) {
	if err := types.CheckEncoding(vector.ViewString(text)); err != nil {
		return vector.Null, err
	}
	return s.node.Vars[column].Type.ParseText([]byte(text), &s.format)
}

func (s *scan) Open(ctx context.Context, statement *fdw.Statement, args []vector.Value) error {
	s.values, s.args = values{statement.Settings}, convert(args, vector.Value.Clone)
	s.format, s.unread.Rows = statement.Settings.Format, nil
	if s.operator == nil {
		s.operator = s.start(s)
	}
	err := pgerr.Contain(func() error { return s.operator.Open(ctx) })
	if err != nil {
		s.Close()
	}
	return err
}

func (s *scan) Next(out *vector.Batch, limit int) error {
	for s.unread.Len() == 0 {
		b, err := s.operator.Next()
		if err != nil {
			return err
		}
		s.unread = *b
	}
	n := min(limit, s.unread.Len())
	out.Reset(0)
	out.AppendRows(s.unread.Cols, s.unread.Rows[:n])
	s.unread.Rows = s.unread.Rows[n:]
	return nil
}

// Close must not panic, or the statement would keep its snapshots. The panic is logged.
func (s *scan) Close() { _ = pgerr.Contain(func() error { s.operator.Close(); return nil }) }
