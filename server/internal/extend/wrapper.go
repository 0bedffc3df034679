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

// wrapper takes whole tables, and no other work.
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

// wholeTable is the plan of a scan.
type wholeTable struct{}

func (wholeTable) Query() string { return "" }
func (wholeTable) Async() bool   { return true }
func (wholeTable) Locks() bool   { return false }

func (w *wrapper) Pushdown(context.Context, *fdw.Statement) plan.Pushdown { return w }

func (w *wrapper) Plan(server *catalog.Server, tree plan.Node, columns []expr.Var) (*plan.ForeignScan, error) {
	switch n, _ := tree.(*plan.Scan); {
	case n == nil || len(n.Filter) > 0:
		return nil, nil
	case slices.Contains(n.Positions, plan.RowIDPosition):
		return nil, w.Refuse("writing or locking")
	}
	return &plan.ForeignScan{Server: server, Pushed: tree, Vars: columns, Remote: wholeTable{}}, nil
}

func (w *wrapper) NewScan(node *plan.ForeignScan) fdw.Scan {
	return &scan{node: node, table: node.Pushed.(*plan.Scan), start: w.given.Scan}
}

// scan is both the testbed.Table and the reader of its operator.
type scan struct {
	node  *plan.ForeignScan
	table *plan.Scan
	start func(testbed.Table) testbed.Operator

	format   types.Format
	operator testbed.Operator
	unread   vector.Batch
}

func (s *scan) Option(name string) string {
	value, _ := slices.Concat(s.table.Relation.Options, s.node.Server.Options).Get(name)
	return value
}

func (s *scan) Columns() (columns []testbed.Column) {
	for _, v := range s.node.Vars {
		position := s.table.Positions[expr.Position(s.table.Vars, v.ID)]
		columns = append(columns, testbed.Column{Name: s.table.Relation.Columns[position].Name, Type: v.Type.Name, ID: position})
	}
	return columns
}

func (s *scan) NewBatch() *vector.Batch { return vector.NewBatch(expr.Kinds(s.node.Vars)) }

func (s *scan) Parse(column int, text string) (vector.Value, error) {
	if err := types.CheckEncoding(vector.ViewString(text)); err != nil {
		return vector.Null, err
	}
	return s.node.Vars[column].Type.ParseText([]byte(text), &s.format)
}

func (s *scan) Open(ctx context.Context, statement *fdw.Statement, _ []vector.Value) error {
	s.format, s.unread.Rows = statement.Settings.Format, nil
	if s.operator == nil {
		s.operator = s.start(s)
	}
	err := s.operator.Open(ctx)
	if err != nil {
		s.operator.Close()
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

func (s *scan) Close() { s.operator.Close() }
