package binder

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// The kinds of source other than tables.
const (
	kindSubquery = "a subquery"
	kindJoin     = "a join"
	kindFunction = "a function"
	kindCTE      = "a WITH query"
)

// fromItem is a bound part of a FROM clause.
type fromItem struct {
	node    plan.Node
	sources []*source
	// columns are those that * expands to, and any placeholders among them.
	columns []column
	// conditions are those of its inner joins.
	conditions []*expr.Expr
	// barrier has the conditions of the security_barrier views that a written row is seen through.
	barrier []*expr.Expr
}

// behindBarrier keeps a condition that could give a row away from running on those that the barrier hides.
// Comparisons of plain values are left free, to use indexes.
func (item *fromItem) behindBarrier(condition *expr.Expr) *expr.Expr {
	if len(item.barrier) == 0 || condition == nil {
		return condition
	}
	parts := expr.Split(expr.And, condition)
	for i, part := range parts {
		if !leakproof(part) {
			parts[i] = expr.New(expr.Case, types.Bool, expr.Join(expr.And, item.barrier...), part, expr.NewNull(types.Bool))
		}
	}
	return expr.Join(expr.And, parts...)
}

// leakproof reports whether a condition only compares numbers or strings in columns with each other or with given values.
func leakproof(e *expr.Expr) bool {
	mayLeak := func(arg *expr.Expr) bool {
		plain := arg.Op == expr.Column || arg.Op == expr.Const || arg.Op == expr.Param
		return !plain || arg.Type.Category != types.CategoryNumeric && arg.Type.Category != types.CategoryString
	}
	compares := e.Op == expr.Call && slices.Contains([]string{"=", "<>", "<", "<=", ">", ">="}, e.Func.Name)
	return compares && !slices.ContainsFunc(e.Args, mayLeak)
}

func newItem(node plan.Node, src *source) *fromItem {
	item := &fromItem{node: node, sources: []*source{src}, columns: src.columns}
	src.columns = withoutPlaceholders(src.columns)
	return item
}

// from binds a FROM list, after the item first if there is one.
func (b *Binder) from(nodes []*pg.Node, first *fromItem, s *scope) (all *fromItem, err error) {
	all = first
	for _, node := range nodes {
		if all == nil {
			all, err = b.fromItem(node, s, s)
		} else {
			all, err = b.join(all, &pg.JoinExpr{Jointype: pg.JoinType_JOIN_INNER, Rarg: node}, s, s)
		}
		if err != nil {
			return nil, err
		}
	}
	if all == nil {
		all = &fromItem{node: plan.OneRow()}
	}
	return all, nil
}

// fromItem binds one item. lateral is s with the items to its left added.
func (b *Binder) fromItem(node *pg.Node, s, lateral *scope) (*fromItem, error) {
	item, err := b.bindItem(node, s, lateral)
	if err == nil && b.tracing() {
		b.traceItem(node, item)
	}
	return item, err
}

func (b *Binder) bindItem(node *pg.Node, s, lateral *scope) (*fromItem, error) {
	switch n := node.Node.(type) {
	case *pg.Node_RangeVar:
		item, err := b.namedItem(n.RangeVar, s)
		return item, at(err, n.RangeVar.Location)
	case *pg.Node_RangeSubselect:
		locks := s.locksFor(n.RangeSubselect.Alias.GetAliasname())
		if n.RangeSubselect.Lateral {
			s = lateral
		}
		r, err := b.lockedQuery(n.RangeSubselect.Subquery.GetSelectStmt(), s.child(), locks, n.RangeSubselect.Lateral)
		if err != nil {
			return nil, err
		}
		return b.derivedItem(r, "", n.RangeSubselect.Alias, kindSubquery)
	case *pg.Node_RangeFunction:
		return b.functionItem(n.RangeFunction, lateral)
	case *pg.Node_JoinExpr:
		left, err := b.fromItem(n.JoinExpr.Larg, s, lateral)
		if err != nil {
			return nil, err
		}
		return b.join(left, n.JoinExpr, s, lateral)
	}
	return nil, pgerr.Unsupported("%s", syntax.Describe(node))
}

// renamed applies a list of column aliases.
func renamed(columns []column, aliases []*pg.Node, owner string) ([]column, error) {
	if len(aliases) > len(columns) {
		return nil, pgerr.New(pgerr.InvalidColumnReference,
			"%s has %d columns available but %d columns specified", owner, len(columns), len(aliases))
	}
	columns = slices.Clone(columns)
	for i, names := 0, syntax.Strings(aliases); i < len(columns) && len(names) > 0; i++ {
		if columns[i].slot != addedSlot {
			columns[i].Name, names = names[0], names[1:]
		}
	}
	return columns, nil
}

// derivedItem makes a source of anything but a table.
func (b *Binder) derivedItem(r *relation, name string, alias *pg.Alias, kind string) (*fromItem, error) {
	name = cmp.Or(alias.GetAliasname(), name)
	columns, err := renamed(r.columns, alias.GetColnames(), `table "`+name+`"`)
	for _, c := range withoutPlaceholders(columns) {
		b.names.Alias(c.ID, name, c.Name)
	}
	item := newItem(r.node, &source{name: name, columns: columns, kind: kind})
	if r.pulled != nil {
		item.sources[0].tables, item.conditions = r.pulled.sources, r.pulled.conditions
	}
	return item, err
}

