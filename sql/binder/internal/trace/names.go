package trace

import (
	"cmp"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/syntax"
)

// A stored statement is printed with the names that its tables and columns have now. That may not read back as the same
// statement: "a JOIN b USING (id)" does not once a.id has been renamed. Then aliases give them all the names that they had.

// Spelling is how an item of FROM is printed.
type Spelling struct {
	// Alias and Aliases are the ones to print after it, if any.
	Alias   string
	Aliases []string
	// All has a name for each column that it now has.
	All []string

	// name and columns are what references call it, and the columns of its source.
	name    string
	columns []string
}

// naming is what a trace learns of the names in a statement.
type naming struct {
	keepsNames bool
	// taken has the names of all columns, and sources those of all items.
	taken, sources []string
	// changed has the old and the new names of the columns that were renamed, added or dropped. renamed has those of tables.
	changed, renamed []string
	// bare has the columns that are printed without a table.
	bare []string
	// byPosition is set if a list of aliases, or a join's alias, covers columns that may have changed.
	byPosition  bool
	locksByName bool
}

// ambiguous reports whether today's names may mean something else than the statement does.
func (n *naming) ambiguous(statement *pg.Node) bool {
	sources := slices.Clone(n.sources)
	syntax.Walk(statement, func(m protoreflect.Message) {
		if cte, ok := m.Interface().(*pg.CommonTableExpr); ok {
			sources = append(sources, cte.Ctename)
		}
	})
	among := func(list []string) func(string) bool {
		return func(name string) bool { return slices.Contains(list, name) }
	}
	return n.changed != nil && n.byPosition || slices.ContainsFunc(n.changed, among(n.bare)) ||
		n.renamed != nil && n.locksByName || slices.ContainsFunc(n.renamed, among(sources))
}

// Names reports whether an item of FROM is printed under a name.
func (t *Trace) Names(name string) bool {
	return slices.Contains(t.sources, name) || slices.Contains(t.renamed, name)
}

// unique returns a name, or else one like it, that is not in a list.
func unique(name string, taken []string) string {
	for n, stem := 1, name; slices.Contains(taken, name); n++ {
		name = fmt.Sprintf("%.50s_%d", stem, n)
	}
	return name
}

func aliasOf(node *pg.Node) (proto.Message, *pg.Alias) {
	switch n := node.Node.(type) {
	case *pg.Node_RangeVar:
		return n.RangeVar, n.RangeVar.Alias
	case *pg.Node_RangeSubselect:
		return n.RangeSubselect, n.RangeSubselect.Alias
	case *pg.Node_RangeFunction:
		return n.RangeFunction, n.RangeFunction.Alias
	}
	return node.GetJoinExpr(), node.GetJoinExpr().Alias
}

// NoteItem chooses the names of an item of FROM.
func (t *Trace) NoteItem(node *pg.Node, src *scope.Source, columns []scope.Column) {
	key, alias := aliasOf(node)
	if node.GetJoinExpr() != nil && alias == nil {
		return
	}
	table, hasList := t.Tables[node.GetRangeVar()], len(alias.GetColnames()) > 0
	s := &Spelling{Alias: alias.GetAliasname(), Aliases: syntax.Strings(alias.GetColnames())}
	t.Items[key], t.shown[src] = s, s
	t.nameSource(s, src, table)
	listed := false
	for _, c := range columns {
		name, current := c.Name, c.Name
		if table != nil && c.Slot == scope.KeptSlot {
			current = table.ColumnOf(c.Column).Name
		}
		if t.taken = append(t.taken, name, current); scope.IsPlaceholder(c) || name != current {
			t.changed, listed = append(t.changed, name, current), listed || t.keepsNames || hasList
		}
		switch {
		case c.Slot == scope.DroppedSlot:
			continue
		case c.Slot == scope.AddedSlot && t.keepsNames:
			name = unique(name, t.taken)
			t.taken = append(t.taken, name)
		case !t.keepsNames && !hasList:
			name = current
		}
		if slices.Contains(s.All, name) { // only a star can have read it
			name, listed = unique(name, slices.Concat(s.All, columnNames(columns))), true
		}
		if s.All = append(s.All, name); c.Slot == scope.KeptSlot {
			s.columns = append(s.columns, name)
		}
	}
	t.byPosition = t.byPosition || node.GetJoinExpr() != nil || hasList && slices.ContainsFunc(columns, scope.IsPlaceholder)
	if listed {
		s.name = cmp.Or(s.name, unique("subquery", t.sources))
		s.Alias, s.Aliases, t.sources = s.name, s.All, append(t.sources, s.name)
	}
}

func columnNames(columns []scope.Column) (names []string) {
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return names
}

// nameSource chooses what references call a source, which is a table unless that is nil.
func (t *Trace) nameSource(s *Spelling, src *scope.Source, table *catalog.Table) {
	switch s.name = src.Name; {
	case table == nil || s.Alias != "" || table.Name == src.Name:
		t.sources = append(t.sources, s.name)
	case t.keepsNames:
		s.Alias, t.sources = s.name, append(t.sources, s.name)
	default:
		s.name, t.renamed = table.Name, append(t.renamed, table.Name)
	}
}

// NoteTarget is traceItem for the table that a statement writes, whose columns can have no aliases.
func (t *Trace) NoteTarget(n *pg.RangeVar, table *catalog.Table, src *scope.Source) {
	if !t.Active() {
		return
	}
	s := &Spelling{Alias: n.Alias.GetAliasname()}
	t.Tables[n], t.Items[n], t.shown[src] = table, s, s
	t.nameSource(s, src, table)
	for _, c := range src.Columns {
		if position := table.PositionOf(c.Column); position >= 0 {
			c.Name = table.Columns[position].Name
		}
		s.columns = append(s.columns, c.Name)
	}
}

func (t *Trace) shownName(src *scope.Source) string {
	if shown := t.shown[src]; shown != nil {
		return shown.name
	}
	return src.Name
}

// ShowLike prints another row of a table with the names that the first has. t may be nil.
func (t *Trace) ShowLike(row, first *scope.Source) {
	if t == nil || t.shown[first] == nil {
		return
	}
	shown := &Spelling{name: t.shown[first].name, columns: t.shown[first].columns}
	if row.Name != first.Name {
		shown.name = row.Name
	}
	t.shown[row] = shown
}
