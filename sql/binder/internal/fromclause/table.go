package fromclause

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/binder/internal/usage"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// Use returns a table with its stored expressions bound, and notes that it must be locked.
func (b *Binder) Use(table *catalog.Table, access usage.Access) (*plan.Relation, error) {
	b.Names.Usage.NoteUse(table, access)
	return b.Relations.Relation(table.OID)
}

func (b *Binder) namedItem(n *pg.RangeVar, s *scope.Scope) (*Item, error) {
	if c := scope.FindCTE(n.Relname, s); c != nil && n.Schemaname == "" {
		r, err := b.Queries.ReadCTE(c, cmp.Or(n.Alias.GetAliasname(), n.Relname))
		if err != nil {
			return nil, err
		}
		return b.derivedItem(r, n.Relname, n.Alias, scope.KindCTE)
	}
	if rows := b.Names.TransitionTable(n); rows != nil {
		return b.transitionItem(rows, n)
	}
	table, visible, err := b.Names.ResolveTable(n)
	if err != nil {
		return nil, err
	}
	if b.Trace != nil {
		b.Trace.Tables[n] = table
	}
	locks := s.LocksFor(cmp.Or(n.Alias.GetAliasname(), n.Relname))
	if table.Relkind() == catalog.Materialized && b.Names.Resolver.Role != 0 {
		if len(locks) > 0 {
			return nil, pgerr.New(pgerr.WrongObjectType, `cannot lock rows in materialized view "%s"`, table.Name)
		}
		if table.Unpopulated {
			b.Names.Usage.Unpopulated = table
		}
	}
	if table.Kind != catalog.View {
		return b.TableItem(table, visible, n, len(s.Locking) > 0, len(locks) > 0)
	}
	barrier := table.Hints.Enabled("security_barrier")
	r, err := b.Names.WithinView(table, usage.Reads, func(stmt *pg.SelectStmt) (*scope.Relation, error) {
		return b.Queries.Subquery(stmt, &scope.Scope{}, locks, barrier)
	})
	if err != nil {
		return nil, err
	}
	if barrier { // no condition from outside moves below a limit
		r.Node = &plan.Limit{Input: r.Node, Offset: expr.NewInt8(0)}
	}
	item, err := b.ViewItem(table, r, visible, n)
	item.Sources[0].Need.Read(0)
	if len(locks) > 0 {
		b.Names.NeedToLock(item.Sources[0])
	}
	return item, err
}

// ViewItem makes an item of a view whose query has been bound as r. visible is what Names.ResolveTable returned.
func (b *Binder) ViewItem(view *catalog.Table, r *scope.Relation, visible []catalog.ViewColumn, n *pg.RangeVar) (*Item, error) {
	all := r.Columns
	need := b.Names.Guard(view.OID, all)
	r.Columns = scope.SlotsOf(all, visible)
	item, err := b.derivedItem(r, n.Relname, n.Alias, scope.KindSubquery)
	item.Sources[0].All, item.Sources[0].Need = all, need
	item.Sources[0].RowType, _ = b.Names.Resolver.Type(view.RowType)
	if n.Alias == nil {
		item.Sources[0].Schema = b.Names.Resolver.SchemaName(view)
	}
	return item, err
}

// RowSource makes a column for each of a table's.
func (b *Binder) RowSource(table *plan.Relation, alias string) *scope.Source {
	rows := &plan.RowSource{Relation: table, Vars: make([]expr.Var, 0, len(table.Columns))}
	src := &scope.Source{Name: alias, Rows: rows, Columns: make([]scope.Column, 0, len(table.Columns))}
	src.RowType, _ = b.Names.Resolver.Type(table.RowType)
	for i := range table.Columns {
		c := b.Vars.NewColumn(alias, table.Columns[i].Name, table.Columns[i].Type)
		c.Table, c.Column = table.OID, table.Columns[i].ID
		src.Columns = append(src.Columns, c)
		rows.Vars = append(rows.Vars, c.Var)
	}
	src.Need = b.Names.Guard(table.OID, src.Columns)
	rows.RowID, rows.TableOID = b.Vars.NewColumn(alias, "ctid", types.Int8).Var, b.Vars.NewColumn(alias, "tableoid", types.OIDType).Var
	rows.Version = b.Vars.NewColumn(alias, "xmin", types.XID).Var
	return src
}

// TableSource is RowSource under the name or the alias that the statement gives.
func (b *Binder) TableSource(table *plan.Relation, n *pg.RangeVar) *scope.Source {
	src := b.RowSource(table, cmp.Or(n.Alias.GetAliasname(), n.Relname))
	if n.Alias == nil {
		src.Schema = table.SchemaName
	}
	return src
}

// TableItem makes an item that reads a table. whole is as for ScanAll, and locked says that its rows are.
func (b *Binder) TableItem(table *catalog.Table, visible []catalog.ViewColumn, n *pg.RangeVar, whole, locked bool) (*Item, error) {
	bound, err := b.Use(table, usage.Reads)
	if err != nil {
		return nil, err
	}
	item, err := b.ItemOf(bound, visible, n, !n.Inh, whole)
	if err != nil {
		return nil, err
	}
	item.Sources[0].Need.Read(0)
	commands := []catalog.PolicyCommand{catalog.ForSelect}
	if locked {
		commands = append(commands, catalog.ForUpdate)
	}
	item.Conditions, err = b.PoliciesOf(table, b.Names.CheckedRole()).Hide(item.Node, item.Sources[0].Rows, commands...)
	return item, err
}

// ItemOf makes a source of a table. only and whole are as for ScanAll.
func (b *Binder) ItemOf(table *plan.Relation, visible []catalog.ViewColumn, n *pg.RangeVar, only, whole bool) (*Item, error) {
	src := b.TableSource(table, n)
	node, err := b.ScanAll(src, only, whole)
	src.All = src.Columns
	if err == nil {
		src.Columns, err = scope.Renamed(scope.SlotsOf(src.Columns, visible), n.Alias.GetColnames(), `table "`+src.Name+`"`)
	}
	return NewItem(node, src), err
}