func (b *Binder) namedItem(n *pg.RangeVar, s *scope) (*fromItem, error) {
	if c := findCTE(n.Relname, s); c != nil && n.Schemaname == "" {
		r, err := b.readCTE(c, cmp.Or(n.Alias.GetAliasname(), n.Relname))
		if err != nil {
			return nil, err
		}
		return b.derivedItem(r, n.Relname, n.Alias, kindCTE)
	}
	if rows := b.transitionTable(n); rows != nil {
		return b.functionItem(rows, s)
	}
	table, visible, err := b.table(n)
	if err != nil {
		return nil, err
	}
	if b.trace != nil {
		b.trace.Tables[n] = table
	}
	locks := s.locksFor(cmp.Or(n.Alias.GetAliasname(), n.Relname))
	if table.Relkind() == catalog.Materialized && b.Resolver.Role != 0 {
		if len(locks) > 0 {
			return nil, pgerr.New(pgerr.WrongObjectType, `cannot lock rows in materialized view "%s"`, table.Name)
		}
		if table.Unpopulated {
			b.unpopulated = table
		}
	}
	if table.Kind != catalog.View {
		return b.tableItem(table, visible, n, len(s.locking) > 0)
	}
	barrier := table.Hints.Enabled("security_barrier")
	r, err := b.withinView(table, Reads, func(stmt *pg.SelectStmt) (*relation, error) {
		return b.lockedQuery(stmt, &scope{}, locks, barrier)
	})
	if err != nil {
		return nil, err
	}
	if barrier { // no condition from outside moves below a limit
		r.node = &plan.Limit{Input: r.node, Offset: expr.NewInt8(0)}
	}
	item, err := b.viewItem(table, r, visible, n)
	item.sources[0].need.read(0)
	if len(locks) > 0 {
		b.needToLock(item.sources[0])
	}
	return item, err
}

func (b *Binder) viewItem(view *catalog.Table, r *relation, visible []catalog.ViewColumn, n *pg.RangeVar) (*fromItem, error) {
	all := r.columns
	need := b.guard(view.OID, all)
	r.columns = slotsOf(all, visible)
	item, err := b.derivedItem(r, n.Relname, n.Alias, kindSubquery)
	item.sources[0].all, item.sources[0].need = all, need
	item.sources[0].rowType, _ = b.Resolver.Type(view.RowType)
	if n.Alias == nil {
		item.sources[0].schema = b.Resolver.SchemaName(view)
	}
	return item, err
}

// Table finds the table, or the view, that a statement names.
func (b *Binder) Table(n *pg.RangeVar) (*catalog.Table, error) {
	object, err := b.Resolver.Relation(syntax.TableName(n))
	if err != nil {
		return nil, at(err, n.Location)
	}
	kinds := "indexes"
	switch o := object.(type) {
	case *catalog.Table:
		if o.Kind != catalog.Composite {
			return o, nil
		}
		kinds = "composite types"
	case *catalog.Sequence:
		return o.AsTable(), nil
	}
	return nil, pgerr.New(pgerr.WrongObjectType, `cannot open relation "%s"`, n.Relname).
		WithDetail("This operation is not supported for %s.", kinds).At(n.Location)
}

// rowSource makes a column for each of a table's.
func (b *Binder) rowSource(table *plan.Relation, alias string) *source {
	rows := &plan.RowSource{Relation: table}
	src := &source{name: alias, rows: rows}
	src.rowType, _ = b.Resolver.Type(table.RowType)
	for i := range table.Columns {
		c := b.newColumn(alias, table.Columns[i].Name, table.Columns[i].Type)
		c.Table, c.Column = table.OID, table.Columns[i].ID
		src.columns = append(src.columns, c)
		rows.Vars = append(rows.Vars, c.Var)
	}
	src.need = b.guard(table.OID, src.columns)
	rows.RowID, rows.TableOID = b.newColumn(alias, "ctid", types.Int8).Var, b.newColumn(alias, "tableoid", types.OIDType).Var
	return src
}

func (b *Binder) tableSource(table *plan.Relation, n *pg.RangeVar) *source {
	src := b.rowSource(table, cmp.Or(n.Alias.GetAliasname(), n.Relname))
	if n.Alias == nil {
		src.schema = table.SchemaName
	}
	return src
}

func (b *Binder) tableItem(table *catalog.Table, visible []catalog.ViewColumn, n *pg.RangeVar, whole bool) (*fromItem, error) {
	bound, err := b.use(table, Reads)
	if err != nil {
		return nil, err
	}
	item, err := b.itemOf(bound, visible, n, !n.Inh, whole)
	item.sources[0].need.read(0)
	return item, err
}

// itemOf makes a source of a table. only and whole are as for scanAll.
func (b *Binder) itemOf(table *plan.Relation, visible []catalog.ViewColumn, n *pg.RangeVar, only, whole bool) (*fromItem, error) {
	src := b.tableSource(table, n)
	node, err := b.scanAll(src, only, whole)
	src.all = src.columns
	if err == nil {
		src.columns, err = renamed(slotsOf(src.columns, visible), n.Alias.GetColnames(), `table "`+src.name+`"`)
	}
	return newItem(node, src), err
}
