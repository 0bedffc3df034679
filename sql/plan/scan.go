package plan

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/index"
)

// The positions of the columns that every table has.
const (
	RowIDPosition    = -1
	TableOIDPosition = -2
	// VersionPosition is that of xmin, which only local tables have.
	VersionPosition = -3
)

// Scan reads a table. The optimizer replaces that of a partitioned table by an Append,
// and puts that of a foreign table inside a ForeignScan.
type Scan struct {
	Relation *Relation
	Alias    string
	Vars     []expr.Var
	// Positions has, for each of Vars, an index into the table's columns, or one of the positions above.
	Positions []int
	Filter    []*expr.Expr
	// Secured says that Filter has the conditions of row-level security. So whatever is above the scan sees only rows
	// that pass them, and the optimizer has one duty: to add to Filter, and to take from it, only what Admit lets through.
	Secured bool
	// RuntimeFilters come from the hash joins above.
	RuntimeFilters []FilteredColumn
	// CutoffKeys are the first keys of a bounded Sort above. The scan may drop a row that they put past those that the Sort wants.
	CutoffKeys []SortKey
	// Needed, if not nil, has the columns that are read by more than the filter.
	Needed *expr.Set

	// Path leads down to Relation from the partitioned table that the query names, if any.
	Path []Placement

	// Excludable marks a member of an inheritance tree, which is left out if its checks rule out the filter.
	Excludable bool

	// Index is nil for a sequential scan.
	Index *IndexAccess
	// Parallel makes the workers of the nearest Gather share the pages.
	Parallel bool
}

// IndexAccess is the part of an index that a scan reads. It may be more than the scan's filter lets through.
type IndexAccess struct {
	*Index
	// Spans may overlap. Their rows are read once each, in the index's order.
	Spans    []IndexSpan
	Backward bool
	// Conditions are those of the scan's filter that the spans came from.
	Conditions []*expr.Expr
}

// IndexSpan is a set of keys. The zero value is the whole index.
type IndexSpan struct {
	// Equal has, for each of the leading key columns, the values that it may have.
	Equal []KeyValues
	// Range bounds the next key column.
	Range []KeyBound
	// Searches take the place of those in an inverted index. A row must meet them all.
	Searches []TermSearch
}

// TermSearch is a condition that an inverted index serves.
type TermSearch struct {
	// Column is the key that it is about.
	Column   int
	Strategy *index.Strategy
	Operand  *expr.Expr
	// Condition is the one that it came from.
	Condition *expr.Expr
}

// KeyValues is a list of values, or one array of them, or NULL.
type KeyValues struct {
	Values []*expr.Expr
	Array  bool
	IsNull bool
}

// Single reports whether it is one value.
func (v KeyValues) Single() bool { return !v.Array && len(v.Values) <= 1 }

// Exact reports whether it reads one key of a unique index.
func (a *IndexAccess) Exact() bool {
	return a.Unique && len(a.Spans) == 1 && len(a.Spans[0].Equal) == len(a.Keys) &&
		!slices.ContainsFunc(a.Spans[0].Equal, func(v KeyValues) bool { return v.IsNull || !v.Single() })
}

// KeyBound is the condition "key column Compare Value".
type KeyBound struct {
	Compare builtin.Comparison
	Value   *expr.Expr
}

// Columns implements Node.
func (s *Scan) Columns() []expr.Var { return s.Vars }

// Visit implements Node.
func (s *Scan) Visit(v Visitor) {
	v.exprs(s.Filter)
	if s.Index == nil {
		return
	}
	for _, span := range s.Index.Spans {
		for _, equal := range span.Equal {
			v.exprs(equal.Values)
		}
		for i := range span.Range {
			v.expr(&span.Range[i].Value)
		}
		for i := range span.Searches {
			v.expr(&span.Searches[i].Operand)
		}
	}
}

// Admit splits conditions into those that may join the scan's filter, and those that must stay above it.
func (s *Scan) Admit(conditions []*expr.Expr) (admitted, refused []*expr.Expr) {
	return expr.Partition(conditions, func(e *expr.Expr) bool { return !s.Secured || e.Leakproof() })
}

// IsForeign reports whether its rows are on another server.
func (s *Scan) IsForeign() bool { return s.Relation.Kind == catalog.Foreign }

// Localize rewrites an expression of the scan's Relation to read the scan's columns.
// It returns nil if the scan lacks one of them.
func (s *Scan) Localize(e *expr.Expr) *expr.Expr {
	complete := true
	e = e.Replace(func(n *expr.Expr) *expr.Expr {
		if n.Op != expr.Column {
			return nil
		}
		position := expr.Position(s.Relation.Vars, n.ID)
		for i, p := range s.Positions {
			if p == position {
				return s.Vars[i].Expr()
			}
		}
		complete = false
		return n
	})
	if !complete {
		return nil
	}
	return e
}

// Values yields rows of expressions. With no columns and one row it is the source of a SELECT without FROM;
// with no rows it is a relation known to be empty.
type Values struct {
	Vars []expr.Var
	Rows [][]*expr.Expr
}

// OneRow returns a node that yields one row of no columns.
func OneRow() *Values { return &Values{Rows: [][]*expr.Expr{nil}} }

// Columns implements Node.
func (n *Values) Columns() []expr.Var { return n.Vars }

// Visit implements Node.
func (n *Values) Visit(v Visitor) {
	for _, row := range n.Rows {
		v.exprs(row)
	}
}

// CopySource yields the rows that the client sends to COPY FROM.
type CopySource struct{ Vars []expr.Var }

// Columns implements Node.
func (n *CopySource) Columns() []expr.Var { return n.Vars }

// Visit implements Node.
func (n *CopySource) Visit(Visitor) {}
